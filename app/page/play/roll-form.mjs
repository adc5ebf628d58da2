// The form of a character's own roll: a few chips, the odds and one button.
import { commandForm } from "../forms/command-form.mjs";
import { propertiesOf, refersTo, requiredOf, reshaped, sharedWith } from "../forms/schemas.mjs";
import { t } from "../ui/language.mjs";

// The fields of that roll, sent to the declaration's route.
function asDeclared(roll, declaration) {
  const properties = sharedWith(roll, declaration, ["command", "physical_dice"]);
  return { ...reshaped(declaration, { properties, required: requiredOf(roll) }), example: roll.example };
}

// A weapon that is left out is picked by the server, and a chip that says which is clearer.
function withPicks(command, { sheet } = {}) {
  const isPick = ([, property]) => property.type === "string" && sheet?.[refersTo(property)?.replace("sheet/", "")]?.length > 0;
  const picks = Object.entries(propertiesOf(command)).filter(isPick).map(([name]) => name);
  return reshaped(command, { required: [...new Set([...requiredOf(command), ...picks])] });
}

/**
 * What is worth having again next time. Anything that spends, hides or labels is for one roll only. So is a target
 * that may be left out, since the next Power may harm where this one healed.
 */
export function lasting(roll, body) {
  const lasts = (name) => requiredOf(roll).includes(name) || refersTo(propertiesOf(roll)[name])?.startsWith("sheet/");
  return Object.fromEntries(Object.entries(body).filter(([name]) => lasts(name)));
}

/** With a `declaration`, the roll is declared and not made. The other options are those of `commandForm`. */
export function rollForm(table, roll, { character, declaration, ...options }) {
  const mayThrow = table.isGm || table.me.physical_dice;
  return commandForm(table, withPicks(declaration ? asDeclared(roll, declaration) : roll, character), {
    ...options,
    asChips: true,
    // Read when it is sent, so that a form outlasts the start of a fight.
    ids: { get encounter() { return table.character(character?.id)?.encounter; } },
    fixed: { ...(character && { actor: character.id }), ...(declaration && { command: roll.name }) },
    without: ["actor", ...(mayThrow ? [] : ["physical_dice"])],
    submit: declaration && t("Declare"),
  });
}
