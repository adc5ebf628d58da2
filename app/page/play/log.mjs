// The log, newest first, with a line to write in and a search.
import { button, form } from "../ui/controls.mjs";
import { card, fill, h, option } from "../ui/dom.mjs";
import { t, time } from "../ui/language.mjs";
import { explain } from "../ui/problems.mjs";
import { redraw } from "../ui/redraw.mjs";
import { canAmend, canUndo, confirmUndo, openAmend } from "./corrections.mjs";
import { Entries } from "./entries.mjs";
import { rollViews } from "./rolls.mjs";

const SEARCH_DELAY_MS = 250;
const MESSAGES = "messages";

function gmButtons(table, row) {
  const tool = (command, work, about) => {
    const text = table.labels.term("command", command);
    return button(text, work, "quiet", { "aria-label": t("{label}: {text}", { label: text, text: about }) });
  };
  const rolls = row.undone ? [] : row.rolls;
  const reveal = ({ id }) => table.run(table.command("reveal"), {}, { roll: id });
  return [
    rolls.filter(({ visibility, status }) => visibility !== "public" && status === "resolved").map((roll) => tool("reveal", () => reveal(roll), roll.summary)),
    rolls.length === 1 && canAmend(table, rolls[0]) && tool("amend", () => openAmend(table, rolls[0]), row.summary),
    canUndo(table, row) && tool("undo", () => confirmUndo(table, row.seq), row.summary),
  ];
}

function entryRow(table, row) {
  const { seq, at, type, summary, by, rolls, undone, mayCorrect } = row;
  return h(`li.entry${undone ? ".undone" : ""}${type === "message" ? ".message" : ""}`,
    h("div.chips", h("small.grow", [`#${seq}`, table.member(by)?.name, time(at), undone && t("undone")].filter(Boolean).join(" · ")),
      mayCorrect && gmButtons(table, row)),
    h("p", summary), rollViews(table, rolls));
}

function messageForm(table) {
  const command = table.command("message");
  const { maxLength } = command.request_schema.properties.text;
  const text = h("input", { required: true, maxLength, autocomplete: "off", "aria-label": t("Message"), placeholder: t("Say something…") });
  const to = h("select", { "aria-label": t("To") }, option("public", t("To all")), option("private", t("To the GM")));
  async function send() {
    const said = text.value;
    await table.run(command, { text: said, visibility: to.value });
    if (text.value === said) text.value = "";
  }
  const node = form(t("Send"), send, h("div.field", { "data-field": "text" }, text), to);
  node.className = "say";
  node.dataset.command = command.name;
  return node;
}

export function logCard(table) {
  const [list, note] = [h("ol.rows"), h("p.note", { role: "status" })];
  const words = h("input", { type: "search", maxLength: 200, "aria-label": t("Search the log"), placeholder: t("Search"), oninput: search });
  const about = h("select", { "aria-label": t("Show"), onchange: search });
  const say = messageForm(table);
  let found, timer;
  const shown = () => found ?? table.log;
  const earlier = button(t("Earlier entries"), () => shown().loadEarlier().then(draw), "small", { hidden: true });

  function draw() {
    const mayCorrect = table.isGm && table.mayWrite;
    redraw(list, shown().rows.map((row) => ({ ...row, mayCorrect })), (row) => entryRow(table, row));
    earlier.hidden = !shown().hasEarlier;
    fill(note, found && !list.children.length && t("Nothing was found."));
  }

  // The last results stay until the new ones have come.
  function load(entries) {
    clearTimeout(timer);
    list.setAttribute("aria-busy", "true");
    const mine = (timer = setTimeout(async () => {
      const failure = await entries?.loadLatest().catch((error) => error);
      if (mine !== timer) return;
      list.removeAttribute("aria-busy");
      found = entries;
      draw();
      if (failure) fill(note, explain(failure));
    }, entries ? SEARCH_DELAY_MS : 0));
  }

  function search() {
    const filter = { q: words.value.trim() || undefined, [about.value === MESSAGES ? "type" : "character"]: about.value === MESSAGES ? "message" : about.value || undefined };
    load(Object.values(filter).some(Boolean) ? new Entries(table, filter) : undefined);
  }

  table.on("log", () => (!found ? draw() : list.hasAttribute("aria-busy") ? search() : load(found)));
  table.on("state", () => {
    const chosen = about.value;
    const choices = [["", t("Everything")], [MESSAGES, t("Messages")], ...table.state.characters.map(({ id, name }) => [id, name])];
    redraw(about, choices, (pair) => option(...pair));
    about.value = choices.some(([value]) => value === chosen) ? chosen : "";
    if (about.value !== chosen) search();
    say.hidden = !table.mayWrite;
  });
  const node = card(t("Log"), h("div.row.finding", words, about), say, h("div.scrolls", { tabIndex: 0, role: "group", "aria-label": t("Entries") }, note, list, earlier));
  node.classList.add("log");
  return node;
}
