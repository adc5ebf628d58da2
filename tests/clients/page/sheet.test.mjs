// What a sheet shows, and what it offers to whom.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { GAMES, faultAt, fieldsOf, offers, openSheet, sheetOf, shows } from "./sheet-steps.mjs";
import { PHONE, eventually } from "./visitor.mjs";

const open = await stage(test);

for (const gameId of GAMES) {
  for (const locale of ["en-GB", "fr-FR"]) {
    test(`${gameId}, ${locale}: every sample's sheet reads well`, async (t) => {
      const { gm, ana, api, game, id } = await open(t, gameId, { locale });
      const [own] = game.samples;
      await api.run("start_effect", { name: "Poisoned", target: id(own.name), duration: "until_ended" });
      for (const [role, who, samples] of [["player", ana, [own]], ["gm", gm, game.samples]]) {
        for (const { name } of samples) {
          const sheet = await openSheet(who, name);
          for (const item of (await api.character(name)).items) await shows(sheet, item.name);
          if (name === own.name) await shows(sheet, "Poisoned");
          await (name === own.name ? who.look : who.glance)(`sheet-${gameId}-${role}-${locale}`);
          await who.page.keyboard.press("Escape");
        }
      }
    });
  }

  test(`${gameId}: a player keeps their counters, things and journal`, async (t) => {
    const { ana, api, game, id } = await open(t, gameId, { seated: ["ana"] });
    const [{ name }, friend] = game.samples;
    await api.run("put_counter", { label: "Cells", current: 2, max: 9 }, { character: id(name), item: "cells" });
    await api.run("give", { to: id(name), item: "Ration", quantity: 5 });
    const cells = async () => (await sheetOf(api, name)).counters.at(-1).current;
    const rations = async (whose) => (await sheetOf(api, whose)).inventory.find((item) => item.name === "Ration").quantity;
    const sheet = await openSheet(ana, name);

    await ana.press("Raise Cells by 1", sheet);
    await eventually(cells, 3);
    await ana.press("Lower Cells by 1", sheet);
    await eventually(cells, 2);
    for (const [button, amount, expected] of [["Add", 4, 6], ["Take away", 1, 5], ["Set to this", 8, 8]]) {
      await ana.press("Adjust Cells", sheet);
      await ana.count(ana.dialog, "Amount", amount);
      await ana.submit(button);
      await sheet.locator(`[aria-label=Cells][aria-valuenow="${expected}"]`).waitFor();
    }
    await ana.press("Adjust Cells", sheet);
    await ana.count(ana.dialog, "Amount", 20);
    assert.match(await faultAt(ana, "Take away", "by"), /8/);
    await ana.look(`adjust-${gameId}`);
    await ana.count(ana.dialog, "Amount", 8);
    await ana.submit("Take away");

    await ana.press("Use Ration", sheet);
    await ana.submit("Use up");
    await ana.press("Give Ration", sheet);
    assert.equal(await faultAt(ana, "Give", "to"), "Choose one.");
    await ana.pick(ana.dialog, "To whom", friend.name);
    await ana.count(ana.dialog, "How many", 3);
    await ana.look(`give-${gameId}`);
    await ana.submit("Give");
    assert.deepEqual([await rations(name), await rations(friend.name)], [1, 3]);

    await ana.press("Edit Journal", sheet);
    await ana.type(ana.dialog, "Journal", "We found the hatch.");
    await ana.submit("Save");
    await shows(sheet, "We found the hatch.");
  });

  test(`${gameId}: the GM hands over, hides, annotates and removes`, async (t) => {
    const { gm, ana, api, game } = await open(t, gameId, { seated: ["gm"] });
    const { name } = game.samples.find(({ kind }) => kind === "npc");
    const sheet = await openSheet(gm, name);
    await gm.press("Hide from the players", sheet);
    await eventually(() => ana.api.character(name), undefined);
    await gm.press("Show to the players", sheet);
    await shows(sheet, "Players see only the name");
    await gm.press("Edit GM's notes", sheet);
    await gm.type(gm.dialog, "GM's notes", "Fears fire.");
    await gm.submit("Save");
    await shows(sheet, "Fears fire.");

    await gm.press("Hand to a player", sheet);
    await gm.pick(gm.dialog, "Played by", "Ana");
    await gm.submit("Save");
    await shows(sheet, "Played by Ana");
    assert.equal(await gm.control(sheet, "button", "Hide from the players").count(), 0);
    await gm.press("Edit sheet", sheet);
    await gm.look(`edit-${gameId}`);
    await gm.pick(gm.dialog, "Kind", "Player character");
    await gm.submit("Save");
    assert.equal((await api.character(name)).kind, "pc");

    await gm.press("Remove character", sheet);
    assert.ok(await api.character(name));
    await gm.submit("Remove");
    await sheet.waitFor({ state: "detached" });
    assert.equal(await api.character(name), undefined);
  });
}

