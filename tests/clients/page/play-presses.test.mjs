// The page does what was meant, once.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { amountOf, caughtUp, choose, entryOf, fight, fillIn, lastEntry, roll, send } from "./play-steps.mjs";
import { eventually } from "./visitor.mjs";

const open = await stage(test);
const GAPS_MS = [100, 200, 300, 400];
const MOST_TRIES = 20;

// `ready()` gives what to click. Each try must write one entry, whether or not the machine kept the gap.
async function doubleClicks(who, type, ready) {
  for (const gap of GAPS_MS) {
    for (let tries = 0, onTime = false; !onTime; tries++) {
      assert.ok(tries < MOST_TRIES, `The machine is too busy to click twice in ${gap} ms`);
      const node = await ready();
      await caughtUp(who);
      const before = (await who.api.state()).seq;
      onTime = await who.doubleClick(node, gap);
      await who.idle();
      const written = (await who.api.get(`log?after=${before}`)).items;
      assert.deepEqual(written.map((entry) => entry.type), [type], `${gap} ms apart`);
      assert.equal(await who.page.locator("dialog[open]").count(), 0, `${gap} ms apart, something opened`);
    }
  }
}

test("a double click ends one turn", async (t) => {
  const table = await open(t, "surge-d20", { seated: ["gm"] });
  await fight(table, "Vault ogre", "Cinder wisp", "Brannock");
  await doubleClicks(table.gm, "end_turn", () => table.gm.control(table.gm.page, "button", "End turn"));
});

test("a double click answers one decision, and not the next", async (t) => {
  const { ana, api, id } = await open(t, "surge-d20", { seated: ["ana"] });
  const ask = () => api.run("request_roll", { characters: [id("Kira Vale")], command: "check", attribute: "agility" });
  await ask();
  await doubleClicks(ana, "answer_decision", async () => (await ask(), ana.part("Decisions").getByRole("listitem").first().getByRole("button").last()));
  assert.equal((await api.state()).decisions.length, 1);
});

test("a double click deals damage once", async (t) => {
  const { gm } = await open(t, "surge-d20", { seated: ["gm"] });
  await doubleClicks(gm, "damage", async () => {
    await gm.press("Actions for Vault ogre");
    await gm.press("Deal damage", gm.dialog);
    await fillIn(gm, gm.dialog, { amount: 1 });
    return gm.control(gm.dialog, "button", "Deal damage");
  });
});

test("an undo takes nothing that was not shown", async (t) => {
  const { gm, ana, api, id } = await open(t, "sol-fracta", { seated: ["gm"] });
  const ilse = id("Ilse Varga");
  for (const amount of [3, 2]) await api.run("damage", { character: ilse, amount, ignore_armor: true });
  await gm.press(/^Undo/, entryOf(gm, "9/12"));
  await gm.control(gm.dialog, "button", "Undo them all").waitFor();
  assert.equal(await gm.dialog.getByRole("listitem").count(), 2);

  await ana.api.run("check", { actor: ilse, essence: "biological", spend_ev: 1, pause: "never", dice: { action: [1, 2] } });
  await gm.press("Undo them all");
  await gm.dialog.getByText("nothing was undone").waitFor();
  assert.equal(await amountOf(api, "Ilse Varga", "ev"), 6);
  assert.match(await gm.dialog.getByRole("listitem").nth(2).textContent(), /Ilse Varga/);
  await gm.look("undo-again");
  await gm.submit("Undo them all");
  assert.equal(await amountOf(api, "Ilse Varga", "ev"), 12);
});

for (const [gameId, action, once, lasting] of [
  ["surge-d20", "Attack", { surge: true, waive_slot: true }, { target: "Vault ogre", weapon: "Knife" }],
  ["sol-fracta", "Check", { spend_ev: 1 }, { essence: /^Social/ }],
]) {
  test(`${gameId}: what spends, hides or labels is for one roll only`, async (t) => {
    const { gm, api } = await open(t, gameId, { seated: ["gm"] });
    await roll(gm, action, { ...lasting, ...once, label: "Just this once", visibility: "Private", pause: "Never" });
    const first = (await lastEntry(api)).command;
    await send(gm, gm.part("Act"), { pause: "Never" });
    const second = (await lastEntry(api)).command;
    for (const name of [...Object.keys(once), "label"]) assert.ok(first[name] && !second[name], name);
    assert.deepEqual([first.visibility, second.visibility ?? "public"], ["private", "public"]);
    for (const name of Object.keys(lasting)) assert.equal(second[name], first[name], name);
  });
}

test("ending an encounter asks first, and its button stays out of the way", async (t) => {
  const table = await open(t, "surge-d20", { seated: ["gm"] });
  const { gm, api } = table;
  await fight(table, "Vault ogre", "Kira Vale");
  const status = async () => (await api.state()).encounters[0]?.status ?? "ended";
  await caughtUp(gm);
  assert.equal(await gm.control(gm.page, "button", "End encounter").count(), 0);
  await gm.press("Manage");
  await gm.doubleClick(gm.control(gm.dialog, "button", "End encounter"), 200);
  await gm.control(gm.dialog, "heading", "End Ambush?").waitFor();
  await gm.idle();
  assert.equal(await status(), "active");
  await gm.submit("End encounter");
  await eventually(status, "ended");
});

test("what others do disturbs nothing that is being typed", async (t) => {
  const table = await open(t, "surge-d20", { seated: ["ana"] });
  const { ana, api, id } = table;
  const card = await choose(ana, "Check");
  await fillIn(ana, card, { label: "Half a thou" });
  await fight(table, "Vault ogre", "Kira Vale");
  await api.run("attack", { actor: id("Vault ogre"), target: id("Kira Vale"), dice: { d20: [15] } });
  await caughtUp(ana);
  await ana.page.keyboard.type("ght");
  assert.equal(await card.getByLabel("What for").inputValue(), "Half a thought");
});
