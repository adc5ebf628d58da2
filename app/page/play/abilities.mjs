// Sorts a game's commands by where the page offers them.
import { propertiesOf, requiredOf } from "../forms/schemas.mjs";

// These are second routes to a command that is offered already, or have a control of their own.
const PLACED = ["add_effect", "end_effect", "stabilize_in_encounter", "end_turn", "adjust", "give", "override"];

export const isInEncounter = (command) => command.path.includes("{encounter_id}");
export const isPlaced = (command) => PLACED.includes(command.name);

/** A roll that a character makes. */
export const isOwnRoll = (command) =>
  Boolean(command.preview_path) && "dice" in propertiesOf(command) && requiredOf(command).includes("actor") && !isPlaced(command);

/** It stands for one of the rolls, which is then made later. */
export const isDeclaration = (command) => "command" in propertiesOf(command) && requiredOf(command).includes("actor");

/** The names of the rolls that a declaration can stand for. */
export function declarable({ request_schema: { properties, $defs } }) {
  return properties.command.enum ?? $defs[properties.command.$ref.split("/").pop()].enum;
}

/** What the server says that a character can do now, and why not the rest: `{command, available, body, code, reason}`. */
export async function abilitiesOf(table, id) {
  const { items } = await table.get(`characters/${id}/commands`);
  return items.map((item) => ({ ...item, command: table.command(item.command) }));
}
