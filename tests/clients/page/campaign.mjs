// Where a test of the page starts: a server, a browser, and a campaign that is set up through the API.
//
//   const open = await stage(test);                    // once a file
//   test("a hit is shown", async (t) => {
//     const { gm, ana, api, id } = await open(t, "surge-d20", { rules: { strict_turns: true } });
//     await api.run("damage", { character: id("Kira Vale"), amount: 3 });
//     await ana.press("Roll");                         // see visitor.mjs
//     await ana.look("hit");                           // see inspect.mjs
//   });
//
// To run sheet.test.mjs alone: `.ci/checks/page sheet`. That script lists the variables, such as BROWSER and ONLY.
import assert from "node:assert/strict";
import { newDatabase, serve } from "./stage.mjs";
import { DESKTOP, PHONE, launch, visitor } from "./visitor.mjs";

/** On the PostgreSQL that the check has started, if it has. Tests make campaigns faster than a stranger may. */
export const start = (t, settings) =>
  serve(t, process.env.POSTGRES_URL ?? newDatabase(), 0, { ROLLBOOK_RATE_LIMIT: "0", ...settings });

async function send(url, token, method, body, language = "en") {
  const headers = { "Content-Type": "application/json", "Accept-Language": language, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${url}: ${text}`);
  return text && JSON.parse(text);
}

/** One member's view of the API. `run` takes a command's name, and `ids` such as `{encounter}` fill its path. */
export function apiOf(url, game, campaign, token) {
  const get = (path, language) => send(`${url}/v1/campaigns/${campaign}/${path}`, token, "GET", undefined, language);
  function run(name, body, ids = {}) {
    const { method, path, request_schema } = game.commands.find((command) => command.name === name);
    const filled = path.replace(/\{(\w+)_id\}/g, (_, of) => ({ campaign, ...ids })[of]);
    return send(url + filled, token, method, body ?? (request_schema && method !== "DELETE" ? {} : undefined));
  }
  const state = () => get("snapshot");
  const character = async (name) => (await state()).characters.find((found) => found.name === name);
  return { get, run, state, character, link: `${url}/#${new URLSearchParams({ campaign, token })}` };
}

/** A campaign with the game's sample characters. `api` is the GM's, and `id("Kira Vale")` a sample's id. */
export async function newCampaign(url, gameId, { rules, samples = true } = {}) {
  const game = await send(`${url}/v1/games/${gameId}`, null, "GET");
  const made = await send(`${url}/v1/campaigns`, null, "POST", { name: "The Long Night", game: gameId });
  const api = apiOf(url, game, made.id, made.token);
  for (const sheet of samples ? game.samples : []) await api.run("create_character", sheet);
  if (rules) await api.run("edit_house_rules", rules);
  const { characters } = await api.state();
  const id = (name) => characters.find((character) => character.name === name)?.id ?? assert.fail(`No ${name}`);

  /** Adds a member, by default a player who may throw dice by hand, and gives their API. */
  async function admit(name, { plays = [], role = "player", ...rights } = {}) {
    const body = { name, role, physical_dice: role === "player", characters: plays.map(id), ...rights };
    const member = await api.run("add_member", body);
    return { ...apiOf(url, game, made.id, member.token), member: member.id };
  }
  return { url, game, api, id, admit };
}

/**
 * Gives `open(t, game, options)`, which seats `gm` at a desktop, and `ana` at a phone with the first sample character.
 * Each is a visitor with an `api` of their own. `options` are those of `newCampaign`, a `locale`, and `seated`, which
 * names who needs a page. `seat(api, viewport, {locale})` opens another. `open.url` and `open.browser` are for a
 * visitor without a seat.
 */
export async function stage(t, settings) {
  const [{ url }, browser] = await Promise.all([start(t, settings), launch(t)]);

  async function open(t, gameId, { seated = ["gm", "ana"], locale, ...options } = {}) {
    const campaign = await newCampaign(url, gameId, options);
    const plays = options.samples === false ? [] : [campaign.game.samples[0].name];
    const [api, anaApi] = [campaign.api, await campaign.admit("Ana", { plays })];

    async function seat(api, viewport, settings) {
      const who = await visitor(browser, url, viewport, { locale, ...settings });
      t.after(async () => {
        const { FAILURES } = process.env;
        if (FAILURES && !t.passed) await who.page.screenshot({ path: `${FAILURES}/${t.name.replace(/\W+/g, "-")}-${viewport.width}.png` });
        await who.leave();
      });
      await who.page.goto(api.link);
      await who.live();
      return { ...who, api };
    }

    const maybe = (name, api, viewport) => (seated.includes(name) ? seat(api, viewport) : { api });
    const [gm, ana] = await Promise.all([maybe("gm", api, DESKTOP), maybe("ana", anaApi, PHONE)]);
    return { ...campaign, gm, ana, seat };
  }
  return Object.assign(open, { url, browser });
}
