// Every die that could change what happens next is thrown by hand.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { STRANGERS, amountOf, caughtUp, decide, entryOf, inSight, lastEntry, onCharacter, onEncounter, roll, rowOf, thumb, through } from "./play-steps.mjs";

const open = await stage(test);

test("an evening of Sol Fracta", async (t) => {
  const { gm, ana, api } = await open(t, "sol-fracta", { rules: STRANGERS });
  const act = ana.part("Act");
  const myEv = (text) => act.getByText(text, { exact: true }).waitFor();

  // Ana asks before she rolls, and the GM makes it harder.
  await roll(ana, "Check", { essence: /^Biological/, skill: /^Salvage/, label: "Force the hatch" }, "Ask the GM first");
  await through(gm, /^Allow/, gm.part("Decisions"), { difficulty: -1 });
  await ana.look("sol-judged");
  await through(ana, "Set up the roll…", ana.part("Decisions"), { dice: { action: 6 } });
  await ana.look("sol-decision");
  await decide(ana, "1 EV: Partial Success");
  await myEv("11/12");
  await through(gm, /^Health/, gm.part("Decisions"), { amount: 2 });
  await myEv("9/12");

  // An attack is declared from the first screen of the fight, without scrolling.
  await through(gm, "New encounter", gm.page, { name: "The hold", participants: ["Ilse Varga", "Wreck raider"], range: "Melee" });
  await caughtUp(ana);
  await ana.look("sol-turn");
  const tap = thumb(ana);
  await tap(ana.control(act, "radio", "Wreck raider"));
  await act.getByRole("list", { name: "Odds" }).waitFor();
  await tap(ana.control(act, "button", "Declare"));
  await gm.logged("declares an attack on Wreck raider");
  assert.ok(tap.count <= 3);

  // She would rather throw her own dice.
  await roll(ana, "Attack", { skill: /^Brawling/, physical_dice: true }, "Declare");
  await onCharacter(gm, "Ilse Varga", "Judge", { difficulty: 1 });
  await inSight(gm.control(gm.page, "button", "Resolve exchange"));
  await gm.look("sol-fight");
  await gm.press("Resolve exchange");
  await through(ana, /^Send the faces/, ana.part("Decisions"), { dice: { action: "1 3" } });
  await through(ana, /^Send the faces/, ana.part("Decisions"), { dice: { damage: 6 } });
  await rowOf(gm, "Wreck raider").getByText("6/10").waitFor();
  await ana.part("Your last roll").getByText("Total Success", { exact: true }).waitFor();
  await ana.look("sol-result");

  // An ambush, which Déjà vu takes back, and a poison, which stays.
  await onCharacter(gm, "Ilse Varga", "Deal damage", { amount: 5, surprise: true });
  await myEv("4/12");
  await ana.press("More actions");
  await through(ana, "Spend EA", ana.dialog, { use: "Déjà vu" });
  await myEv("9/12");
  await onCharacter(gm, "Ilse Varga", "Add effect", { name: "Poisoned", duration: "Until it is ended", disadvantage: 1 });
  await onEncounter(gm, "End encounter", { disclose: true });
  await ana.part("Turn").waitFor({ state: "hidden" });
  await act.getByText("Poisoned", { exact: true }).waitFor();
  await gm.press("End Poisoned", rowOf(gm, "Ilse Varga"));
  await act.getByText("Poisoned", { exact: true }).waitFor({ state: "detached" });
  assert.equal((await lastEntry(api, "end_encounter")).command.disclose, true);

  await through(gm, "End cycle", gm.page, { recover_ev: 2 });
  assert.equal(await amountOf(api, "Ilse Varga", "ev"), 11);
  await roll(ana, "Dice", { notation: "3d6" });
  await ana.part("Your last roll").getByText("✓ Dice proved").waitFor();
  await ana.tab("Characters");
  await ana.look("sol-characters");
  await entryOf(gm, "3d6").waitFor();
  await gm.look("sol-after");
});
