// A press does nothing unmeant when the table has just changed beneath it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { amountOf, caughtUp, choose, fight, fillIn, lastEntry, roll, send, turnOf } from "./play-steps.mjs";
import { DESKTOP, visitor } from "./visitor.mjs";

const open = await stage(test);

test("the moment that a turn passes, a click reaches neither End turn nor the next character's roll", async (t) => {
  const table = await open(t, "surge-d20", { seated: ["gm"] });
  const { gm, ana, api } = table;
  const ids = await fight(table, "Kira Vale", "Vault ogre");
  await turnOf(gm, "Kira Vale's turn");
  await gm.settled();
  await gm.page.evaluate(() => {
    const takesClicks = (selector) => getComputedStyle(document.querySelector(selector)).pointerEvents !== "none";
    const both = () => [".turn [data-command=end_turn]", ".act .chip"].map(takesClicks);
    window.before = both();
    new MutationObserver(() => (window.after ??= both())).observe(document.querySelector(".turn p"), { childList: true });
  });
  await ana.api.run("end_turn", { turn: (await api.state()).encounters[0].turn }, ids);
  await turnOf(gm, "Vault ogre's turn");
  assert.deepEqual(await gm.page.evaluate(() => [window.before, window.after]), [[true, true], [false, false]]);
});

test("when the last foe falls, the attacker does not become the target", async (t) => {
  const table = await open(t, "surge-d20", { seated: ["ana"] });
  const { ana, api, id } = table;
  await fight(table, "Kira Vale", "Vault ogre");
  await caughtUp(ana);
  const card = await choose(ana, "Attack");
  await fillIn(ana, card, { target: "Vault ogre" });
  await api.run("damage", { character: id("Vault ogre"), amount: 100 });
  await caughtUp(ana);
  await card.getByText("Still to choose: Target.").waitFor();
  assert.equal(await card.locator("[data-field=target] :checked").count(), 0);
});

test("Déjà vu takes the later entries that it showed, and no other use of EA mentions them", async (t) => {
  const { ana, api, id } = await open(t, "sol-fracta", { seated: ["ana"], rules: { ea_per_cycle: 2 } });
  const character = id("Ilse Varga");
  await api.run("end_cycle");
  await api.run("damage", { character, amount: 3, ignore_armor: true });
  await api.run("restore", { character, amount: 1 });
  async function spend(...uses) {
    await caughtUp(ana);
    await ana.press("More actions");
    await ana.press("Spend EA", ana.dialog);
    await ana.dialog.locator("form").waitFor();
    for (const use of uses) await fillIn(ana, ana.dialog, { use });
    await ana.dialog.getByText("Costs 1").waitFor();
    await send(ana, ana.dialog);
    return lastEntry(api);
  }
  const dejaVu = await spend("Déjà vu");
  assert.deepEqual([dejaVu.command.cascade, await amountOf(api, "Ilse Varga", "ev")], [true, 12]);

  await api.run("damage", { character, amount: 1, ignore_armor: true });
  const flashback = await spend("Déjà vu", "Flashback");
  assert.deepEqual([flashback.command.use, await amountOf(api, "Ilse Varga", "ev")], ["flashback", 11]);
});

test("whom a Power healed is not the target of the next", async (t) => {
  const { gm } = await open(t, "surge-d20", { seated: ["gm"] });
  await gm.press("Act as Oriel");
  await roll(gm, "Use Power", { power: "Mend", target: "Kira Vale" });
  assert.deepEqual(await gm.part("Act").locator("[data-field=target] :checked").evaluateAll((chips) => chips.map(({ value }) => value)), [""]);
});

test("disclosing at the end of a fight first names the NPC that the players do not know of", async (t) => {
  const table = await open(t, "sol-fracta", { seated: ["gm"] });
  const { gm, api, id } = table;
  await api.run("edit_character", { visibility: "hidden" }, { character: id("Sentry drone") });
  await fight(table, "Ilse Varga", "Sentry drone");
  await gm.press("Manage");
  await gm.press("End encounter", gm.dialog);
  await fillIn(gm, gm.dialog, { disclose: true });
  await gm.dialog.getByRole("listitem").filter({ hasText: "Sentry drone" }).getByText("Players do not know of this one").waitFor();
  await gm.look("end-and-disclose");
});

test("a recovery link from an address that is gone still seats its owner", async (t) => {
  const { api } = await open(t, "freeform", { seated: [] });
  const gm = await visitor(open.browser, open.url, DESKTOP);
  t.after(gm.leave);
  await gm.page.goto(`${open.url}/`);
  await gm.type(gm.page, "Invite code", api.link.replace(open.url, "http://old.invalid:8000"));
  await gm.press("Join");
  await gm.live();
  await gm.part("GM tools").waitFor();
  assert.doesNotMatch(gm.page.url(), /token/);
});
