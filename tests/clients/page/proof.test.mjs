import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { DESKTOP, LAN_HOST, visitor } from "./visitor.mjs";

const open = await stage(test);

async function roll(who, notation, mark) {
  await who.choose(who.part("Act"), "Dice");
  await who.type(who.part("Act"), "Dice", notation);
  await who.press("Roll", who.part("Act"));
  await who.page.locator(".entry").filter({ hasText: notation }).getByText(mark).first().waitFor();
}

test("a roll has a tick if its dice are proved, and a warning if the log's bytes are altered", async (t) => {
  const { gm } = await open(t, "surge-d20", { seated: ["gm"] });
  await roll(gm, "3d6", "✓ Dice proved");
  await gm.page.evaluate(() => {
    const real = Response.prototype.text;
    Response.prototype.text = async function () {
      return (await real.call(this)).replaceAll("2d8", "2d9");
    };
  });
  await roll(gm, "2d8", "Dice do not verify");
  await gm.look("proofs");
});

test("a roll has no tick on plain HTTP", async (t) => {
  const { api } = await open(t, "surge-d20", { seated: [] });
  const url = open.url.replace("127.0.0.1", LAN_HOST);
  const gm = await visitor(open.browser, url, DESKTOP);
  t.after(gm.leave);
  await gm.page.goto(api.link.replace(open.url, url));
  await roll(gm, "3d6", "Unchecked");
  assert.equal(await gm.page.getByText("Dice proved").count(), 0);
});
