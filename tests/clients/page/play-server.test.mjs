// Tables that need a server of their own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { newCampaign } from "./campaign.mjs";
import { roll } from "./play-steps.mjs";
import { newDatabase, serve } from "./stage.mjs";
import { DESKTOP, launch, visitor } from "./visitor.mjs";

const browser = await launch(test);
const settings = { ROLLBOOK_EXTRA_GAMES: "tests.sdk.heist", PYTHONPATH: process.env.ROOT };

test("a game that the page has never heard of is played, through a restart of the server", async (t) => {
  const database = newDatabase();
  const { url, port, stop } = await serve(t, database, 0, settings);
  const { api } = await newCampaign(url, "heist");
  const gm = { ...(await visitor(browser, url, DESKTOP)), api };
  await gm.page.goto(api.link);
  await gm.live();
  await roll(gm, /loot|grab/i);

  await stop();
  await gm.status("Reconnecting");
  await serve(t, database, port, settings);
  await gm.live();
  for (const loot of ["Maps", "Wine"]) await gm.tick(gm.part("Decisions"), loot);
  await gm.press("Choose 2");
  await gm.logged("Vik takes maps, wine.");
  assert.deepEqual((await api.state()).decisions, []);
});
