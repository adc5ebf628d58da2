// The notice on a draft, where the GM approves it or sends it back.
import { button } from "../ui/controls.mjs";
import { fill, h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { arriving } from "../ui/presses.mjs";
import { openForm } from "./sending.mjs";
import { commandInputs } from "./sheet-inputs.mjs";

export const approvalOf = (table, { id }) => table.state.decisions.find(({ kind, character }) => kind === "approval" && character === id);

function optionButton(table, decision, { id: option, label, accepts }) {
  const command = table.command("answer_decision");
  const answer = (more) => table.run(command, { option, ...more }, { decision: decision.id });
  if (!accepts.includes("text")) return button(label, answer, "primary");
  return button(label, () => {
    const text = commandInputs(table, command, ["text"]);
    openForm(label, { command, submit: label, send: () => answer(text.read()) }, [h("p", t("Say what should change. The table reads it in the log.")), text.node]);
  });
}

// The GM's reason is only in the log. The notice does without it if that cannot be read.
function sentBack(table, { id, name }) {
  const news = h("b", t("The GM has sent {name} back.", { name }));
  table.get("log", { character: id, type: "answer_decision", order: "desc", limit: 1 })
    .then(({ items: [entry] }) => entry?.summary && fill(news, entry.summary), () => {});
  return h("div.draft", h("p.grow", news, " ", t("Any change to the sheet asks again.")));
}

export function draftNotice(table, character) {
  const decision = approvalOf(table, character);
  const { name } = character;
  if (!decision) return sentBack(table, character);
  // A change replaces the decision, and a press that soon was meant for the sheet as it stood.
  const buttons = table.isGm && table.mayWrite && arriving(h("div.chips", decision.options.map((option) => optionButton(table, decision, option))));
  return h("div.draft", h("p.grow", h("b", t("{name} waits for the GM's approval.", { name })), " ",
    !table.isGm && table.plays(character) && t("Until then you can change the whole sheet, but not play.")), buttons);
}
