import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { DESKTOP, LAN_HOST, PHONE, eventually, visitor } from "./visitor.mjs";

const open = await stage(test);
const LOCKED_OUT = "That seat no longer works";

async function stranger(t, viewport = PHONE, url = open.url) {
  const who = await visitor(open.browser, url, viewport);
  t.after(who.leave);
  return who;
}

const linkIn = (who, label = "Invitation link") => who.dialog.getByLabel(label, { exact: true }).inputValue();

async function addDevice(t, link) {
  const phone = await stranger(t);
  await phone.page.goto(link);
  await phone.press("Use this device");
  await phone.live();
  return phone;
}

test("an invite is a code, a link and a QR code, made once, and hands over a character", async (t) => {
  const { gm, api, game } = await open(t, "surge-d20", { seated: ["gm"] });
  const { name: plays } = game.samples[1];
  await gm.press("Invite");
  await gm.dialog.getByText("No phone can open this address").waitFor();
  await gm.pick(gm.dialog, "Plays", plays);
  await gm.tick(gm.dialog, "May throw dice by hand");
  await gm.look("invite");
  await gm.doubleClick(gm.control(gm.dialog, "button", "Make an invite"), 300);
  const link = await linkIn(gm);
  assert.equal(link, `${open.url}/#code=${await gm.dialog.locator(".code").textContent()}`);
  assert.equal((await api.get("invites")).items.length, 1);

  const qr = await gm.control(gm.dialog, "img", "QR code of the link").evaluate((svg) => {
    const { x, y, width } = svg.lastChild.getBBox();
    return { margins: [x, y, svg.viewBox.baseVal.width - x - width], fills: [...svg.children].map((part) => getComputedStyle(part).fill) };
  });
  assert.deepEqual(qr, { margins: [4, 4, 4], fills: ["rgb(255, 255, 255)", "rgb(0, 0, 0)"] });
  await gm.look("invite-code");

  await (await stranger(t)).join(link, "Ben");
  await gm.dialog.getByText("The code has been used").waitFor();
  const ben = (await api.state()).members.find(({ name }) => name === "Ben");
  assert.deepEqual([ben.role, ben.physical_dice, (await api.character(plays)).owner], ["player", true, ben.id]);
});

test("on a home network, an invite has that address and no warning", async (t) => {
  const { api } = await open(t, "freeform", { seated: [] });
  const url = open.url.replace("127.0.0.1", LAN_HOST);
  const gm = await stranger(t, { width: 360, height: 740 }, url);
  await gm.page.goto(api.link.replace(open.url, url));
  await gm.live();
  await gm.glance("narrow-header");
  await gm.press("Invite");
  await gm.press("Make an invite");
  assert.ok((await linkIn(gm)).startsWith(`${url}/#code=`));
  assert.equal(await gm.page.getByText("No phone can open").count(), 0);
  await gm.press("Copy link");
  await gm.dialog.getByText(/Copied|Copy it by hand/).waitFor();
  await gm.look("phone-invite-code");
});

test("an open invite holds its character, and can be cancelled", async (t) => {
  const { gm, api } = await open(t, "freeform", { seated: ["gm"] });
  const link = await gm.invite("Player");
  await gm.press("Invite");
  await gm.dialog.getByText("Player, playing Tobin").waitFor();
  assert.deepEqual(await gm.control(gm.dialog, "combobox", "Plays").locator("option").allTextContents(), ["Sister Wren", "Nobody yet"]);
  await gm.look("open-invites");
  await gm.press("Cancel: Player, playing Tobin");
  await gm.submit("Cancel the invite");
  await gm.pick(gm.dialog, "Role", "Spectator");
  await gm.count(gm.dialog, "How many people", 3);
  await gm.press("Make an invite");
  await gm.dialog.getByText("It seats 3 people").waitFor();
  assert.deepEqual((await api.get("invites")).items.map(({ role, uses_left }) => [role, uses_left]), [["spectator", 3]]);

  const late = await stranger(t);
  await late.page.goto(link);
  await late.type(late.page, "Your name", "Ben");
  await late.press("Join");
  await late.page.getByText("That code is wrong, used up or too old").waitFor();
});

