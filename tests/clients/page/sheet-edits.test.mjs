// An edit of a sheet loses nothing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { GAMES, faultAt, fieldsOf, openSheet, sheetOf, shows } from "./sheet-steps.mjs";
import { replaceText } from "./visitor.mjs";

const open = await stage(test);
const asGm = (t, game) => open(t, game, { seated: ["gm"] });

for (const gameId of GAMES) {
  test(`${gameId}: each list takes an item, changes it and loses only that`, async (t) => {
    const { gm, api, game } = await asGm(t, gameId);
    const { name } = game.samples[0];
    const before = await sheetOf(api, name);
    const sheet = await openSheet(gm, name);
    const puts = game.commands.filter(({ method, path }) => method === "PUT" && path.endsWith("{item_id}"));
    for (const list of puts.map(({ path }) => path.split("/").at(-2))) {
      await gm.press(`Add to ${game.labels[`field.${list}`]}`, sheet);
      await gm.type(gm.dialog, "Name", "Novelty");
      for (const input of await gm.dialog.locator("[type=number][required]:enabled").all()) await input.fill("4");
      await gm.look(`add-${gameId}-${list}`);
      await gm.submit("Add");
      await gm.press("Edit Novelty", sheet);
      await gm.type(gm.dialog, "Name", "Oddity");
      await gm.submit("Save");
      const after = (await sheetOf(api, name))[list];
      assert.deepEqual([after.slice(0, -1), after.at(-1).name ?? after.at(-1).label], [before[list] ?? [], "Oddity"]);
      await gm.press("Edit Oddity", sheet);
      await gm.press("Remove from the sheet", gm.dialog);
      await gm.submit("Remove");
      assert.deepEqual((await sheetOf(api, name))[list] ?? [], before[list] ?? []);
    }
  });

  test(`${gameId}: an override sets only what was changed`, async (t) => {
    const { gm, api, game } = await asGm(t, gameId);
    const { name } = game.samples[0];
    const before = await sheetOf(api, name);
    await gm.press("Override", await openSheet(gm, name));
    assert.deepEqual((await fieldsOf(gm.dialog)).filter((field) => Array.isArray(before[field])), []);
    const cell = gm.dialog.locator(".score-inputs > .field").first();
    const [map, key] = await cell.evaluate((node) => [node.closest("fieldset").dataset.field, node.dataset.field]);
    await replaceText(cell.getByRole("spinbutton"), 5);
    assert.equal(await faultAt(gm, "Override", "reason"), "This is needed.");
    await gm.look(`override-${gameId}`);
    await gm.dialog.locator("[data-field=reason] input").fill("A blessing");
    await gm.submit("Override");
    assert.deepEqual(await sheetOf(api, name), { ...before, [map]: { ...before[map], [key]: 5 } });
  });
}

test("forms that were opened before a hit put back no wear, bar or skill", async (t) => {
  const { gm, api, id } = await asGm(t, "sol-fracta");
  const character = id("Ilse Varga");
  const sheet = await openSheet(gm, "Ilse Varga");
  async function hit() {
    const before = await sheetOf(api, "Ilse Varga");
    await api.run("damage", { character, amount: 6 });
    await api.run("edit_character", { skills: { Salvage: before.skills.Salvage + 1 } }, { character });
    const after = await sheetOf(api, "Ilse Varga");
    assert.ok(after.ev < before.ev && after.gear[1].nd < before.gear[1].nd);
    return after;
  }

  await gm.press("Edit sheet", sheet);
  let expected = await hit();
  await gm.count(gm.dialog, "Brawling", 3);
  await gm.submit("Save");
  assert.deepEqual(await sheetOf(api, "Ilse Varga"), { ...expected, skills: { ...expected.skills, Brawling: 3 } });

  await gm.press("Edit Pressure suit", sheet);
  expected = await hit();
  await gm.type(gm.dialog, "Name", "Patched suit");
  await gm.submit("Save");
  expected.gear[1].name = "Patched suit";
  assert.deepEqual(await sheetOf(api, "Ilse Varga"), expected);
});

