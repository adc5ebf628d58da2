// The table's frame: three columns on a wide screen, and one at a time on a phone.
import { historyBanner, openAudit } from "../manage/audit.mjs";
import { openMembers } from "../manage/members.mjs";
import { button } from "../ui/controls.mjs";
import { fill, h } from "../ui/dom.mjs";
import { actionCard } from "./action.mjs";
import { charactersCard } from "./characters.mjs";
import { decisionsCard } from "./decisions.mjs";
import { encountersCard } from "./encounters.mjs";
import { gmCard } from "./gm.mjs";
import { logCard } from "./log.mjs";

export function tableView(table) {
  const live = h("span.live", { role: "status" }, "Connecting");
  const who = h("span.who");
  const latest = h("div.latest", { role: "status" });
  // First, so that the forms hear of an entry after the log has its rolls.
  const log = logCard(table, latest);
  const watching = h("p.card.note", "You are watching. Rolls appear in the log as they happen, and Verify checks them.");
  // On a phone the result is above the form, and may be out of sight.
  const act = actionCard(table, () => scrollTo(0, 0));
  const panes = {
    Characters: h("div.pane", charactersCard(table)),
    Play: h("div.pane", latest, decisionsCard(table), act, watching, encountersCard(table), gmCard(table)),
    Log: h("div.pane", log),
  };
  const tabs = Object.keys(panes).map((name) => button(name, () => show(name), "quiet"));

  function show(chosen) {
    Object.entries(panes).forEach(([name, pane], n) => {
      pane.classList.toggle("shown", name === chosen);
      tabs[n].ariaPressed = name === chosen;
    });
    scrollTo(0, 0);
  }

  const people = button("Members", () => openMembers(table));
  table.on("live", (isLive) => {
    fill(live, isLive ? "Live" : "Reconnecting");
    live.classList.toggle("on", isLive);
  });
  table.on("state", () => {
    fill(who, h("span.roomy", `${table.game.name} · `), table.me.name);
    watching.hidden = table.me.role !== "spectator";
    const isMine = ({ waits_for }) => waits_for === table.me.id || (waits_for === "gm" && table.isGm);
    tabs[1].classList.toggle("waits", table.state.decisions.some(isMine));
    fill(people, table.isGm ? "Invite" : "Members");
  });
  show("Play");
  return [
    h("header.top",
      h("a", { href: "#", title: "All your tables" }, h("img", { src: "page/icon.svg", alt: "All your tables" })),
      h("div.grow", h("h1", table.state.name), h("small", who, live)),
      people, button("Verify", () => openAudit(table))),
    historyBanner(table),
    h("main.table", Object.values(panes)),
    h("nav.tabs", { "aria-label": "Parts of the table" }, tabs),
  ];
}
