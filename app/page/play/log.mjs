// The log, newest first, with each roll's dice and steps.
import { button, form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { card, h, tag, toast } from "../ui/dom.mjs";
import { signed } from "../ui/language.mjs";
import { explain } from "../ui/problems.mjs";
import { redraw } from "../ui/redraw.mjs";
import { proofTag } from "./proof.mjs";

const PAGE = 40;
const FINAL = [
  "create_campaign", "edit_campaign", "add_member", "edit_member", "rotate_token", "add_token", "revoke_token",
  "revoke_member", "reveal", "undo",
];

function die({ purpose, sides, face, value = face, kept, source }, named) {
  const text = `${String(purpose)} d${sides}: ${value}${kept ? "" : ", dropped"}${source === "physical" ? ", by hand" : ""}`;
  return h(kept ? "span.die" : "span.die.dropped", { role: "img", title: text, "aria-label": text },
    h("b", value), h("small", `d${sides}${source === "physical" ? "*" : ""}`, named && ` ${purpose.replaceAll("_", " ")}`));
}

function rollView(table, roll, actor) {
  const { dice, modifiers, total, exact_total = total, target_number, outcome, status, visibility, steps } = roll;
  const sum = [
    modifiers.map(({ label, value }) => `${label} ${signed(value)}`).join(", "),
    total !== undefined && `total\u00a0${exact_total}`,
    target_number !== undefined && `against\u00a0${target_number}`,
  ].filter(Boolean).join(" · ");
  return h("div.roll",
    h("div.chips", dice.map((one) => die(one, one.purpose !== dice[0].purpose)),
      actor && h("strong", actor.name), outcome && tag(String(outcome), "outcome"),
      status !== "resolved" && tag(String(status)), visibility !== "public" && tag("Hidden"), proofTag(table, roll)),
    steps.length > 0 && h("details", h("summary", sum || "Steps"), h("ol.steps", steps.map(({ text }) => h("li", text)))));
}

const rollViews = (table, rolls) => rolls.map((roll) => rollView(table, roll, rolls.length > 1 && table.character(roll.actor)));

async function confirmUndo(table, seq) {
  const undo = (more) => table.run(table.command("undo"), { seq, ...more });
  let inTheWay;
  const { summary } = await undo({ dry_run: true }).catch((error) => {
    if (error.problem?.code !== "changed_since") throw error;
    inTheWay = error.problem.errors ?? [];
    return undo({ dry_run: true, cascade: true });
  });
  dialog(`Undo entry ${seq}?`, (close) =>
    form(inTheWay ? "Undo them all" : "Undo", () => undo({ cascade: Boolean(inTheWay) }).then(close),
      inTheWay && [
        h("p.banner", "Later entries changed the same things, and would go with it."),
        h("ul.steps", inTheWay.map(({ message }) => h("li", message))),
      ],
      h("p", summary)));
}

function entryRow(table, { seq, at, type, summary, by, rolls, undone, isGm }) {
  const time = new Date(at).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  const canUndo = isGm && !undone && !FINAL.includes(type) && table.command(type);
  const hidden = isGm ? rolls.filter(({ visibility, status }) => visibility !== "public" && status === "resolved") : [];
  return h(undone ? "li.entry.undone" : "li.entry",
    h("div.row", h("small.grow", [`#${seq}`, table.member(by)?.name, time, undone && "undone"].filter(Boolean).join(" · ")),
      hidden.map(({ id }) => button("Reveal", () => table.run(table.command("reveal"), {}, { roll: id }), "quiet")),
      canUndo && button("Undo", () => confirmUndo(table, seq), "quiet", { "aria-label": `Undo entry ${seq}` })),
    h("p", summary), rollViews(table, rolls));
}

/** `latest` gets the last entry too: a phone shows it above the form, and a screen reader speaks it. */
export function logCard(table, latest) {
  const list = h("ol.rows");
  let entries = new Map(), room = PAGE;
  const oldest = () => Math.min(...entries.keys());
  const earlier = button("Earlier entries", () => ((room += PAGE), load(oldest() - 1)), "small", { hidden: true });

  function draw() {
    const newestFirst = [...entries.values()].sort((a, b) => b.seq - a.seq);
    for (const { seq } of newestFirst.splice(room)) entries.delete(seq);
    const undone = new Set(newestFirst.flatMap(({ undoes = [] }) => undoes));
    // A roll that took several entries is drawn once, as it last stood.
    const drawn = new Set();
    const isNew = ({ id, status }) => status !== "undone" && !drawn.has(id) && drawn.add(id);
    const rows = newestFirst.map(({ seq, at, type, summary, by, rolls }) =>
      ({ id: seq, seq, at, type, summary, by, rolls: rolls.filter(isNew), undone: undone.has(seq), isGm: table.isGm }));
    table.recentRolls = rows.filter((row) => !row.undone).flatMap(({ rolls }) => rolls);
    redraw(list, rows, (row) => entryRow(table, row));
    redraw(latest, rows.slice(0, 1), ({ summary, rolls }) => h("div.card", h("p", summary), rollViews(table, rolls)));
    earlier.hidden = !entries.size || oldest() === 1;
  }

  async function load(last) {
    const into = entries;
    // A page of large entries comes short.
    for (let after = Math.max(0, last - PAGE); after < last; ) {
      const { items } = await table.get(`log?after=${after}&limit=${last - after}`);
      for (const entry of items) into.set(entry.seq, entry);
      after = items.at(-1)?.seq ?? last;
    }
    draw();
  }

  table.on("snapshot", () => {
    [entries, room] = [new Map(), PAGE];
    load(table.state.seq).catch((error) => toast(explain(error)));
  });
  table.on("state", (entry) => entry && (entries.set(entry.seq, entry), draw()));
  return card("Log", null, list, earlier);
}
