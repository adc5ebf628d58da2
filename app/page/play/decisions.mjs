// The open decisions: buttons for the caller's, and a line for each of the others.
import { openCommand } from "../forms/command-form.mjs";
import { costText } from "../forms/odds.mjs";
import { propertiesOf, requiredOf, reshaped } from "../forms/schemas.mjs";
import { openSheet } from "../sheet/sheets.mjs";
import { button, form } from "../ui/controls.mjs";
import { card, h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { arriving } from "../ui/presses.mjs";
import { redraw } from "../ui/redraw.mjs";

export const waitsForMe = (table, { waits_for }) => table.mayWrite && (waits_for === table.me.id || (waits_for === "gm" && table.isGm));

// Its fields are those of the roll that is asked for, and go together under `judgments`.
function judge(table, decision, option, title) {
  const { judgments, request_schema: { properties, $defs } } = table.command(decision.command);
  const fields = Object.fromEntries([...judgments, "visibility"].map((name) => [name, properties[name]]));
  openCommand(table, reshaped(table.command("answer_decision"), { properties: fields, required: [], $defs }), {
    title,
    owner: decision.command,
    note: decision.prompt,
    ids: { decision: decision.id },
    initial: decision.given,
    isMain: (name) => name !== "visibility",
    prepare: (judged) => ({ option, judgments: judged }),
  });
}

function notesOn(table, { label, costs, warnings }) {
  const unsaid = costs.map((cost) => costText(table, cost)).filter((cost) => !label.includes(cost.replace("\u00a0", " ")));
  return [...unsaid, ...warnings].map((line) => h("small", line));
}

function optionButton(table, decision, option) {
  const { id, label, needs, accepts, dice_needed, item_of } = option;
  const answer = table.command("answer_decision");
  const ids = { decision: decision.id };
  const fields = [...needs, ...accepts.filter((name) => name !== "dice")];
  const hasForm = dice_needed.length > 0 || fields.length > 0;
  function ask() {
    if (accepts.includes("judgments")) return judge(table, decision, id, label);
    openCommand(table, reshaped(answer, { required: needs }), {
      title: label,
      note: decision.prompt,
      ids,
      fixed: { option: id },
      without: Object.keys(propertiesOf(answer)).filter((name) => !fields.includes(name)),
      initial: { character: item_of },
      holder: item_of ?? decision.character,
      dice: dice_needed,
      isMain: () => true,
    });
  }
  const text = [label, hasForm && "…", notesOn(table, option)];
  return button(text, hasForm ? ask : () => table.run(answer, { option: id }, ids), "plain", { "data-command": answer.name });
}

function severalForm(table, { id, options, min_choices: fewest, max_choices: most }) {
  const boxes = options.map((option) => h("input", { type: "checkbox", value: option.id }));
  const chosen = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  const send = () => table.run(table.command("answer_decision"), { options: chosen() }, { decision: id });
  const rows = options.map((option, n) => h("label.check", boxes[n], h("span", option.label, notesOn(table, option))));
  return form(fewest === most ? t("Choose {most}", { most }) : t("Choose {fewest} to {most}", { fewest, most }), send, rows);
}

function requestButton(table, { command: name, character, request, given = {}, prompt }) {
  const command = table.command(name);
  // The request brings its fields with it, but the schema still insists on the required ones.
  const repeated = Object.entries(given).filter(([field]) => requiredOf(command).includes(field));
  const fixed = { ...Object.fromEntries(repeated), actor: character, request };
  const options = { note: prompt, fixed, without: Object.keys(given), asChips: true, explained: false };
  return button(t("Set up the roll…"), () => openCommand(table, command, options), "primary");
}

function answers(table, decision, mayRoll) {
  if (decision.max_choices) return severalForm(table, decision);
  const character = table.character(decision.character);
  return h("div.chips", mayRoll && decision.request && requestButton(table, decision),
    decision.kind === "approval" && character?.sheet && button(t("Read the sheet"), () => openSheet(table, character.id), "primary"),
    decision.options.map((option) => optionButton(table, decision, option)));
}

function decisionRow(table, decision) {
  if (waitsForMe(table, decision)) return h("li.stack", h("p", decision.prompt), answers(table, decision, true));
  const name = table.member(decision.waits_for)?.name;
  const prompt = h("p", decision.prompt, h("small", name ? t("Waiting for {name}", { name }) : t("Waiting for the GM")));
  // Folded, so that the GM does not take a player's choice by a slip.
  if (table.isGm && table.mayWrite) {
    return h("li", prompt, h("details", h("summary", t("Answer for {name}", { name })), answers(table, decision, true)));
  }
  // Of a decision that is the GM's, a player is sent only the options that they may suggest.
  const maySuggest = decision.waits_for === "gm" && table.plays(table.character(decision.character));
  return h("li.stack", prompt, maySuggest && answers(table, decision, false));
}

export function decisionsCard(table) {
  const list = h("ul.rows", { "aria-live": "polite" });
  const node = card(t("Decisions"), null, list);
  let known = "";
  table.on("state", () => {
    const decisions = [...table.state.decisions].sort((a, b) => waitsForMe(table, b) - waitsForMe(table, a));
    const hadFocus = node.contains(document.activeElement);
    node.hidden = !decisions.length;
    node.classList.toggle("urgent", decisions.some((decision) => waitsForMe(table, decision)));
    redraw(list, decisions.map((decision) => ({ ...decision, me: table.me, mayWrite: table.mayWrite })), (decision) => decisionRow(table, decision));
    // Any change moves the others' buttons too.
    const now = decisions.map(({ id }) => id).join();
    if (now !== known) arriving(list);
    known = now;
    // The heading and not the next button, which a second Enter would press.
    if (hadFocus && !node.hidden && !node.contains(document.activeElement)) Object.assign(node.querySelector("h2"), { tabIndex: -1 }).focus();
  });
  return node;
}
