// New characters: made, approved, multiplied and imported.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { GAMES, faultAt, fieldsOf, openAdding, openSheet, sheetOf, shows } from "./sheet-steps.mjs";
import { replaceText } from "./visitor.mjs";

const open = await stage(test);
const asFile = (name, held) => ({ name, mimeType: "application/json", buffer: Buffer.from(JSON.stringify(held)) });
const names = async (api) => (await api.state()).characters.map(({ name }) => name);

for (const gameId of GAMES) {
  test(`${gameId}: a player's draft is sent back, changed and approved`, async (t) => {
    const { gm, ana, api, game } = await open(t, gameId, { samples: false, rules: { approve_characters: true } });
    await openAdding(ana);
    assert.equal(await ana.dialog.locator("button.start").count(), 1 + game.samples.filter(({ kind }) => kind === "pc").length);
    await ana.look(`starts-${gameId}`);
    await ana.press("A blank sheet", ana.dialog);
    const { gm_fields } = game.commands.find(({ name }) => name === "create_character");
    assert.deepEqual((await fieldsOf(ana.dialog)).filter((name) => gm_fields.includes(name)), []);
    assert.equal(await faultAt(ana, "Send to the GM", "name"), "This is needed.");
    await ana.type(ana.dialog, "Name", "Wren");
    await ana.press("Add to Counters", ana.dialog);
    await ana.type(ana.dialog.locator("[data-field=counters]"), "Name", "Luck");
    for (const input of await ana.dialog.locator("[type=number][required]").all()) await input.fill("10");
    await ana.look(`blank-${gameId}`);
    await ana.submit("Send to the GM");

    const [hers, his] = [await openSheet(ana, "Wren"), await openSheet(gm, "Wren")];
    await shows(hers, "Wren waits for the GM's approval.");
    assert.equal(await hers.getByRole("button", { name: /^(Approve|Raise)/ }).count(), 0);
    await gm.look(`draft-${gameId}`);
    await gm.click(his.locator(".draft button.plain"));
    await gm.dialog.getByRole("textbox").fill("Too lucky");
    await gm.submit(/back/);
    await shows(hers, /Too lucky/);
    await ana.press("Edit Luck", hers);
    await ana.count(ana.dialog, "Now", 2);
    await ana.submit("Save");
    await gm.press(/^Approve/, his);
    await ana.control(hers, "button", "Raise Luck by 1").waitFor();
    assert.equal((await api.character("Wren")).unapproved, undefined);
  });

  test(`${gameId}: each sample comes through the form as it is`, async (t) => {
    const { gm, api, game } = await open(t, gameId, { seated: ["gm"] });
    for (const { name } of game.samples) {
      await openAdding(gm);
      await gm.press(name, gm.dialog);
      await gm.type(gm.dialog, "Name", `${name} II`);
      await gm.glance(`sample-${gameId}`);
      await gm.submit("Create");
      const [original, copy] = [await api.character(name), await api.character(`${name} II`)];
      assert.deepEqual([copy.kind, copy.visibility, copy.notes, copy.sheet], [original.kind, original.visibility, original.notes, original.sheet]);
    }
  });

  test(`${gameId}: a group starts as NPCs, and can join a fight`, async (t) => {
    const { gm, api, id, game } = await open(t, gameId, { seated: ["gm"] });
    const { request_schema: { required } } = game.commands.find(({ name }) => name === "create_encounter");
    const participants = required.includes("participants") ? [{ character: id(game.samples[0].name) }] : undefined;
    const fight = await api.run("create_encounter", { name: "Ambush", participants });
    await openAdding(gm);
    await gm.press("Several NPCs at once", gm.dialog);
    await gm.press("A blank sheet", gm.dialog);
    await gm.type(gm.dialog, "Name", "Rat");
    for (const input of await gm.dialog.locator("[type=number][required]").all()) await replaceText(input, 3);
    await gm.pick(gm.dialog, "Joins the encounter", "Ambush");
    await gm.look(`group-${gameId}`);
    await gm.submit("Create");
    const rats = (await api.state()).characters.slice(-3).map(({ name, kind, encounter }) => [name, kind, encounter]);
    assert.deepEqual(rats, [1, 2, 3].map((n) => [`Rat ${n}`, "npc", fight.id]));
    assert.equal(await gm.dialog.count(), 0);
  });

  test(`${gameId}: a sheet saved at one table is imported at another`, async (t) => {
    const { ana, api, game } = await open(t, gameId, { seated: ["ana"] });
    const [{ name }, other] = game.samples;
    const sheet = await openSheet(ana, name);
    // Read from its link, since the driver of Firefox is told of no download.
    await ana.page.evaluate(() => {
      const make = URL.createObjectURL;
      window.saved = new Promise((resolve) => (URL.createObjectURL = (blob) => (resolve(blob.text()), make(blob))));
    });
    await ana.press("Save as a file", sheet);
    const saved = JSON.parse(await ana.page.evaluate(() => window.saved));

    const { gm } = await open(t, gameId, { seated: ["gm"], samples: false });
    await openAdding(gm);
    await gm.press("Import sheets", gm.dialog);
    const choose = (...files) => gm.dialog.getByLabel("Files").setInputFiles(files);
    await choose(asFile("list.json", [1, 2]));
    assert.equal(await faultAt(gm, "Import", "files"), "list.json holds no character sheet.");
    await choose(asFile("mine.json", saved), asFile("list.json", [{ ...other, kind: "ghost" }]));
    await shows(gm.dialog, other.name);
    assert.match(await faultAt(gm, "Import", "1"), /^Kind: /);
    await gm.look(`import-${gameId}`);
    await choose(asFile("mine.json", saved), asFile("list.json", { characters: [other] }));
    await gm.submit("Import");
    assert.deepEqual(await names(gm.api), [name, other.name]);
    assert.deepEqual(await sheetOf(gm.api, name), await sheetOf(api, name));
  });
}

