import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { apiOf, newCampaign, stage } from "./campaign.mjs";
import { newDatabase, serve } from "./stage.mjs";
import { DESKTOP, PHONE, eventually, visitor } from "./visitor.mjs";

const open = await stage(test);
const KEY = "a-long-enough-admin-key-for-a-test";

async function stranger(t, viewport = DESKTOP, { url = open.url, ...options } = {}) {
  const who = await visitor(open.browser, url, viewport, options);
  t.after(who.leave);
  return who;
}

const seatsOf = ({ page }) => page.evaluate(() => JSON.parse(localStorage.getItem("rollbook.seats")));

async function stateOf(who, url = open.url) {
  const [{ campaign, token }] = await seatsOf(who);
  return apiOf(url, undefined, campaign, token).state();
}

async function codeFor({ link }, body = {}) {
  const { campaign, token } = Object.fromEntries(new URLSearchParams(new URL(link).hash.slice(1)));
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const answer = await fetch(`${open.url}/v1/campaigns/${campaign}/invites`, { method: "POST", headers, body: JSON.stringify(body) });
  return (await answer.json()).code;
}

test("a new campaign starts with approvals and strict turns, says so, and is made once by a double click", async (t) => {
  const gm = await stranger(t);
  await gm.page.goto(open.url);
  await gm.page.getByText("You approve each character that a player makes.").waitFor();
  await gm.page.getByText("players keep to the order of play").waitFor();
  await gm.press("Create campaign");
  await gm.part("New campaign").getByText("This is needed.").waitFor();
  assert.equal(await gm.control(gm.page, "combobox", "Notation style").count(), 0);
  await gm.type(gm.page, "Campaign name", "The Wreck");
  await gm.look("lobby");
  await gm.doubleClick(gm.control(gm.page, "button", "Create campaign"), 200);
  await gm.live();
  const { house_rules, characters } = await stateOf(gm);
  assert.deepEqual([house_rules.approve_characters, house_rules.strict_turns], [true, true]);
  assert.ok(characters.length > 0);
  assert.equal((await seatsOf(gm)).length, 1);
});

test("a Freeform table has a dialect, which the GM can change later", async (t) => {
  const gm = await stranger(t);
  await gm.page.goto(open.url);
  await gm.type(gm.page, "Campaign name", "Anything");
  await gm.choose(gm.page, /^Freeform/);
  await gm.pick(gm.page, "Notation style", "Foundry");
  await gm.tick(gm.page, "Start with sample characters");
  await gm.look("lobby-freeform");
  await gm.press("Create campaign");
  await gm.live();
  const { metadata, characters } = await stateOf(gm);
  assert.deepEqual([metadata, characters], [{ dialect: "foundry" }, []]);
  for (const [label, dialect] of [["BCDice", "bcdice"], ["Standard", undefined]]) {
    await gm.page.reload();
    await gm.menu("Campaign");
    await gm.pick(gm.dialog, "Notation style", label);
    await gm.submit("Save");
    assert.equal((await stateOf(gm)).metadata?.dialect, dialect);
  }
});

test("a code is taken as people type it, and a wrong one is marked", async (t) => {
  const { api } = await newCampaign(open.url, "freeform", { samples: false });
  const code = await codeFor(api, { uses: 2 });
  const ana = await stranger(t, PHONE);
  await ana.page.goto(open.url);
  await ana.type(ana.page, "Invite code", "AAAA-BBBB-CCCC");
  await ana.type(ana.page, "Your name", "Ana");
  await ana.press("Join");
  await ana.page.locator("[data-field=code]").getByText("That code is wrong").waitFor();
  await ana.look("phone-lobby");
  await ana.type(ana.page, "Invite code", ` ${code.toLowerCase().replace("-", " ").replace("-", " – ")} `);
  await ana.doubleClick(ana.control(ana.page, "button", "Join"), 100);
  await ana.live();
  assert.deepEqual((await api.state()).members.map(({ name }) => name), ["GM", "Ana"]);
});

test("a join whose answer was lost does not spend the code for nothing", async (t) => {
  const { api } = await newCampaign(open.url, "freeform", { samples: false });
  const ana = await stranger(t, PHONE);
  await ana.page.goto(`${open.url}/#code=${await codeFor(api)}`);
  await ana.page.evaluate(() => {
    const real = fetch;
    window.fetch = (...asked) => ((window.fetch = real), real(...asked).then(() => Promise.reject(new TypeError("Lost"))));
  });
  await ana.type(ana.page, "Your name", "Ana");
  await ana.press("Join");
  await ana.page.getByText("The server does not answer").waitFor();
  await ana.press("Join");
  await ana.live();
  assert.equal((await api.state()).members.length, 2);
});

