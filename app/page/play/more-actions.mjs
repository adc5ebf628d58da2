// A dialog of all that a character can do, or have done to them, besides their own rolls.
import { openCommand, titleOf } from "../forms/command-form.mjs";
import { propertiesOf, requiredOf, reshaped } from "../forms/schemas.mjs";
import { button } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { abilitiesOf, isDeclaration, isOwnRoll, isPlaced } from "./abilities.mjs";

// There is nothing to wait for with these, so they are not worth a line.
const NEVER = ["gm_only", "gm_judgment", "not_in_encounter", "not_a_pc", "npc_never_rolls"];

// An effect that no player sees is the GM's to make.
function forPlayer(command) {
  const { visibility, ...others } = propertiesOf(command);
  return "source" in others && visibility ? reshaped(command, { properties: { ...others, visibility: { ...visibility, enum: ["public", "private"] } } }) : command;
}

function open(table, character, { command, body }) {
  // The GM's effects need come from nobody.
  const fixed = table.isGm && body.source ? {} : body;
  const initial = "source" in propertiesOf(command) ? { target: character.id } : {};
  const title = t("{label}: {text}", { label: character.name, text: titleOf(table, command) });
  openCommand(table, table.isGm ? command : forPlayer(command), { title, submit: titleOf(table, command), ids: { encounter: character.encounter }, fixed, initial });
}

export async function openMoreActions(table, id) {
  const isOffered = ({ command, body }) =>
    !isOwnRoll(command) && !isDeclaration(command) && !isPlaced(command) && !(body.actor && !requiredOf(command).includes("actor"));
  const all = (await abilitiesOf(table, id)).filter(isOffered);
  const character = table.character(id);
  const barred = all.filter(({ available, code }) => !available && !NEVER.includes(code));
  dialog(character.name, (close) => [
    h("div.commands", all.filter(({ available }) => available).map((ability) =>
      button(titleOf(table, ability.command), () => (close(), open(table, character, ability))))),
    barred.length > 0 && h("details", { open: barred.length === all.length }, h("summary", t("Not possible now")),
      h("dl", barred.map(({ command, reason }) => [h("dt", titleOf(table, command)), h("dd", reason)]))),
  ]);
}
