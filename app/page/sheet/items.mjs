// Adds, changes, removes, gives and uses up one item of a sheet.
import { editor } from "../forms/edits.mjs";
import { input, select } from "../forms/inputs.mjs";
import { button } from "../ui/controls.mjs";
import { h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { layoutOf, nameOf } from "./layout.mjs";
import { allowed, mayAct, mayResize, maySend } from "./rights.mjs";
import { openForm, tell } from "./sending.mjs";
import { asShown, freshKey, itemInputs } from "./sheet-inputs.mjs";

const itemsOf = (table, id, list) => table.character(id)?.sheet?.[list.name] ?? [];

// No path can name these keys, so their whole list is sent, and refused if the sheet has changed.
function change(table, id, list, key, body) {
  if (!/\/|^\.\.?$/.test(key)) return table.run(body ? list.put : list.remove, body, { character: id, item: key });
  const { clear = [], ...changes } = body ?? {};
  const edited = (item) => Object.fromEntries(Object.entries({ ...item, ...changes }).filter(([name]) => !clear.includes(name)));
  const items = itemsOf(table, id, list).flatMap((item) => (item[list.key] !== key ? item : body ? edited(item) : []));
  return table.run(table.command("edit_character"), { [list.name]: items }, { character: id }, table.character(id).version);
}

export function openNewItem(table, id, list) {
  const layout = layoutOf(table);
  const inputs = itemInputs(table, list, undefined, { explained: true });
  // A grant puts like things together, and tells the table what was gained.
  const isGrant = list.name === "inventory" && table.isGm && mayAct(table, "give", table.character(id));
  // Kept, so that a second try after a lost answer does not add a second item.
  const keys = new Map();

  function send() {
    const values = inputs.read();
    const { name, ...rest } = values;
    if (isGrant) return table.run(table.command("give"), { ...rest, item: name, to: id });
    const held = layout.lists.flatMap((other) => itemsOf(table, id, other).map((item) => item[other.key]));
    const typed = nameOf(values) ?? "";
    if (!keys.has(typed)) keys.set(typed, freshKey(typed, [...held, ...table.game.resources.map(({ key }) => key)]));
    return change(table, id, list, values.key ?? keys.get(typed), values);
  }

  openForm(t("Add to {list}", { list: layout.label(list.name) }), { command: list.put, submit: t("Add"), send }, inputs.node);
}

export const itemFields = (table, list, character) =>
  maySend(table, list.put, character) ? allowed(table, list.put, character).filter((name) => name in list.item.properties && name !== list.key) : [];

export function openItem(table, id, list, key) {
  const latest = () => asShown(list, itemsOf(table, id, list).find((item) => item[list.key] === key));
  const name = nameOf(latest());
  const names = itemFields(table, list, table.character(id));
  const inputs = itemInputs(table, list, latest(), { explained: true, isShown: (field) => names.includes(field) });
  const bodyOf = editor(list.put, latest(), names, latest);
  const remove = (close) => openForm(t("Remove {name}?", { name }), {
    command: list.remove, submit: t("Remove"), send: () => change(table, id, list, key), done: (answer) => (close(), tell(answer)),
  }, h("p", t("The GM can undo this.")));
  const send = () => change(table, id, list, key, bodyOf(inputs.read()));
  openForm(t("Edit {name}", { name }), { command: list.put, submit: t("Save"), send }, (close) => [
    inputs.node,
    mayResize(table, list, table.character(id)) && h("div", button(t("Remove from the sheet"), () => remove(close), "quiet.danger")),
  ]);
}

/** The inventory, and any list whose items the GM can grant. */
export const isGivable = (table, list) =>
  list.name === "inventory" || `Granted${list.item.definition}` in (table.command("give")?.request_schema.$defs ?? {});

function openParting(table, id, item, title, submit, recipient) {
  const command = table.command("give");
  const schema = { type: "integer", minimum: 1, maximum: item.quantity };
  const quantity = item.quantity > 1 && input({ label: t("How many"), required: true, initial: 1, schema });
  if (quantity) quantity.node.dataset.field = "quantity";
  const send = () => table.run(command, { from: id, item: item.id, to: recipient?.read(), ...(quantity && { quantity: quantity.read() }) });
  openForm(title, { command, submit, send, done: (answer) => tell(answer, answer.summary) }, [recipient?.node, quantity?.node]);
}

export const openUse = (table, id, item) => openParting(table, id, item, t("Use up {name}?", item), t("Use up"));

export function openGive(table, id, item) {
  const others = table.state.characters.filter((one) => one.id !== id && !one.unapproved);
  const choices = [...others.filter(({ kind }) => kind === "pc"), ...others.filter(({ kind }) => kind !== "pc")].map((one) => [one.id, one.name]);
  const field = { label: t("To whom"), required: true, schema: { "x-refers-to": "character" } };
  const to = select(field, () => [...choices, ["nobody", t("Nobody: drop it")]]);
  to.node.dataset.field = "to";
  const read = () => (to.read() === "nobody" ? undefined : to.read());
  openParting(table, id, item, t("Give {name}", item), t("Give"), { node: to.node, read });
}
