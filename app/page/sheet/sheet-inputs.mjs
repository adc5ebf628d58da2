// The controls of a sheet or of one of its items, for a new one and for an edit alike.
import { choicesOf, keysOf } from "../forms/choices.mjs";
import { record } from "../forms/fields.mjs";
import { rows } from "../forms/lists.mjs";
import { propertiesOf, requiredOf } from "../forms/schemas.mjs";
import { h } from "../ui/dom.mjs";
import { IDENTITY, PROSE, layoutOf, nameOf, pick } from "./layout.mjs";
import { scoreInputs } from "./score-inputs.mjs";

// With no more fields than this, none is folded away.
const FEW_FIELDS = 4;
const LONGEST_NAME = 100;

function contextOf(table, defs, owner) {
  // A GM may own a character without being among the players, and an edit must not take it from them.
  const withOwner = (choices) => (owner && !choices.some(([id]) => id === owner) ? [...choices, [owner, table.member(owner)?.name]] : choices);
  const choices = (what, field) => (what === "member" ? withOwner : Array.from)(choicesOf(what, table, { field }));
  return { labels: table.labels, defs, holder: () => undefined, choices, keys: (name) => keysOf(name, table) };
}

/** The controls for these fields of a command. The options are those of `record`. */
export const commandInputs = (table, command, names, options = {}) =>
  record(command.request_schema, contextOf(table, command.request_schema.$defs, options.initial?.owner),
    { owner: command.name, isShown: (name) => names.includes(name), ...options });

/** An id made from a name, and unlike any that is `taken`: a PUT to one of those would change that item. */
export function freshKey(name, taken) {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
  const stem = plain(name).slice(0, 40) || "item";
  let key = stem;
  for (let n = 2; taken.map(plain).includes(key); n++) key = `${stem}_${n}`;
  return key;
}

/** An item as its form shows it. A counter goes by its label, and nobody is asked for its key. */
export const asShown = (list, item) => item && (list.key === "key" && "label" in list.item.properties ? { ...item, label: nameOf(item) } : item);

export function itemInputs(table, list, item, options) {
  const { properties, required = [] } = list.item;
  const isLabelled = list.key === "key" && "label" in properties;
  const { key, ...others } = properties;
  const schema = isLabelled ? { ...list.item, properties: others, required: [...required, "label"] } : list.item;
  return record(schema, contextOf(table, layoutOf(table).defs), { initial: asShown(list, item), ...options });
}

function listInputs(table, layout, list, initial) {
  const usual = [layout.create.example, ...table.game.samples].flatMap((sheet) => sheet[list.name] ?? []).flatMap(Object.keys);
  const isFew = Object.keys(list.item.properties).length <= FEW_FIELDS;
  const isMain = (name) => isFew || list.item.required?.includes(name) || usual.filter((held) => held === name).length > 1;
  const draw = (item) => itemInputs(table, list, item, { isMain, fixed: item && pick(item, [list.key]) });

  function keyed(items) {
    const taken = [...table.game.resources.map(({ key }) => key), ...items.map(({ key }) => key).filter(Boolean)];
    for (const item of items.filter(({ key }) => list.key === "key" && !key)) taken.push((item.key = freshKey(item.label ?? "", taken)));
    for (const item of items) if (item.label === item.key) delete item.label;
    return items;
  }

  const made = rows({ label: layout.label(list.name) }, initial ?? [], draw, keyed);
  made.node.dataset.field = list.name;
  return { node: made.node, read: () => ({ [list.name]: made.read() }) };
}

/** `{node, read}` for the fields of a sheet that are among `names`. */
export function sheetInputs(table, names, initial, { isNew } = {}) {
  const layout = layoutOf(table);
  const { create } = layout;
  const among = (some) => some.filter((name) => names.includes(name));
  const plain = among(layout.plain);
  const isUsual = (name) => requiredOf(create).includes(name) || [create.example, ...table.game.samples].some((sheet) => name in sheet);
  const isMain = (name) => isUsual(name) || (!isNew && (plain.length <= FEW_FIELDS || layout.bars.includes(name)));
  const part = (some, options) => some.length > 0 && commandInputs(table, create, some, { initial, ...options });
  const identity = part(among(IDENTITY));
  const parts = [
    identity,
    part(plain, { isMain }),
    ...among(layout.scores).map((name) => scoreInputs(table, layout, name, initial[name])),
    ...layout.lists.filter(({ name }) => names.includes(name)).map((list) => listInputs(table, layout, list, initial[list.name])),
    part(among(PROSE)),
  ].filter(Boolean);
  const node = h("div.stack.sheet-inputs", { oninput: followKind }, parts.map((made) => made.node));

  const kind = () => (identity && identity.read().kind) || initial.kind;
  // Only an NPC can be hidden, and only a PC has a journal.
  const unfitting = () => (kind() === "npc" ? "journal" : "visibility");

  function followKind() {
    for (const name of among(["journal", "visibility"])) node.querySelector(`[data-field=${name}]`).hidden = name === unfitting();
  }

  function read() {
    const values = Object.assign({}, ...parts.map((made) => made.read(kind())));
    values[unfitting()] = isNew ? undefined : initial[unfitting()];
    return pick(values, Object.keys(propertiesOf(create)).filter((name) => values[name] !== undefined));
  }

  followKind();
  // A sentence needs the whole line.
  for (const control of node.querySelectorAll("input")) if (control.maxLength > LONGEST_NAME) control.parentElement.classList.add("wide");
  return { node, read };
}