test("the GM edits a member, hands them a character and removes them", async (t) => {
  const { gm, ana, api } = await open(t, "freeform");
  await ana.menu("Members");
  assert.deepEqual(await ana.dialog.getByRole("button").allTextContents(), ["Close"]);
  await ana.look("phone-members");

  await gm.menu("Members");
  await gm.look("members");
  await gm.press("Edit: Ana");
  await gm.type(gm.dialog, "Name", "Anna");
  await gm.tick(gm.dialog, "Trusted");
  await gm.look("member-edit");
  await gm.submit("Save");
  await gm.press("Hand over: Anna");
  await gm.pick(gm.dialog, "Character", "Tobin");
  await gm.submit("Hand over");
  await ana.dialog.getByText("Plays Mira and Tobin · May throw dice by hand · Trusted").waitFor();

  await gm.press("Edit: Anna");
  await gm.pick(gm.dialog, "Role", "GM");
  await gm.press("Save");
  await gm.dialog.getByText("A GM sees every secret").waitFor();
  assert.equal((await api.get(`members/${ana.api.member}`)).role, "player");
  await gm.submit("Change the role");
  await ana.control(ana.page, "button", "Invite").waitFor();

  await gm.press("Access: Anna");
  await gm.look("member-access");
  await gm.press("Remove from the table");
  await gm.submit("Remove from the table");
  await ana.page.getByText(LOCKED_OUT).waitFor();
  await ana.look("phone-locked-out");
});

test("the old link works until the new one is opened, as the page says", async (t) => {
  const { gm, ana } = await open(t, "freeform", { samples: false });
  await gm.menu("Members");
  await gm.press("Access: Ana");
  await gm.press("New link");
  await gm.dialog.getByText("keep working until the new link is first opened").waitFor();
  await gm.submit("Make a new link");
  const link = await linkIn(gm, "Personal link");
  assert.ok(await gm.dialog.getByLabel("Personal link").isHidden());
  await gm.look("new-link");
  await gm.press("Copy link");
  await gm.dialog.getByText(/Copied|Copy it by hand/).waitFor();
  await ana.api.state();
  const again = await stranger(t);
  await again.page.goto(link);
  await again.live();
  await ana.page.getByText(LOCKED_OUT).waitFor();
});

test("a player adds a phone, and the GM or the phone itself signs it out", async (t) => {
  const { gm, ana, api } = await open(t, "freeform", { samples: false });
  await ana.menu("My devices");
  await ana.press("Add my phone or another device");
  const phone = await addDevice(t, await linkIn(ana));
  assert.equal((await api.state()).members.length, 2);
  await ana.submit("Close");
  await ana.control(ana.dialog, "button", /^Sign out: /).waitFor();
  await ana.look("phone-devices");

  await gm.menu("Members");
  await gm.press("Access: Ana");
  await gm.press(/^Sign out: /);
  await gm.submit("Sign out");
  await phone.page.getByText(LOCKED_OUT).waitFor();
  await ana.api.state();

  await gm.press("Add a device");
  const tablet = await addDevice(t, await linkIn(gm));
  await tablet.menu("My devices");
  await tablet.press(/^Sign out: /);
  await tablet.dialog.getByText("This is the device that you are using").waitFor();
  await tablet.submit("Sign out");
  await tablet.part("Join a table").waitFor();
  assert.equal(await tablet.part("Your tables").count(), 0);
  await eventually(async () => (await api.get(`members/${ana.api.member}/tokens`)).items, []);
});

test("the GM is reminded to save a recovery link, which works until they sign out elsewhere", async (t) => {
  const { gm } = await open(t, "freeform", { seated: ["gm"], samples: false });
  await gm.press("Invite");
  await gm.dialog.getByText("Do not lose your seat").waitFor();
  await gm.press("Save a recovery link");
  const link = await linkIn(gm, "Recovery link");
  await gm.look("recovery");
  await gm.press("Save as a file");
  await gm.submit("Close");
  assert.equal(await gm.page.getByText("Do not lose your seat").count(), 0);
  await gm.submit("Close");

  const elsewhere = await stranger(t, DESKTOP);
  await elsewhere.page.goto(link);
  await elsewhere.control(elsewhere.page, "button", "Invite").waitFor();
  await gm.menu("My devices");
  await gm.press("Sign out everywhere else");
  await gm.submit("Sign out the others");
  await elsewhere.page.getByText(LOCKED_OUT).waitFor();
  await gm.live();
  await gm.press("Invite");
  await gm.dialog.getByText("Do not lose your seat").waitFor();
});

test("a recovery link from another address seats its holder when pasted as a code", async (t) => {
  const { api } = await open(t, "freeform", { seated: [], samples: false });
  const url = open.url.replace("127.0.0.1", LAN_HOST);
  const gm = await stranger(t, DESKTOP, url);
  await gm.page.goto(url);
  await gm.type(gm.page, "Invite code", api.link);
  await gm.type(gm.page, "Your name", "GM");
  await gm.press("Join");
  await gm.control(gm.page, "button", "Invite").waitFor();
  assert.doesNotMatch(gm.page.url(), /token/);
});