test("a sheet's file is read with its accents, or refused with the cause", async (t) => {
  const { gm, game } = await open(t, "surge-d20", { seated: ["gm"], samples: false });
  await openAdding(gm);
  await gm.press("Import sheets", gm.dialog);
  const text = JSON.stringify({ ...game.samples[0], name: "Éloïse" }, null, 2).replaceAll("\n", "\r\n");
  const choose = (...from) => gm.dialog.getByLabel("Files").setInputFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from(...from) });
  for (const saved of [[text, "latin1"], [`\ufeff${text}`, "utf16le"]]) {
    await choose(...saved);
    assert.equal(await faultAt(gm, "Import", "files"), "a.json is not UTF-8. Save it again with that encoding.");
  }
  await choose(text.replace(/\r\n}$/, ",}"));
  assert.match(await faultAt(gm, "Import", "files"), /^a\.json is not valid JSON: ./);
  await choose(`\ufeff${text}`);
  await gm.submit("Import");
  assert.deepEqual(await names(gm.api), ["Éloïse"]);
});

test("Escape asks before it discards a half-filled sheet", async (t) => {
  const { ana, api } = await open(t, "surge-d20", { seated: ["ana"], samples: false });
  await openAdding(ana);
  await ana.press("Oriel", ana.dialog);
  await ana.type(ana.dialog, "Name", "Half done");
  for (let presses = 0; presses < 5; presses++) await ana.page.keyboard.press("Escape");
  await ana.submit("Keep editing");
  assert.equal(await ana.control(ana.dialog, "textbox", "Name").first().inputValue(), "Half done");
  await ana.page.keyboard.press("Escape");
  await ana.submit("Discard");
  await ana.control(ana.dialog, "heading", "Add a character").waitFor();
  assert.deepEqual(await names(api), []);
});

test("a fault deep in a new sheet stands beside its field, in French too", async (t) => {
  const { ana } = await open(t, "freeform", { seated: ["ana"], samples: false, locale: "fr-FR" });
  await openAdding(ana);
  await ana.press("Mira", ana.dialog);
  await replaceText(ana.dialog.locator("[data-field=current] input"), 99);
  assert.ok(await faultAt(ana, "Créer", "current"));
  await ana.look("new-fault-fr");
});
