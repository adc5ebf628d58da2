import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { STRANGERS, caughtUp, lastEntry, turnOf } from "./play-steps.mjs";
import { DESKTOP } from "./visitor.mjs";

const open = await stage(test);

function keysOf(who) {
  const { keyboard } = who.page;
  // A headless browser has no bar to pass through, so Tab need not come round again.
  async function reach(node) {
    await who.front();
    await who.idle();
    const way = () => node.evaluate((wanted) =>
      wanted === document.activeElement ? undefined : document.activeElement.compareDocumentPosition(wanted) & Node.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab");
    for (let presses = 0, key; (key = await way()); presses++) {
      assert.ok(presses < 100, `Tab does not reach ${node}`);
      await keyboard.press(key);
    }
  }
  const on = (role, work) => async (name, within = who.page, ...more) => (await reach(who.control(within, role, name).first()), work(...more));
  return {
    press: on("button", async () => (await who.settled(), keyboard.press("Enter"))),
    tick: on("checkbox", () => keyboard.press("Space")),
    type: async (node, text) => (await reach(node), keyboard.type(text)),
    unfold: async (within) => (await reach(within.locator("summary").first()), keyboard.press("Enter")),
    async choose(name, field) {
      const [wanted, checked] = [who.control(field, "radio", name), field.locator(":checked")];
      await who.idle();
      await reach((await checked.count()) ? checked : field.getByRole("radio").first());
      for (let presses = 0; !(await wanted.isChecked()); presses++) {
        assert.ok(presses < 20, `The arrows do not reach ${name}`);
        await keyboard.press((await checked.count()) ? "ArrowRight" : "Space");
      }
    },
  };
}

test("a fight by keyboard alone", async (t) => {
  const { gm, ana: { api: anaApi }, api, seat } = await open(t, "surge-d20", { rules: STRANGERS, seated: ["gm"] });
  const ana = await seat(anaApi, DESKTOP);
  const [gmKeys, anaKeys] = [keysOf(gm), keysOf(ana)];
  const field = (who, name) => who.part("Act").locator(`[data-field=${name}]`);

  async function attack(who, keys, target) {
    await caughtUp(who);
    await keys.choose(target, field(who, "target"));
    await keys.unfold(who.part("Act"));
    await keys.type(field(who, "d20").getByRole("textbox"), "15");
    await keys.press("Roll", who.part("Act"));
    await who.logged(`attacks ${target}`);
  }

  await gmKeys.press("New encounter");
  await gmKeys.type(gm.control(gm.dialog, "textbox", "Name"), "The gate");
  for (const [name, count] of [["Kira Vale", "20"], ["Vault ogre", "5"]]) {
    await gmKeys.tick(name, gm.dialog);
    await gmKeys.type(gm.control(gm.dialog, "group", name).getByRole("spinbutton", { name: "Initiative" }), count);
  }
  await gmKeys.press("New encounter", gm.dialog);
  await gmKeys.press("Start encounter");
  await turnOf(ana, "Your turn");
  await attack(ana, anaKeys, "Vault ogre");
  await ana.idle();
  assert.equal(await ana.focused(), "Roll");
  await anaKeys.press("End turn");
  await turnOf(gm, "Vault ogre's turn");
  await attack(gm, gmKeys, "Kira Vale");
  await anaKeys.press(/Soak/, ana.part("Decisions"));
  await ana.part("Act").getByText("17/20").waitFor();
  await gmKeys.press("End turn");
  await turnOf(gm, "Kira Vale's turn");
  assert.equal(await gm.focused(), "End turn");

  await gmKeys.press("Manage");
  await gm.page.keyboard.press("Escape");
  assert.equal(await gm.focused(), "Manage");
  await gmKeys.press("Manage");
  await gmKeys.press("End encounter", gm.dialog);
  await gm.control(gm.dialog, "heading", "End The gate?").waitFor();
  await gmKeys.press("End encounter", gm.dialog);
  await ana.part("Turn").waitFor({ state: "hidden" });
  assert.equal((await lastEntry(api)).type, "end_encounter");
});
