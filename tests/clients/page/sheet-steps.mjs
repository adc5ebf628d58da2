// Steps that the tests of the sheet share.
import assert from "node:assert/strict";

export const GAMES = ["sol-fracta", "surge-d20", "freeform"];

// Whichever tab of a phone the button is on.
async function pressAnywhere(who, name) {
  await who.page.keyboard.press("Shift");
  await who.page.getByRole("button", { name, includeHidden: true }).first().dispatchEvent("click");
}

export const openAdding = (who) => pressAnywhere(who, /^(Add a character|Ajouter un personnage)$/);

/** Gives the sheet's dialog. */
export async function openSheet(who, name) {
  await pressAnywhere(who, new RegExp(`^(${name}'s sheet|Fiche de ${name})$`));
  return who.page.locator("dialog.sheet");
}

export const sheetOf = async (api, name) => (await api.character(name)).sheet;
export const shows = (within, text) => within.getByText(text).first().waitFor();

/** Presses a button of the top dialog, and gives what is then said beside the field of that name. */
export async function faultAt(who, button, field) {
  await who.press(button, who.dialog);
  return who.dialog.locator(`[data-field="${field}"] > .fault`).textContent();
}

export async function offers(within, expected) {
  const names = await within.getByRole("button").evaluateAll((all) => all.map((node) => node.ariaLabel ?? node.textContent));
  assert.deepEqual(names.filter((name) => name !== "Close").sort(), [...expected].sort());
}

export const fieldsOf = (within) => within.locator("[data-field]").evaluateAll((all) => all.map((node) => node.dataset.field));
