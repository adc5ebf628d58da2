// The page shows what matters, where the reader is looking and in their words.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { STRANGERS, caughtUp, choose, entryOf, fight, fillIn, inSight, lastEntry, roll, rowOf, send } from "./play-steps.mjs";
import { DESKTOP, eventually } from "./visitor.mjs";

const open = await stage(test);
const labelsIn = async (field) => (await field.locator("label").allTextContents()).map((text) => text.trim());

test("a decision calls for its player, wherever they are looking", async (t) => {
  const { ana, api, id } = await open(t, "surge-d20", { seated: ["ana"] });
  await ana.tab("Log");
  await api.run("damage", { character: id("Kira Vale"), amount: 6 });
  const badge = ana.control(ana.page, "button", "1 decision waits for you");
  await inSight(badge);
  assert.match(await ana.page.title(), /^\(1\) Decide/);
  await ana.click(badge);
  await inSight(ana.part("Decisions").getByRole("button", { name: /Soak/ }));
  await ana.press(/Soak/, ana.part("Decisions"));
  await badge.waitFor({ state: "hidden" });
  assert.equal(await ana.page.title(), "The Long Night · Rollbook");
});

test("a player sees their EV and their own roll, however the log is scrolled", async (t) => {
  const { ana, api, seat } = await open(t, "sol-fracta", { seated: ["ana"] });
  await inSight(ana.part("Act").getByText("12/12"));
  for (let n = 0; n < 20; n++) await api.run("message", { text: `Chatter ${n}` });
  const atDesk = await seat(ana.api, DESKTOP);
  await entryOf(atDesk, "Chatter 0").scrollIntoViewIfNeeded();
  for (const who of [atDesk, ana]) {
    await roll(who, "Check", { essence: /^Biological/, pause: "Never", dice: { action: who === ana ? 1 : 7 } });
    await inSight(who.part("Your last roll").getByText(who === ana ? "Total Success" : "Failure", { exact: true }));
  }
  // Low is good in this game.
  assert.match(await atDesk.page.locator(".entry").nth(1).textContent(), /rolled 7 · needs 4 or less/);
});

test("the defeated are marked in the order, and are no longer targets", async (t) => {
  const table = await open(t, "surge-d20");
  const { gm, ana, api, id } = table;
  await fight(table, "Kira Vale", "Cinder wisp", "Vault ogre", "Brannock", "Oriel");
  const targets = () => labelsIn(ana.part("Act").locator("[data-field=target]"));
  await eventually(async () => (await targets()).includes("Cinder wisp"), true);
  assert.deepEqual((await targets()).filter((name) => /Kira|Brannock/.test(name)), ["Brannock"]);
  await api.run("damage", { character: id("Cinder wisp"), amount: 50 });
  await rowOf(gm, "Cinder wisp").getByText("Defeated").waitFor();
  await eventually(async () => (await targets()).filter((name) => /wisp|ogre/.test(name)), ["Vault ogre"]);
  await ana.tab("Characters");
  await rowOf(ana, "Cinder wisp").getByText("Defeated").waitFor();
  await inSight(gm.control(gm.page, "button", "End turn"));
});

test("a Power shows its numbers", async (t) => {
  const { gm } = await open(t, "surge-d20", { seated: ["gm"] });
  await gm.press("Act as Oriel");
  const card = await choose(gm, "Use Power");
  await fillIn(gm, card, { power: "Arc lash" });
  assert.match(await card.locator(".numbers").textContent(), /Stress cost\W+3.*Damage\W+8/);
});

