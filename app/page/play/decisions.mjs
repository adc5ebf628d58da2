// The open decisions: buttons for the caller's, and a line for each of the others.
import { openCommand } from "../forms/command-form.mjs";
import { costText } from "../forms/odds.mjs";
import { propertiesOf } from "../forms/schemas.mjs";
import { button, form } from "../ui/controls.mjs";
import { card, h } from "../ui/dom.mjs";
import { redraw } from "../ui/redraw.mjs";

// Its fields are those of the roll that is asked for, and go together under `judgments`.
function judge(table, decision, option, title) {
  const { judgments, request_schema: { properties, $defs } } = table.command(decision.command);
  const fields = Object.fromEntries([...judgments, "visibility"].map((name) => [name, properties[name]]));
  openCommand(table, { ...table.command("answer_decision"), request_schema: { properties: fields, $defs } }, {
    title,
    note: decision.prompt,
    submit: "Answer",
    ids: { decision: decision.id },
    initial: decision.given,
    isMain: (name) => name !== "visibility",
    prepare: (judgments) => ({ option, judgments }),
  });
}

function optionButtons(table, decision, { id, label, costs, warnings, needs, accepts, dice_needed }) {
  const answer = table.command("answer_decision");
  const ids = { decision: decision.id };
  const byHand = dice_needed.length > 0;
  const fields = [...needs, ...accepts.filter((name) => name !== "dice")];
  const hasForm = byHand || fields.length > 0;
  const ask = () =>
    accepts.includes("judgments") ? judge(table, decision, id, label) : openCommand(table, { ...answer, request_schema: { ...answer.request_schema, required: needs } }, {
      title: label,
      note: decision.prompt,
      submit: "Answer",
      ids,
      fixed: { option: id },
      without: Object.keys(propertiesOf(answer)).filter((name) => !fields.includes(name)),
      holder: decision.character,
      dice: dice_needed,
      isMain: () => true,
    });
  const unsaid = costs.map((cost) => costText(table, cost)).filter((cost) => !label.includes(cost));
  const text = [label, hasForm && "…", [...unsaid, ...warnings].map((line) => h("small", line))];
  return button(text, hasForm ? ask : () => table.run(answer, { option: id }, ids));
}

function severalForm(table, { id, options, min_choices: fewest, max_choices: most }) {
  const boxes = options.map((option) => h("input", { type: "checkbox", value: option.id }));
  const chosen = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  const send = () => table.run(table.command("answer_decision"), { options: chosen() }, { decision: id });
  const notes = ({ costs, warnings }) => [...costs.map((cost) => costText(table, cost)), ...warnings];
  const rows = options.map((option, n) =>
    h("label.check", boxes[n], h("span", option.label, notes(option).map((line) => h("small", line)))));
  return form(`Choose ${fewest === most ? most : `${fewest} to ${most}`}`, send, rows);
}

function requestButton(table, { command: name, character, request, given = {}, prompt }) {
  const command = table.command(name);
  // The request brings its fields with it, but the schema still insists on the required ones.
  const repeated = Object.entries(given).filter(([field]) => command.request_schema.required.includes(field));
  const fixed = { ...Object.fromEntries(repeated), actor: character, request };
  const options = { note: prompt, fixed, without: Object.keys(given) };
  return button("Set up the roll…", () => openCommand(table, command, options), "primary");
}

function decisionRow(table, decision) {
  const mine = table.isGm || decision.waits_for === table.me.id;
  // Of a decision that is the GM's, a player is sent only the options that they may suggest.
  const offered = mine || (decision.waits_for === "gm" && table.plays(table.character(decision.character)));
  const options = offered ? decision.options : [];
  const waitsFor = decision.waits_for === "gm" ? !table.isGm && "the GM" : decision.waits_for !== table.me.id &&
    table.member(decision.waits_for)?.name;
  const prompt = h("p", decision.prompt, waitsFor && h("small", `Waiting for ${waitsFor}`));
  if (offered && decision.max_choices) return h("li.stack", prompt, severalForm(table, decision));
  return h("li.stack", prompt,
    h("div.chips", mine && decision.request && requestButton(table, decision),
      options.map((option) => optionButtons(table, decision, option))));
}

export function decisionsCard(table) {
  const list = h("ul.rows", { "aria-live": "polite" });
  const node = card("Decisions", null, list);
  node.classList.add("urgent");
  table.on("state", () => {
    const { decisions } = table.state;
    node.hidden = !decisions.length;
    redraw(list, decisions.map((decision) => ({ ...decision, me: table.me })), (decision) => decisionRow(table, decision));
  });
  return node;
}
