// Chooses between the lobby and a table, by the address's fragment.
import { lobby } from "./manage/lobby.mjs";
import { tableView } from "./play/table-view.mjs";
import { keepSeat, seats } from "./table/memory.mjs";
import { ask, seatAt, seatLink } from "./table/server.mjs";
import { Table } from "./table/table.mjs";
import { fill, h } from "./ui/dom.mjs";
import { guardPresses } from "./ui/presses.mjs";
import { explain } from "./ui/problems.mjs";

const app = document.querySelector("#app");
let visit;

async function sitDown({ campaign, token }, signal) {
  const { data: state } = await seatAt({ campaign, token }).send("GET", "snapshot");
  const game = await ask(`v1/games/${state.game}`);
  const who = state.members.find(({ id }) => id === state.member).name;
  const seat = { campaign, token, member: state.member, name: state.name, game: game.name, who };
  keepSeat(seat);
  if (signal.aborted) return;
  history.replaceState(null, "", seatLink(seat));
  document.title = `${state.name} · Rollbook`;
  const table = new Table(seat, game, state);
  fill(app, tableView(table));
  table.emit("state");
  await table.follow(signal);
}

async function route() {
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // At once, so that it is in no bookmark or shared screen.
  if (asked.token) history.replaceState(null, "", location.pathname);
  const kept = seats().find(({ campaign, member }) => campaign === asked.campaign && member === asked.member);
  const seat = asked.token ? asked : kept;
  let notice = asked.campaign && "This browser has no seat at that table. Ask its GM for an invitation link.";
  if (seat) {
    fill(app, h("p.waiting", { role: "status" }, "Opening the table…"));
    notice = await sitDown(seat, signal).catch((error) =>
      error.problem?.status === 401
        ? "That seat's link no longer works: it was revoked or replaced. Ask the GM for a new one."
        : explain(error),
    );
  }
  if (signal.aborted) return;
  document.title = "Rollbook";
  fill(app, lobby(notice));
}

guardPresses();
addEventListener("hashchange", route);
route();
