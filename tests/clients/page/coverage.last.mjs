// Runs after all the other tests. It fails for a command that has no place on the page, or that no test has sent from it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./campaign.mjs";
import { allWrites, timesSent } from "./writes.mjs";

// The page reaches each of these by the command named beside it.
const SECOND_ROUTES = { add_effect: "start_effect", end_effect: "remove_effect", stabilize_in_encounter: "stabilize" };
// People and devices come by an invite, and the server runs these when one is taken up.
const BY_INVITE = ["add_member", "add_token"];
const JOIN = { method: "POST", path: "/v1/join" };

const { url } = await start(test);
const get = async (path) => (await fetch(`${url}/v1/${path}`)).json();
const games = await Promise.all((await get("games")).items.map(({ id }) => get(`games/${id}`)));

for (const { name, commands } of games) {
  test(`each command of ${name} has been sent from the page`, () => {
    const writes = allWrites();
    const routeOf = (wanted) => (BY_INVITE.includes(wanted) ? JOIN : commands.find((command) => command.name === wanted));
    const isSent = (wanted) => timesSent(writes, routeOf(wanted)) > 0;
    assert.deepEqual(commands.map((command) => SECOND_ROUTES[command.name] ?? command.name).filter((wanted) => !isSent(wanted)), []);
  });
}
