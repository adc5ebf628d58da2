// What the Play pane shows of the log, so that nobody has to leave it to learn what happened.
import { card, fill, h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { waitsForMe } from "./decisions.mjs";
import { rollViews } from "./rolls.mjs";

/** The last entry's text. A phone shows it, and a screen reader speaks it. */
export function latestLine(table) {
  const node = h("p.latest", { role: "status" });
  table.on("log", () => {
    const summary = table.log.rows[0]?.summary ?? "";
    if (summary !== node.textContent) fill(node, summary);
  });
  return node;
}

export function lastRollCard(table) {
  const holder = h("div");
  const node = Object.assign(card(t("Your last roll"), null, holder), { hidden: true });
  const isMine = ({ by, actor }) => by === table.me.id || table.character(actor)?.owner === table.me.id;
  let shown;
  table.on("log", () => {
    const row = table.log.rows.find(({ rolls, undone }) => !undone && rolls.some(isMine));
    const rolls = row?.rolls.filter(isMine) ?? [];
    node.hidden = !row;
    redraw(holder, row ? [{ id: rolls[0].id, rolls }] : [], () => h("div.stack", rollViews(table, rolls), rolls.map(({ summary }) => h("p", summary))));
    // Not on arrival at the table, and not away from a decision, which matters more.
    const isNew = shown !== undefined && row?.seq === table.state.seq && row.seq !== shown;
    const log = document.querySelector(".log .scrolls");
    const isInSight = log.offsetParent && !log.scrollTop;
    if (isNew && !isInSight && !table.state.decisions.some((decision) => waitsForMe(table, decision))) node.scrollIntoView({ block: "nearest" });
    shown = row?.seq ?? 0;
  });
  return node;
}
