// Every die that could change what happens next is thrown by hand.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { STRANGERS, amountOf, caughtUp, decide, fillIn, inSight, onCharacter, onEncounter, roll, rowOf, send, thumb, through, turnOf } from "./play-steps.mjs";
import { eventually } from "./visitor.mjs";

const open = await stage(test);

test("an evening of Surge d20", async (t) => {
  const { gm, ana, api } = await open(t, "surge-d20", { rules: STRANGERS });
  const act = ana.part("Act");
  async function endTurn(who, next) {
    await caughtUp(who);
    await inSight(who.control(who.page, "button", "End turn"));
    await who.press("End turn");
    await turnOf(gm, `${next}'s turn`);
  }

  // Ana asks, the GM sets the number, and she spends Luck on a bad die.
  await roll(ana, "Check", { attribute: /^Agility/ }, "Ask the GM first");
  await through(gm, /^Allow/, gm.part("Decisions"), { target_number: 14 });
  await through(ana, "Set up the roll…", ana.part("Decisions"), { dice: { d20: 2 } });
  await through(ana, /Reroll/, ana.part("Decisions"), { dice: { d20: 12 } });
  await gm.logged("15 against 14, success");

  // She is surprised, so the others act first, though her count is the highest.
  await gm.press("New encounter");
  await fillIn(gm, gm.dialog, { name: "The gate", participants: ["Kira Vale", "Brannock", "Vault ogre", "Cinder wisp"] });
  for (const [name, initiative] of [["Kira Vale", 18], ["Vault ogre", 12], ["Brannock", 8], ["Cinder wisp", 4]]) {
    await fillIn(gm, gm.control(gm.dialog, "group", name), { initiative, ...(name === "Kira Vale" && { surprised: true }) });
  }
  await send(gm, gm.dialog);
  await gm.press("Start encounter");
  await turnOf(ana, "Vault ogre's turn");
  await rowOf(gm, "Kira Vale").getByText("Surprised").waitFor();
  await ana.idle();
  assert.equal(await ana.control(act, "radio", "Attack").count(), 0);

  await roll(gm, "Attack", { target: "Kira Vale", dice: { d20: 15 } });
  await gm.look("surge-fight");
  await ana.look("surge-decision");
  await decide(ana, /Soak/);
  await act.getByText("17/20").waitFor();
  await onCharacter(gm, "Kira Vale", "Add effect", { name: "Winded", duration: "The encounter" });
  await endTurn(gm, "Brannock");
  await onCharacter(gm, "Brannock", "Delay", { after: "Cinder wisp" });
  await turnOf(gm, "Cinder wisp's turn");
  await endTurn(gm, "Brannock");
  await endTurn(gm, "Kira Vale");

  // From the start of her turn, without scrolling.
  await turnOf(ana, "Your turn");
  assert.match(await ana.page.title(), /^Your turn/);
  const tap = thumb(ana);
  await tap(ana.control(act, "radio", "Vault ogre"));
  await act.getByRole("list", { name: "Odds" }).getByText("Critical hit").waitFor();
  await ana.look("surge-turn");
  await tap(ana.control(act, "button", "Roll"));
  await gm.logged("Kira Vale attacks Vault ogre");
  assert.ok(tap.count <= 3);
  await ana.part("Your last roll").getByText("✓ Dice proved").waitFor();
  // That was the server's die, and a miss offers a Reroll.
  if ((await api.state()).decisions.length) await decide(ana, /^Keep/);
  await ana.look("surge-result");
  await ana.press("More actions");
  await through(ana, "Move", ana.dialog, { distance: 3 });
  await endTurn(ana, "Vault ogre");

  // The wisp's numbers are the GM's secret until the fight ends.
  const isComplete = async () => (await ana.api.get("log/audit")).complete;
  await onCharacter(gm, "Cinder wisp", "Deal damage", { amount: 10 });
  assert.equal(await isComplete(), false);
  await act.getByText("Winded").waitFor();
  await onEncounter(gm, "End encounter", { disclose: true });
  await act.getByText("Winded").waitFor({ state: "detached" });
  await eventually(isComplete, true);
  await through(gm, "Rest", gm.page);
  assert.equal(await amountOf(api, "Kira Vale", "vitality"), 20);
  await act.getByText("20/20").waitFor();
  await ana.tab("Characters");
  await ana.look("surge-characters");
});
