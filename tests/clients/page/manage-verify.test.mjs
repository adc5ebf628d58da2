import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { newCampaign, stage } from "./campaign.mjs";
import { newDatabase, serve } from "./stage.mjs";
import { LAN_HOST, PHONE, visitor } from "./visitor.mjs";

const open = await stage(test);
const SOUND = "No sign of tampering";

async function seatAt(t, url, link) {
  const who = await visitor(open.browser, url, PHONE);
  t.after(who.leave);
  await who.page.goto(link);
  await who.live();
  return who;
}

/** Gives the headings of what was checked, and of what was not. */
async function verify(who, verdict, picture) {
  await who.menu("Verify");
  await who.dialog.getByText(verdict).waitFor();
  if (picture) await who.look(picture);
  const headings = (list) => who.dialog.locator(`${list} strong`).allTextContents();
  const found = { checked: await headings(".findings.passed"), unchecked: await headings(".findings:not(.passed)") };
  await who.submit("Close");
  return found;
}

test("Verify says what it did not check, and less is left once the GM discloses", async (t) => {
  const { gm, ana, api } = await open(t, "sol-fracta");
  const [{ purpose }] = (await ana.api.run("roll_dice", { notation: "3d6" })).rolls[0].dice;
  await api.run("roll_dice", { notation: "1d12", visibility: "gm" });
  await ana.api.run("roll_dice", { notation: "1d8", dice: { [purpose]: [5] } });
  const first = await verify(ana, SOUND, "phone-verify");
  assert.deepEqual(first.checked, ["The log is whole", "The dice are from sealed secrets", "The server signed it"]);
  assert.deepEqual(first.unchecked,
    ["The rules", "Secret rolls", "What is hidden from you", "Dice thrown by hand", "Throws with no tick", "Earlier rewrites", "This page itself"]);

  const { seq } = await api.state();
  await gm.press("Verify");
  await gm.dialog.getByText("its own replay of every entry found no fault").waitFor();
  await gm.unfold("How the dice fell");
  await gm.dialog.getByText("d12 · 1 die").waitFor();
  await gm.unfold("For experts");
  await gm.look("verify");
  await gm.press("Disclose secrets");
  await gm.pick(gm.dialog, "What to disclose", "Everything, secret rolls included");
  await gm.look("disclose");
  await gm.press("See what would be opened");
  await gm.dialog.getByText("This cannot be undone").waitFor();
  await gm.look("disclose-confirm");
  assert.equal((await api.state()).seq, seq);
  await gm.doubleClick(gm.control(gm.dialog, "button", "Disclose"), 200);
  await gm.dialog.getByText("Disclosed.").waitFor();
  assert.equal((await api.state()).seq, seq + 1);

  const second = await verify(ana, SOUND);
  assert.ok(second.checked.includes("The past has not been rewritten"));
  assert.deepEqual(second.unchecked, ["The rules", "Dice thrown by hand", "Throws with no tick", "This page itself"]);
});

test("a disclosure warns of a character whom the players do not know of", async (t) => {
  const { gm, api, game } = await open(t, "freeform", { seated: ["gm"], samples: false });
  await api.run("create_character", { ...game.samples.at(-1), name: "Lurker", visibility: "hidden" });
  await gm.logged("Lurker");
  await gm.menu("Disclose secrets");
  await gm.pick(gm.dialog, "What to disclose", "Only Lurker");
  await gm.tick(gm.dialog, "Notes and journals too");
  await gm.press("See what would be opened");
  await gm.dialog.getByText("Players do not know of this one").waitFor();
  await gm.submit("Disclose");
  const { discloses } = (await api.get("log")).items.at(-1);
  assert.deepEqual([discloses.characters.map(({ name }) => name), discloses.notes], [["Lurker"], true]);
});

test("an altered log fails, and a browser without Ed25519 still checks the rest", async (t) => {
  const { ana } = await open(t, "freeform", { seated: ["ana"], samples: false });
  await ana.api.run("roll_dice", { notation: "3d6" });
  await ana.page.evaluate(() => {
    for (const name of ["generateKey", "importKey", "verify"]) {
      const real = crypto.subtle[name].bind(crypto.subtle);
      crypto.subtle[name] = async (...given) => given.includes("Ed25519") ? Promise.reject(new DOMException("", "NotSupportedError")) : real(...given);
    }
  });
  const { checked, unchecked } = await verify(ana, SOUND);
  assert.deepEqual(checked, ["The log is whole", "The dice are from sealed secrets"]);
  assert.ok(unchecked.includes("The signature"));

  await ana.page.evaluate(() => {
    const real = Response.prototype.text;
    Response.prototype.text = async function () {
      return (await real.call(this)).replaceAll("3d6", "3d8");
    };
  });
  await verify(ana, "Part of it has been altered", "phone-unsound");
});

test("on plain HTTP, Verify says that it checked nothing, and what it needs", async (t) => {
  const { ana } = await open(t, "freeform", { seated: [], samples: false });
  const url = open.url.replace("127.0.0.1", LAN_HOST);
  const phone = await seatAt(t, url, ana.api.link.replace(open.url, url));
  await phone.menu("Verify");
  await phone.dialog.getByText("Nothing was checked").waitFor();
  assert.deepEqual(await phone.dialog.locator("code").allTextContents(), ["scripts/serve --lan --https", "rollbook verify"]);
  await phone.control(phone.dialog, "button", "Download the log").waitFor();
  await phone.look("phone-verify-http");
});

test("a restored backup raises a banner that stays until the new history is accepted", async (t) => {
  const [now, earlier] = [newDatabase(), newDatabase()];
  const server = await serve(t, now);
  const { url, port } = server;
  const { api } = await newCampaign(url, "freeform", { samples: false });
  execFileSync(process.env.ROLLBOOK, ["backup", earlier, "--database", now]);
  await api.run("roll_dice", { notation: "3d6" });
  const gm = await seatAt(t, url, api.link);
  await verify(gm, SOUND);
  const warning = gm.page.getByText("History has changed");
  assert.equal(await warning.count(), 0);

  await server.stop();
  await serve(t, earlier, port);
  await warning.waitFor();
  // Now the log is as long as it was, and only its hash differs.
  await api.run("roll_dice", { notation: "2d4" });
  await gm.page.reload();
  await warning.waitFor();
  await gm.look("phone-history");
  await verify(gm, "The log does not verify");
  await gm.press("Accept the new history");
  await gm.submit("Accept it");
  await warning.waitFor({ state: "detached" });
  await verify(gm, SOUND);
});