test("an invitation link is joined in French, by keyboard alone", async (t) => {
  const { api } = await newCampaign(open.url, "freeform", { samples: false });
  const code = await codeFor(api);
  const ana = await stranger(t, PHONE, { locale: "fr-FR" });
  await ana.page.goto(`${open.url}/#code=${code}`);
  await ana.tabTo(ana.control(ana.page, "textbox", "Votre nom"));
  await ana.page.keyboard.type("Anaïs");
  await ana.look("phone-invited-fr");
  await ana.page.keyboard.press("Enter");
  await ana.live();
  assert.ok(!ana.page.url().includes(code));
  await ana.tabTo("Menu");
  await ana.page.keyboard.press("Enter");
  await ana.look("phone-menu-fr");
  await ana.pick(ana.dialog, "Langue", "English");
  await ana.status("Live");
});

test("a link with a token seats its holder, and the lobby keeps the table until it is forgotten", async (t) => {
  const { ana, api } = await open(t, "freeform", { seated: ["ana"], samples: false });
  assert.doesNotMatch(ana.page.url(), /token/);
  const seat = ana.page.url();
  await api.run("edit_campaign", { name: "Renamed" });
  await ana.page.getByRole("heading", { name: "Renamed" }).waitFor();
  await ana.press("Menu");
  await ana.click(ana.control(ana.dialog, "link", "All your tables"));
  await ana.part("Your tables").getByRole("link", { name: /Renamed.*as Ana/ }).waitFor();
  await ana.look("phone-tables");
  await ana.press("Forget: Renamed");
  await ana.submit("Forget it");
  await ana.page.goto(seat);
  await ana.page.getByText("This browser has no seat at that table").waitFor();
});

test("an admin key is asked for, or taken from a link and out of the address bar", async (t) => {
  const { url } = await serve(t, newDatabase(), 0, { ROLLBOOK_ADMIN_KEY: KEY });
  const [typist, linked] = [await stranger(t, DESKTOP, { url }), await stranger(t, DESKTOP, { url })];
  await typist.create("Keyed", "Sol Fracta");
  await typist.page.getByText("This server needs its admin key").waitFor();
  await typist.page.getByLabel("Admin key").fill("wrong");
  await typist.press("Create campaign");
  await typist.page.getByText("That is not this server's admin key").waitFor();
  await typist.look("lobby-key");
  await typist.page.getByLabel("Admin key").fill(KEY);
  await typist.press("Create campaign");
  await typist.live();

  await linked.page.goto(`${url}/#key=${KEY}`);
  await linked.part("New campaign").waitFor();
  await eventually(() => linked.page.evaluate(() => location.href), `${url}/`);
  // This loads the page again.
  await linked.create("Linked", "Freeform");
  await linked.live();
  assert.doesNotMatch(await linked.page.evaluate(() => JSON.stringify(localStorage)), new RegExp(KEY));
});

test("a backup brings back a campaign that was deleted, and other files are refused", async (t) => {
  const { gm, api } = await open(t, "sol-fracta", { seated: ["gm"] });
  const before = await api.state();
  await gm.page.evaluate(() => {
    const real = URL.createObjectURL;
    URL.createObjectURL = (blob) => real((window.saved = blob));
  });
  await api.run("edit_campaign", { archived: true });
  await gm.control(gm.page, "button", "Unarchive").waitFor();
  await gm.menu("Campaign");
  await gm.press("Download a backup");
  await gm.idle();
  const backup = await gm.page.evaluate(() => window.saved.text());

  async function offer(who, text) {
    const path = `${process.cwd()}/${randomUUID()}.jsonl`;
    writeFileSync(path, text);
    await who.page.getByLabel("Backup file").setInputFiles(path);
    await who.press("Import", who.dialog);
  }
  const heir = await stranger(t);
  await heir.page.goto(open.url);
  await heir.press("Import a campaign");
  for (const [text, refusal] of [
    ["Dear diary", /not a whole Rollbook backup/],
    [backup.replace("The Long Night", "The Long Fight"), /does not pass the checks/],
    [backup, /has that campaign already/],
  ]) {
    await offer(heir, text);
    await heir.dialog.getByText(refusal).waitFor();
  }
  await heir.look("import");

  await gm.press("Delete for good");
  await gm.type(gm.dialog, "Type the campaign's name to confirm", "Another");
  await gm.press("Delete for good", gm.dialog);
  await gm.dialog.getByText("That is not the campaign's name").waitFor();
  await gm.look("delete");
  await gm.type(gm.dialog, "Type the campaign's name to confirm", "The Long Night");
  await gm.submit("Delete for good");
  await gm.part("New campaign").waitFor();
  assert.deepEqual(await seatsOf(gm), []);

  await offer(heir, backup);
  await heir.live();
  assert.deepEqual((await stateOf(heir)).characters, before.characters);
});