test("what someone else wrote meanwhile is shown before it is replaced", async (t) => {
  const { gm, ana, api, id } = await asGm(t, "freeform");
  const sheet = await openSheet(gm, "Mira");
  await gm.press("Edit Journal", sheet);
  await gm.type(gm.dialog, "Journal", "The GM's line.");
  await ana.api.run("edit_character", { journal: "Ana's line." }, { character: id("Mira") });
  await shows(sheet, "Ana's line.");
  assert.match(await faultAt(gm, "Save", "journal"), /Ana's line/);
  assert.equal((await api.character("Mira")).journal, "Ana's line.");
  await gm.submit("Save");
  assert.equal((await api.character("Mira")).journal, "The GM's line.");
});

test("a new item with an old one's name does not replace it", async (t) => {
  const { gm, api } = await asGm(t, "surge-d20");
  await gm.press("Add to Weapons", await openSheet(gm, "Kira Vale"));
  await gm.type(gm.dialog, "Name", "knife");
  await gm.count(gm.dialog, "Damage", 9);
  await gm.submit("Add");
  assert.deepEqual((await sheetOf(api, "Kira Vale")).weapons.map(({ damage }) => damage), [5, 3, 9]);
});

test("a Power gains an effect and loses it", async (t) => {
  const { gm, api } = await asGm(t, "surge-d20");
  const { powers } = await sheetOf(api, "Oriel");
  const sheet = await openSheet(gm, "Oriel");
  await gm.press("Edit Mend", sheet);
  await gm.tick(gm.dialog, "Effect");
  assert.equal(await faultAt(gm, "Save", "name"), "This is needed.");
  await gm.type(gm.dialog.locator("[data-field=effect]"), "Name", "Soothed");
  await gm.submit("Save");
  await shows(sheet, "Soothed");
  await gm.look("power-with-effect");
  await gm.press("Edit Mend", sheet);
  await gm.tick(gm.dialog, "Effect");
  await gm.submit("Save");
  assert.deepEqual((await sheetOf(api, "Oriel")).powers, powers);
});

test("a map gains a number and loses another, and refuses a second of one name", async (t) => {
  const { gm, api } = await asGm(t, "freeform");
  await gm.press("Edit Stats", await openSheet(gm, "Mira"));
  await gm.count(gm.dialog, "wis", "");
  await gm.press("Add to Stats", gm.dialog);
  const name = gm.dialog.getByLabel("Name");
  await name.fill("DEX");
  await gm.count(gm.dialog, "Value", 1.5);
  assert.equal(await faultAt(gm, "Save", "stats"), "DEX is there already.");
  await name.fill("Nerve");
  await gm.submit("Save");
  assert.deepEqual((await sheetOf(api, "Mira")).stats, { str: 1, dex: 3, prof: 2, Nerve: 1.5 });
});

test("the server's refusal stands beside its field", async (t) => {
  const { gm } = await asGm(t, "freeform");
  await gm.press("Edit Hit points", await openSheet(gm, "Mira"));
  await gm.count(gm.dialog, "Now", 30);
  assert.ok(await faultAt(gm, "Save", "current"));
  await gm.look("refused-counter");
});

test("a counter whose key no path can hold is edited too", async (t) => {
  const { gm, api, id } = await asGm(t, "freeform");
  const counters = [{ key: "xp", current: 1 }, { key: "hp/max", current: 2, max: 5 }];
  await api.run("edit_character", { counters }, { character: id("Mira") });
  await gm.press("Edit hp/max", await openSheet(gm, "Mira"));
  await gm.count(gm.dialog, "Maximum", "");
  await gm.submit("Save");
  assert.deepEqual((await sheetOf(api, "Mira")).counters, [counters[0], { key: "hp/max", current: 2 }]);
});

test("the GM adjusts a bar, and an edit leaves a GM's own character theirs", async (t) => {
  const { gm, api, id } = await asGm(t, "surge-d20");
  const { member: owner } = await api.state();
  await api.run("edit_character", { owner }, { character: id("Oriel") });
  const sheet = await openSheet(gm, "Oriel");
  await gm.press("Adjust Vitality", sheet);
  await gm.count(gm.dialog, "Amount", 4);
  await gm.submit("Set to this");
  await gm.press("Edit sheet", sheet);
  await gm.count(gm.dialog, "Defense", 15);
  await gm.submit("Save");
  const oriel = await api.character("Oriel");
  assert.deepEqual([oriel.owner, oriel.sheet.vitality, oriel.sheet.defense], [owner, 4, 15]);
});
