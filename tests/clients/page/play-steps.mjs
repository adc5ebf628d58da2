// What the tests of play do again and again: set a scene through the API, and fill in the page's forms.
import assert from "node:assert/strict";
import { IS_FIREFOX, eventually, replaceText } from "./visitor.mjs";

export const STRANGERS = { strict_turns: true, approve_characters: true };

/** An encounter of these samples. In a game of turns it is started, in this order. Gives its `ids` for `api.run`. */
export async function fight({ api, id, game }, ...names) {
  const hasTurns = game.commands.some(({ name }) => name === "start_encounter");
  const participants = names.map((name, n) => ({ character: id(name), ...(hasTurns && { initiative: 20 - n }) }));
  const made = await api.run("create_encounter", { name: "Ambush", participants, ...(!hasTurns && { range: "melee" }) });
  const ids = { encounter: made.id };
  if (hasTurns) await api.run("start_encounter", {}, ids);
  return ids;
}

export const lastEntry = async (api, type) => (await api.get(`log?order=desc&limit=1${type ? `&type=${type}` : ""}`)).items[0];
export const amountOf = async (api, name, key) => (await api.character(name)).resources.find((held) => held.key === key).current;

/** Until the page has drawn all that has happened so far. */
export async function caughtUp(who) {
  const { items: [{ summary }] } = await who.api.get("log?order=desc&limit=1", who.locale);
  await eventually(() => who.page.locator(".latest").textContent(), summary);
  await who.idle();
}

async function fillField(who, field, value) {
  const { isFolded, type } = await field.evaluate((node) =>
    ({ isFolded: Boolean(node.closest("details:not([open])")), type: node.querySelector("input, select, textarea").type }));
  if (isFolded) await who.click(field.locator("xpath=ancestor::details[not(@open)][1]/summary"));
  if (Array.isArray(value)) {
    for (const name of value) await who.tick(field, name);
  } else if (value.constructor === Object) await fillIn(who, field, value);
  else if (type === "select-one") await field.locator("select").selectOption({ label: value === true ? "Yes" : await labelIn(field, value) });
  else if (type === "radio") await who.choose(field, value);
  else if (type === "checkbox") await who.click(field.locator("input"));
  else await replaceText(field.locator("input, textarea"), value);
}

const labelIn = (field, label) => (label instanceof RegExp ? field.locator("option", { hasText: label }).first().textContent() : label);

/** `values` are by field: a choice's label, a list of labels to tick, `true`, what to type, or the values of a part. */
export async function fillIn(who, within, values) {
  for (const [name, value] of Object.entries(values)) {
    await who.idle();
    await fillField(who, within.locator(`[data-field="${name}"]`).first(), value);
  }
}

/** Fills in the form in `within` and presses its first button, or the one named. The server must take it. */
export async function send(who, within, values = {}, name = undefined) {
  await fillIn(who, within, values);
  const form = await within.locator("form").elementHandle();
  await (name ? who.press(name, within) : who.click(within.locator(".submit > button").first()));
  await who.idle();
  assert.equal(await form.evaluate((node) => [...node.querySelectorAll(".fault, .problem")].map((said) => said.textContent).join("")), "");
  await caughtUp(who);
}

/** Presses a button that opens a form in a dialog, and sends that. */
export async function through(who, name, within, values) {
  await who.press(name, within);
  await who.dialog.locator("form").waitFor();
  await who.glance(String(name));
  await send(who, who.dialog, values);
}

/** Picks one of the Act card's rolls. Gives the card. */
export async function choose(who, action) {
  const card = who.page.locator(".act");
  await who.choose(card.locator(".actions"), action);
  await who.idle();
  return card;
}

export const roll = async (who, action, values, name) => send(who, await choose(who, action), values, name);

/** The GM's, from the menu of one character, or of the encounter. */
export async function onCharacter(gm, name, action, values) {
  await gm.press(`Actions for ${name}`);
  await through(gm, action, gm.dialog, values);
}

export async function onEncounter(gm, action, values) {
  await gm.press("Manage");
  await through(gm, action, gm.dialog, values);
}

/** A decision's option that needs no form. */
export async function decide(who, option) {
  await who.press(option, who.part("Decisions"));
  await who.idle();
  await caughtUp(who);
}

/** It is on the screen without scrolling, and nothing covers it. */
export const inSight = (node) => eventually(() => node.evaluate((shown) => {
  const { left, top, width, height, bottom } = shown.getBoundingClientRect();
  const covering = document.elementFromPoint(left + width / 2, top + height / 2);
  return height > 0 && top >= 0 && bottom <= innerHeight + 1 && shown.contains(covering) ? "in sight" : `${shown.textContent} is out of sight`;
}), "in sight");

/** Counts a thumb's taps, each on something that is in sight. */
export function thumb(who) {
  async function tap(node) {
    await who.settled();
    await inSight(node);
    // Over BiDi, Playwright's tap does nothing.
    await (IS_FIREFOX ? node.click() : node.tap());
    tap.count++;
  }
  return Object.assign(tap, { count: 0 });
}

export const rowOf = (who, name) => who.page.locator("li.character").filter({ has: who.page.locator("h3").getByText(name, { exact: true }) });
export const entryOf = (who, text) => who.page.locator(".entry").filter({ hasText: text }).first();
export const turnOf = (who, text) => who.page.locator(".turn").getByText(text, { exact: true }).waitFor();
