// The log: talking, finding, correcting, and what each seat may see of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { amountOf, caughtUp, entryOf, roll, rowOf, through } from "./play-steps.mjs";
import { DESKTOP, eventually } from "./visitor.mjs";

const open = await stage(test);
const MARKUP = "<img src=x onerror=alert(1)>";
const lines = (who) => who.page.locator(".entry > p").allTextContents();

test("messages reach those they are for, as text, and can be found again", async (t) => {
  const { gm, ana, api, id, admit, seat } = await open(t, "sol-fracta");
  const sam = await seat(await admit("Sam", { role: "spectator" }), DESKTOP);
  await ana.tab("Log");
  for (const [to, text] of [["To the GM", "I pocket the key"], ["To all", MARKUP]]) {
    await ana.pick(ana.page, "To", to);
    await ana.type(ana.page, "Message", text);
    await ana.press("Send");
    await gm.logged(text);
  }
  await sam.logged(MARKUP);
  assert.doesNotMatch((await lines(sam)).join(), /pocket/);
  await api.run("edit_character", { name: MARKUP }, { character: id("Sable") });
  await rowOf(gm, MARKUP).waitFor();
  for (const who of [gm, ana, sam]) assert.equal(await who.page.locator("main img").count(), 0);
  await ana.look("phone-log");

  // The whisper drops off the part of the log that is held.
  for (let n = 0; n < 42; n++) await api.run("message", { text: `Chatter ${n}` });
  await caughtUp(gm);
  const found = () => lines(gm).then((all) => all.filter((line) => line.includes("pocket")).length);
  assert.equal(await found(), 0);
  const search = gm.page.getByRole("searchbox", { name: "Search the log" });
  await search.fill("POCKET");
  await eventually(async () => [await found(), (await lines(gm)).length], [1, 1]);
  await search.fill("unsaid");
  await gm.page.getByText("Nothing was found.").waitFor();
  await search.fill("");
  await gm.pick(gm.page, "Show", "Teo Marsh");
  await eventually(async () => (await lines(gm)).map((line) => line.includes("Teo Marsh")), [true]);
  await gm.pick(gm.page, "Show", "Everything");
  await gm.press("Earlier entries");
  await eventually(found, 1);
});

test("the GM amends an attack's target, and then undoes it", async (t) => {
  const { gm, ana, api, id } = await open(t, "surge-d20", { seated: ["gm"] });
  const vitality = () => Promise.all(["Vault ogre", "Cinder wisp"].map((name) => amountOf(api, name, "vitality")));
  await ana.api.run("attack", { actor: id("Kira Vale"), target: id("Vault ogre"), dice: { d20: [15] } });
  assert.deepEqual(await vitality(), [24, 10]);
  await through(gm, /^Amend/, entryOf(gm, "Kira Vale attacks"), { target: "Cinder wisp" });
  assert.deepEqual(await vitality(), [30, 3]);
  await through(gm, /^Undo/, entryOf(gm, "Cinder wisp"));
  await entryOf(gm, "undone").waitFor();
  assert.notDeepEqual(await vitality(), [30, 3]);
});

test("a spectator sees no hidden NPC, and a blind roll only once it is revealed", async (t) => {
  const { gm, api, id, admit, seat } = await open(t, "sol-fracta", { seated: ["gm"] });
  await api.run("create_character", { name: "Lurker", kind: "npc", max_ev: 5, visibility: "hidden" });
  const sam = await seat(await admit("Sam", { role: "spectator" }), DESKTOP);
  await rowOf(gm, "Lurker").getByText("Hidden").waitFor();
  await roll(gm, "Dice", { notation: "2d12", visibility: "Blind" });
  await entryOf(gm, "2d12").getByText("Blind", { exact: true }).waitFor();
  await api.run("damage", { character: id("Sable"), amount: 1 });
  await caughtUp(sam);
  assert.doesNotMatch(await sam.page.getByRole("main").textContent(), /Lurker|2d12/);
  await gm.press(/^Reveal/);
  await sam.logged("2d12");
  assert.deepEqual(new Set(await sam.page.getByRole("main").getByRole("button").allTextContents()), new Set(["Sheet"]));
  await sam.look("spectator");
});
