import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { stage } from "./campaign.mjs";
import { STRANGERS, caughtUp, fight, inSight, send } from "./play-steps.mjs";

const open = await stage(test);
const { default: french } = await import(pathToFileURL(`${process.env.ROOT}/app/page/fr/index.mjs`));
const labelsIn = async (gameId, language) =>
  (await (await fetch(`${open.url}/v1/games/${gameId}`, { headers: { "Accept-Language": language } })).json()).labels;

for (const [gameId, hero, foe, sent] of [["sol-fracta", "Ilse Varga", "Wreck raider", "declare"], ["surge-d20", "Kira Vale", "Vault ogre", "attack"]]) {
  test(`${gameId}: a fight in French shows no English`, async (t) => {
    const table = await open(t, gameId, { rules: STRANGERS, locale: "fr-FR" });
    const { gm, ana } = table;
    const [en, fr] = await Promise.all(["en", "fr"].map((language) => labelsIn(gameId, language)));
    const { name: title, members } = await table.api.state();
    const allowed = new Set([...Object.values(french), ...Object.values(fr), title, ...members.map(({ name }) => name)]);
    const english = new Set([...Object.keys(french), ...Object.values(en)].filter((text) => !allowed.has(text)));
    const look = async (who, name) => assert.deepEqual((await who.look(`fr-${gameId}-${name}`)).filter((text) => english.has(text)), []);

    await fight(table, hero, foe);
    await caughtUp(ana);
    const act = ana.part(french.Act);
    await ana.choose(act, foe);
    await act.getByRole("list", { name: french.Odds }).getByText(/\d\s%/).first().waitFor();
    await inSight(act.locator(".submit > button").first());
    await look(ana, "turn");
    await send(ana, act);
    assert.ok(ana.submitted.has(sent));
    await caughtUp(gm);
    await look(gm, "fight");
    assert.equal(await ana.page.locator("html").getAttribute("lang"), "fr");
    assert.doesNotMatch((await gm.page.locator(".entry > p").allTextContents()).join(), / (the|attacks|declares|joins) /);
  });
}
