// Chooses between the lobby and a table, by the address's fragment.
import { keepAdminKey } from "./manage/admin-key.mjs";
import { lobby } from "./manage/lobby.mjs";
import { tableView } from "./play/table-view.mjs";
import { Refused, Unavailable } from "./rollbook.mjs";
import { keepSeat, seats } from "./table/memory.mjs";
import { ask, seatAt, seatLink } from "./table/server.mjs";
import { Table } from "./table/table.mjs";
import { fill, h } from "./ui/dom.mjs";
import { t } from "./ui/language.mjs";
import { guardPresses } from "./ui/presses.mjs";
import { explain } from "./ui/problems.mjs";

const app = document.querySelector("#app");
let visit;

const keptSeat = ({ campaign, member }) => seats().find((seat) => seat.campaign === campaign && seat.member === member);
const namesIn = ({ name, members, member }) => ({ name, who: members.find(({ id }) => id === member).name });

async function sitDown({ campaign, token }, signal) {
  const { data: state } = await seatAt({ campaign, token }).send("GET", "snapshot");
  const game = await ask(`v1/games/${state.game}`);
  const seat = { campaign, token, member: state.member, game: game.name, ...namesIn(state) };
  keepSeat(seat);
  if (signal.aborted) return;
  history.replaceState(null, "", location.pathname + seatLink(seat));
  const table = new Table(seat, game, state);
  fill(app, tableView(table));
  table.emit("state");
  table.on("state", () => {
    const [kept, now] = [keptSeat(seat), namesIn(table.state)];
    if (kept && (kept.name !== now.name || kept.who !== now.who)) keepSeat({ ...kept, ...now });
  });
  await table.follow(signal);
}

function whyNotSeated(error) {
  if (!(error instanceof Refused || error instanceof Unavailable)) reportError(error);
  return [401, 404].includes(error.problem?.status)
    ? t("That seat no longer works: it was signed out, replaced or removed. Ask the GM for a new invite.")
    : explain(error);
}

async function route() {
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const invite = asked.code && { code: asked.code, addsDevice: new URLSearchParams(location.search).has("device") };
  // At once, so that they are in no bookmark or shared screen.
  if (asked.token || asked.key) history.replaceState(null, "", location.pathname);
  if (asked.key) keepAdminKey(asked.key);
  const seat = asked.campaign && asked.token ? asked : keptSeat(asked);
  let notice = asked.campaign && t("This browser has no seat at that table. Ask its GM for an invite.");
  if (seat) {
    fill(app, h("main", h("p.waiting", { role: "status" }, t("Opening the table…"))));
    notice = await sitDown(seat, signal).catch(whyNotSeated);
  }
  if (signal.aborted) return;
  // Or the seat's own link would lead to where the browser is already, and do nothing.
  if (notice) history.replaceState(null, "", location.pathname);
  document.title = "Rollbook";
  fill(app, lobby(notice, invite));
  scrollTo(0, 0);
}

guardPresses();
addEventListener("beforeunload", (event) => document.querySelector("dialog form[data-typed]") && event.preventDefault());
addEventListener("hashchange", route);
route();