test("an open sheet follows the table, and keeps the focus", async (t) => {
  const { ana, api, id } = await open(t, "surge-d20", { seated: ["ana"] });
  const character = id("Kira Vale");
  const sheet = await openSheet(ana, "Kira Vale");
  const raise = ana.control(sheet, "button", "Raise Credits by 1");
  await ana.front();
  await ana.tabTo(raise);
  await ana.page.keyboard.press("Enter");
  await shows(ana.part("Counters"), "21");
  await api.run("adjust", { character, resource: "vitality", by: -7 });
  await api.run("edit_character", { name: "Kira Stone" }, { character });
  await sheet.locator('[aria-label=Vitality][aria-valuenow="13"]').waitFor();
  await ana.control(sheet, "heading", "Kira Stone").waitFor();
  assert.ok(await raise.evaluate((node) => node === document.activeElement));
  await api.run("remove_character", undefined, { character });
  await shows(ana.page, "Kira Stone is no longer at the table.");
});

test("a sheet is edited by keyboard alone", async (t) => {
  const { gm, api } = await open(t, "surge-d20", { seated: ["gm"] });
  const { keyboard } = gm.page;
  await gm.front();
  const opener = gm.control(gm.page, "button", "Brannock's sheet");
  await gm.tabTo(opener);
  await keyboard.press("Enter");
  await gm.tabTo(gm.control(gm.dialog, "button", "Add to Inventory"));
  await keyboard.press("Enter");
  await keyboard.type("Lamp");
  await keyboard.press("Enter");
  await gm.control(gm.page, "button", "Give Lamp").waitFor();
  await eventually(() => gm.page.evaluate(() => document.activeElement.ariaLabel), "Add to Inventory");
  assert.equal((await sheetOf(api, "Brannock")).inventory.at(-1).name, "Lamp");
  await keyboard.press("Escape");
  assert.ok(await opener.evaluate((node) => node === document.activeElement));
});

test("a double click moves a counter once", async (t) => {
  const { ana, api } = await open(t, "surge-d20", { seated: ["ana"] });
  const raise = ana.control(await openSheet(ana, "Kira Vale"), "button", "Raise Credits by 1");
  for (const [n, gap] of [100, 250, 400].entries()) {
    await ana.doubleClick(raise, gap);
    await ana.settled();
    assert.equal((await sheetOf(api, "Kira Vale")).counters[0].current, 21 + n);
  }
});

test("a player is offered only what they may do", async (t) => {
  const { ana, api, id, admit, seat } = await open(t, "surge-d20", { seated: ["ana"], rules: { approve_characters: true } });
  await api.run("edit_character", { visibility: "public" }, { character: id("Vault ogre") });
  for (const name of ["Brannock", "Vault ogre"]) {
    await offers(await openSheet(ana, name), ["Save as a file"]);
    await ana.submit("Close");
  }

  const sheet = await openSheet(ana, "Kira Vale");
  const things = ["Crossbow", "Knife", "Rope", "Lockpick"];
  await offers(sheet, [
    "Edit sheet", "Edit Journal", "Save as a file", "Edit Credits", "Adjust Credits", "Raise Credits by 1", "Lower Credits by 1",
    "Use Rope", "Use Lockpick", ...things.flatMap((name) => [`Give ${name}`, `Edit ${name}`]),
  ]);
  await ana.press("Edit Knife", sheet);
  assert.deepEqual(await fieldsOf(ana.dialog), ["name"]);
  await offers(ana.dialog, ["Save"]);
  await ana.type(ana.dialog, "Name", "Old knife");
  await ana.submit("Save");
  await ana.press("Edit sheet", sheet);
  assert.deepEqual(await fieldsOf(ana.dialog), ["name", "soak"]);
  await ana.submit("Close");

  await api.run("edit_house_rules", { approve_characters: false });
  await ana.control(sheet, "button", "Remove character").waitFor();
  await ana.press("Edit sheet", sheet);
  await ana.type(ana.dialog, "Flaw", "Greedy");
  await ana.submit("Save");

  const spectator = await seat(await admit("Sam", { role: "spectator" }), PHONE);
  await offers(await openSheet(spectator, "Kira Vale"), ["Save as a file"]);
});

test("a trusted player changes numbers, and not what the rules keep", async (t) => {
  const { api, admit, seat } = await open(t, "sol-fracta", { seated: [] });
  const tom = await seat(await admit("Tom", { plays: ["Teo Marsh"], trusted: true }), PHONE);
  const sheet = await openSheet(tom, "Teo Marsh");
  await tom.press("Edit sheet", sheet);
  assert.deepEqual((await fieldsOf(tom.dialog)).filter((name) => ["wounds", "owner", "kind"].includes(name)), []);
  await tom.count(tom.dialog, "Social", 5);
  await tom.submit("Save");
  await tom.press("Add to Inventory", sheet);
  await tom.type(tom.dialog, "Name", "Lamp");
  await tom.submit("Add");
  const { essences, inventory } = await sheetOf(api, "Teo Marsh");
  assert.deepEqual([essences.social, inventory.at(-1).name], [5, "Lamp"]);
});
