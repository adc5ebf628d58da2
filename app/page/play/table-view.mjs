// The table's frame: three columns on a wide screen, and one at a time on a phone.
import { banners, headerTools } from "../manage/menu.mjs";
import { button } from "../ui/controls.mjs";
import { fill, h, toast } from "../ui/dom.mjs";
import { t, tn } from "../ui/language.mjs";
import { arriving } from "../ui/presses.mjs";
import { explain } from "../ui/problems.mjs";
import { actionCard } from "./action.mjs";
import { charactersCards } from "./characters.mjs";
import { decisionsCard, waitsForMe } from "./decisions.mjs";
import { followPrivateEffects } from "./effects.mjs";
import { followLog } from "./entries.mjs";
import { gmCard } from "./gm.mjs";
import { logCard } from "./log.mjs";
import { lastRollCard, latestLine } from "./results.mjs";
import { isMyTurn, turnBars, underWay } from "./turns.mjs";

// Tells of a decision or a turn wherever the reader is looking: in the header, on the Play tab and in the browser's own tab.
function callBadge(table, { play, tab, showPlay }) {
  function goTo() {
    showPlay();
    play.scrollTo(0, 0);
    Object.assign(play.querySelector(".urgent h2"), { tabIndex: -1 }).focus();
  }
  const node = button("", goTo, "badge", { hidden: true });
  let known = [];
  table.on("state", () => {
    const waiting = table.state.decisions.filter((decision) => waitsForMe(table, decision)).map(({ id }) => id);
    const turns = underWay(table).filter((encounter) => isMyTurn(table, encounter)).map(({ turn }) => turn);
    const text = tn(waiting.length, "{count} decision waits for you", "{count} decisions wait for you");
    node.hidden = !waiting.length;
    node.setAttribute("aria-label", text);
    fill(node, h("span.roomy", text), h("span.cramped", waiting.length));
    tab.classList.toggle("waits", waiting.length + turns.length > 0);
    document.title = [waiting.length ? `(${waiting.length}) ${t("Decide")}` : turns.length > 0 && t("Your turn"), table.state.name, "Rollbook"].filter(Boolean).join(" · ");
    const calls = [...waiting, ...turns];
    const isTyping = play.querySelector("[data-typed] :is(input:not([type=radio], [type=checkbox]), textarea):focus");
    if (calls.some((call) => !known.includes(call)) && !isTyping) play.scrollTo(0, 0);
    // A new decision pushes the form down.
    if (waiting.some((id) => !known.includes(id))) arriving(play);
    known = calls;
  });
  return node;
}

export function tableView(table) {
  // First, so that the forms hear of an entry after the log has its rolls.
  followLog(table);
  followPrivateEffects(table);
  const [title, who, live] = [h("h1"), h("span.who"), h("span.live", { role: "status" }, t("Connecting"))];
  const watching = h("p.card.note", t("You are watching. Rolls appear in the log as they happen, and Verify checks them."));
  const play = h("div.pane", turnBars(table), latestLine(table), decisionsCard(table), actionCard(table), lastRollCard(table), watching, gmCard(table));
  const panes = [[t("Characters"), h("div.pane", { tabIndex: 0 }, charactersCards(table))], [t("Play"), play], [t("Log"), h("div.pane", logCard(table))]];
  const tabs = panes.map(([name, pane]) => button(name, () => show(pane), "quiet"));

  function show(chosen) {
    panes.forEach(([, pane], n) => {
      pane.classList.toggle("shown", pane === chosen);
      tabs[n].setAttribute("aria-pressed", pane === chosen);
    });
  }

  table.on("live", (isLive) => {
    fill(live, isLive ? t("Live") : t("Reconnecting"));
    live.classList.toggle("on", isLive);
  });
  table.on("state", () => {
    fill(title, table.state.name);
    fill(who, h("span.roomy", `${table.game.name} · `), table.me.name);
    watching.hidden = table.me.role !== "spectator";
  });
  table.on("act", () => (show(play), play.querySelector(".act select").focus()));
  table.on("repeated", () => toast(t("That had already been done, so nothing new happened. Press again to do it once more.")));
  table.on("problem", (error) => toast(explain(error)));
  show(table.me.role === "spectator" ? panes[2][1] : play);
  return h("div.frame",
    h("header.top",
      h("a", { href: "#", title: t("All your tables") }, h("img", { src: "page/icon.svg", alt: t("All your tables") })),
      h("div.grow", title, h("small", who, live)),
      callBadge(table, { play, tab: tabs[1], showPlay: () => show(play) }), headerTools(table)),
    h("div.banners", banners(table)),
    h("main.table", panes.map(([, pane]) => pane)),
    h("nav.tabs", { "aria-label": t("Parts of the table") }, tabs));
}
