// What this member may do to a character, so that nothing is offered that would be refused.
import { propertiesOf } from "../forms/schemas.mjs";

const needsApproval = ({ state }) => Boolean(state.house_rules.approve_characters);

/** The fields of `command` that they may set. With no `character`, it is a new one. */
export function allowed(table, command, character) {
  if (!command || !(character ? table.plays(character) : table.mayWrite)) return [];
  const names = Object.keys(propertiesOf(command));
  if (table.isGm) return names;
  if (command.gm_only) return [];
  const isDrafted = (name) => command.draft_fields?.includes(name);
  // Approval is what takes a draft's field from its owner, so a table without it takes none.
  const isGms = (name) => command.gm_fields?.includes(name) && !(isDrafted(name) && !needsApproval(table));
  const isJudged = (name) => command.judgments.includes(name) && !table.me.trusted;
  return names.filter((name) => (character?.unapproved && isDrafted(name)) || !(isGms(name) || isJudged(name)));
}

export function maySend(table, command, character) {
  if (!command || !table.plays(character)) return false;
  if (table.isGm) return true;
  if (command.gm_only) return false;
  return Boolean(character.unapproved || (!command.gm_once_approved && (table.me.trusted || !command.trusted_once_approved)));
}

/** Whoever may shorten a list may lengthen it. */
export const mayResize = (table, list, character) => maySend(table, list.remove, character);

/** Giving and adjusting are moves in the game, and a draft makes none. */
export const mayAct = (table, name, character) => maySend(table, table.command(name), character) && !character.unapproved;

export const mayRemove = (table, character) =>
  table.plays(character) && (table.isGm || (!character.encounter && Boolean(character.unapproved || !needsApproval(table))));
