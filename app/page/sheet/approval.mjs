// The notice on a draft, where the GM approves it or sends it back.
import { button } from "../ui/controls.mjs";
import { h } from "../ui/dom.mjs";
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

export function draftNotice(table, character) {
  const decision = approvalOf(table, character);
  const { name } = character;
  if (!decision) {
    return h("div.draft", h("p", h("b", t("The GM has sent {name} back.", { name })), " ",
      t("The log says why. Any change to the sheet asks again.")));
  }
  // A change replaces the decision, and a press that soon was meant for the sheet as it stood.
  const buttons = table.isGm && table.mayWrite && arriving(h("div.chips", decision.options.map((option) => optionButton(table, decision, option))));
  return h("div.draft", h("p.grow", h("b", t("{name} waits for the GM's approval.", { name })), " ",
    !table.isGm && table.plays(character) && t("Until then you can change the whole sheet, but not play.")), buttons);
}
