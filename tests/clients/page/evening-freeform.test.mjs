import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { STRANGERS, choose, fillIn, lastEntry, onEncounter, roll, rowOf, send, through, turnOf } from "./play-steps.mjs";

const open = await stage(test);

test("an evening at a Freeform table", async (t) => {
  const { gm, ana, api } = await open(t, "freeform", { rules: STRANGERS });
  await through(gm, "Ask for a roll", gm.page, { characters: ["Mira"], notation: "1d20+@dex", target_number: 14 });
  await through(ana, "Set up the roll…", ana.part("Decisions"), { dice: { dice: 12 } });
  await ana.part("Your last roll").getByText("Success", { exact: true }).waitFor();

  // Only Foundry counts successes so, and the choice outlasts the tab.
  const card = await choose(ana, "Check");
  await fillIn(ana, card, { notation: "(@dex)d6cs>=5", dialect: "Foundry" });
  await card.getByRole("img", { name: /^0: 29.6%/ }).waitFor();
  await ana.look("freeform-pool");
  await send(ana, card, { dice: { dice: "5 6 1" } });
  assert.equal((await lastEntry(api)).rolls[0].total, 2);
  await ana.page.reload();
  await roll(ana, "Check", { notation: "2d6cs>=5" });
  assert.equal((await lastEntry(api)).command.dialect, "foundry");

  await through(gm, "New encounter", gm.page, { name: "Toll", initiative: "@dex+0.25", participants: ["Mira", "Bridge troll"] });
  await gm.press("Start encounter");
  await rowOf(gm, "Mira").getByText("3.25", { exact: true }).waitFor();
  await turnOf(ana, "Your turn");
  await ana.press("End turn");
  await turnOf(gm, "Bridge troll's turn");
  await gm.look("freeform-fight");
  await onEncounter(gm, "End encounter");
  await ana.part("Turn").waitFor({ state: "hidden" });
});
