// The server's addresses, and the routes that need no seat.
import { Seat, request } from "../rollbook.mjs";
import { language } from "../ui/language.mjs";

// Relative to this file, so that the page works below a proxy's path prefix.
export const ROOT = new URL("../..", import.meta.url).href;
export const HEADERS = { "Accept-Language": language };

export const seatAt = ({ campaign, token }) => new Seat(ROOT, encodeURIComponent(campaign), token, HEADERS);
export const inviteLink = ({ campaign, token }) => `${ROOT}#${new URLSearchParams({ campaign, token })}`;
export const seatLink = ({ campaign, member }) => `#${new URLSearchParams({ campaign, member })}`;
export const commandNamed = (game, name) => game.commands.find((command) => command.name === name);

/** A command's path below its campaign, with `ids` such as `{encounter}` filled in. */
export const below = (path, ids = {}) =>
  path.replace(/^.*\{campaign_id\}\/?/, "").replace(/\{(\w+)_id\}/g, (_, of) => encodeURIComponent(ids[of]));

export const ask = async (path) => (await request(ROOT + path, { attempts: 3, headers: HEADERS })).data;
