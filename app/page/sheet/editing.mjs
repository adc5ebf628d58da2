// Edits of a character, but for its lists: those change one item at a time, so that the others stay as they are.
import { editor } from "../forms/edits.mjs";
import { h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { IDENTITY, PROSE, layoutOf, valuesOf } from "./layout.mjs";
import { allowed } from "./rights.mjs";
import { openForm } from "./sending.mjs";
import { commandInputs, sheetInputs } from "./sheet-inputs.mjs";

/** The fields that this member may change with `command`. */
export function editable(table, character, command = table.command("edit_character")) {
  const { plain, scores } = layoutOf(table);
  return allowed(table, command, character).filter((name) => [...IDENTITY, ...plain, ...scores, ...PROSE].includes(name));
}

function draftOf(table, command, id, names) {
  const latest = () => valuesOf(table.character(id));
  const inputs = sheetInputs(table, names, latest());
  const bodyOf = editor(command, latest(), names, latest);
  return { node: inputs.node, read: () => bodyOf(inputs.read()) };
}

/** `only` narrows it to a part of the sheet. */
export function openSheetEdit(table, id, title, only) {
  const command = table.command("edit_character");
  const names = editable(table, table.character(id)).filter((name) => (only ? only.includes(name) : !PROSE.includes(name)));
  const draft = draftOf(table, command, id, names);
  const send = () => table.run(command, draft.read(), { character: id });
  openForm(title, { command, submit: t("Save"), send }, draft.node);
}

export function openHandOver(table, id) {
  const command = table.command("edit_character");
  const draft = draftOf(table, command, id, ["owner"]);
  const isNpc = table.character(id).kind === "npc";

  function send() {
    const body = draft.read();
    return table.run(command, isNpc && body.owner ? { ...body, visibility: "public" } : body, { character: id });
  }

  openForm(t("Hand to a player"), { command, submit: t("Save"), send },
    [draft.node, isNpc && h("p.note", t("The whole table sees the sheet of an NPC that has a player."))]);
}

export function openOverride(table, id) {
  const command = table.command("override");
  const character = table.character(id);
  const draft = draftOf(table, command, id, editable(table, character, command));
  const reason = commandInputs(table, command, ["reason"], { explained: true });
  const send = () => table.run(command, { ...draft.read(), ...reason.read(), character: id });
  const submit = table.labels.term("command", command.name);
  openForm(t("{label}: {text}", { label: submit, text: character.name }), { command, submit, send }, [
    h("p.note", t("Only what you change is set, and the log gives your reason. Items are changed on the sheet, one at a time.")),
    reason.node,
    draft.node,
  ]);
}

export function openRemoval(table, id) {
  const command = table.command("remove_character");
  const send = () => table.run(command, undefined, { character: id });
  openForm(t("Remove {name}?", { name: table.character(id).name }), { command, submit: t("Remove"), send },
    h("p", t("Their rolls stay in the log. The GM can undo this.")));
}