test("a declaration shows its odds, and healing an ally is no attack", async (t) => {
  const table = await open(t, "sol-fracta", { rules: STRANGERS, seated: ["ana"] });
  const { ana, api } = table;
  await fight(table, "Ilse Varga", "Teo Marsh", "Wreck raider");
  await caughtUp(ana);
  const offersHerself = async () => (await labelsIn(ana.part("Act").locator("[data-field=target]"))).includes("Ilse Varga");
  await choose(ana, "Attack");
  await ana.part("Act").getByText("Wreck raider").waitFor();
  assert.equal(await offersHerself(), false);
  const card = await choose(ana, "Heal");
  await eventually(offersHerself, true);
  await fillIn(ana, card, { target: "Teo Marsh" });
  await card.getByRole("list", { name: "Odds" }).getByText(/%/).first().waitFor();
  await send(ana, card, {}, "Declare");
  assert.equal((await lastEntry(api, "declare")).command.command, "heal");
});

test("ranges show, and an indirect hit offers the items of whoever was hit", async (t) => {
  const table = await open(t, "sol-fracta", { seated: ["gm"] });
  const { gm, api, id } = table;
  const between = [id("Ilse Varga"), id("Wreck raider")];
  await api.run("set_range", { range: "short", between }, await fight(table, "Ilse Varga", "Teo Marsh", "Wreck raider"));
  await gm.part("Ambush").getByRole("listitem").filter({ hasText: /Ilse Varga ↔ Wreck raider.*short/ }).waitFor();
  await api.run("attack", { actor: between[0], target: between[1], essence: "biological", pause: "never", dice: { action: [1] } });
  await gm.press(/^Gear/, gm.part("Decisions"));
  const items = await gm.dialog.locator("[data-field=item] option").allTextContents();
  assert.deepEqual(items.filter((name) => /Plating|Hull cutter|Pressure suit/.test(name)), ["Plating"]);
});

test("a refusal names people, and stands beside its field", async (t) => {
  const table = await open(t, "surge-d20", { seated: ["gm"] });
  const { gm, api, id } = table;
  await fight(table, "Vault ogre", "Kira Vale");
  await api.run("attack", { actor: id("Vault ogre"), target: id("Kira Vale"), dice: { d20: [15] } });
  await gm.press("End turn");
  await gm.page.locator("#toast").getByText("Kira Vale").waitFor();
  await gm.glance("refused turn");

  const card = await choose(gm, "Dice");
  await fillIn(gm, card, { notation: "2d" });
  await gm.press("Roll", card);
  await card.locator("[data-field=notation] .fault").waitFor();
  await gm.look("refused-dice");
});

test("the order is changed in a numbered list", async (t) => {
  const table = await open(t, "surge-d20", { seated: ["gm"] });
  const { gm, api, id } = table;
  await fight(table, "Kira Vale", "Brannock", "Vault ogre");
  await gm.press("Manage");
  await gm.press("Reorder");
  await gm.press("Move Vault ogre up");
  assert.deepEqual(await gm.dialog.locator("ol > li > span").allTextContents(), ["Kira Vale", "Vault ogre", "Brannock"]);
  await gm.look("reorder");
  await gm.submit("Reorder");
  assert.deepEqual((await api.state()).encounters[0].participants.map(({ character }) => character), ["Kira Vale", "Vault ogre", "Brannock"].map(id));
});

test("a player is offered no judgment, no one else's actions and no NPC's dice", async (t) => {
  const { ana, api, id } = await open(t, "surge-d20", { seated: ["ana"] });
  await api.run("put_power", { name: "Quake", resistance: "frame", damage: 4 }, { character: id("Kira Vale"), item: "quake" });
  await caughtUp(ana);
  const card = await choose(ana, "Use Power");
  await fillIn(ana, card, { targets: ["Vault ogre"], visibility: "Public" });
  await ana.idle();
  for (const name of ["modifier", "waive_slot", "target_number"]) assert.equal(await card.locator(`[data-field=${name}]`).count(), 0, name);
  assert.deepEqual(await labelsIn(card.locator("[data-field=dice]")), ["Roll: 1d20"]);
  assert.deepEqual((await card.locator("[data-field=visibility] option").allTextContents()).slice(-2), ["Private", "Blind"]);
  await ana.tab("Characters");
  assert.equal(await ana.page.getByRole("button", { name: /^Actions for/ }).count(), 1);
});
