// The parts of a sheet. Each is `{id, shows, draw}`, and is drawn again only when what it `shows` has changed.
import { described, factsOf, phrase } from "../forms/describe.mjs";
import { requiredOf } from "../forms/schemas.mjs";
import { button } from "../ui/controls.mjs";
import { h, tag } from "../ui/dom.mjs";
import { number, t } from "../ui/language.mjs";
import { editable, openSheetEdit } from "./editing.mjs";
import { isGivable, itemFields, openGive, openItem, openNewItem, openUse } from "./items.mjs";
import { isNumber, nameOf, pick } from "./layout.mjs";
import { bar, counter } from "./resources.mjs";
import { mayAct, mayResize } from "./rights.mjs";

export const section = (title, tool, ...children) =>
  h("section.sheet-part", { "aria-label": title }, h("header", h("h3", title), tool), children);

const tool = (text, label, work) => button(text, work, "quiet", { "aria-label": label });
const tile = (label, value) => h(value === 0 ? "li.tile.zero" : "li.tile", h("span", label), " ", h("b", number(value).replace("-", "−")));
// As wide as their longest word, which would otherwise be cut in two.
const longestWord = (pairs) => Math.min(16, Math.max(0, ...pairs.flatMap(([label]) => label.split(" ")).map(({ length }) => length)));
const tiles = (pairs) => h("ul.tiles", { "--letters": longestWord(pairs) }, pairs.map((pair) => tile(...pair)));
const nothing = () => h("p.note", t("Nothing yet."));

function editTool(table, character, title, field) {
  const label = t("Edit {name}", { name: title });
  return editable(table, character).includes(field) && tool(t("Edit"), label, () => openSheetEdit(table, character.id, label, [field]));
}

export function bars(table, layout, character) {
  const own = character.resources.filter(({ key }) => !character.sheet?.counters?.some((held) => held.key === key));
  const mayAdjust = table.isGm && mayAct(table, "adjust", character);
  return own.length > 0 && { id: "bars", shows: own, draw: () => h("ul.sheet-bars", own.map((resource) => bar(table, resource, mayAdjust))) };
}

/** Single numbers as tiles, and the other single values as lines. */
export function plain(table, layout, { sheet, statuses }) {
  const { create, defs, schemaOf, label } = layout;
  const isBar = (name) => layout.bars.some((key) => [key, `max_${key}`].includes(name));
  // Much of a sheet is bookkeeping, which says nothing while it is at rest.
  const isAtRest = (name) => !sheet[name] || sheet[name].length === 0 || (sheet[name] === schemaOf(name).enum?.[0] && !("default" in schemaOf(name)));
  const names = layout.plain.filter((name) => name in sheet && !isBar(name) && !statuses.includes(name) && (requiredOf(create).includes(name) || !isAtRest(name)));
  const [numbers, others] = [true, false].map((wanted) => names.filter((name) => isNumber(schemaOf(name)) === wanted));
  const text = (name) => described(sheet[name], schemaOf(name), { labels: table.labels, defs, owner: create.name, name });
  const draw = () => h("div.stack",
    tiles(numbers.map((name) => [label(name), sheet[name]])),
    others.length > 0 && h("dl", others.map((name) => [h("dt", label(name)), h("dd", text(name))])));
  return names.length > 0 && { id: "plain", shows: pick(sheet, names), draw };
}

export function scores(table, layout, character, name) {
  const { properties, definition } = layout.schemaOf(name);
  const held = Object.entries(character.sheet[name] ?? {});
  const edit = editTool(table, character, layout.label(name), name);
  const label = (key) => (properties ? table.labels.field(definition, key) : table.labels.key(key));
  const draw = () => section(layout.label(name), edit, held.length ? tiles(held.map(([key, value]) => [label(key), value])) : nothing());
  return (held.length > 0 || edit) && { id: name, shows: held, draw };
}

function itemTools(table, character, list, item) {
  const name = nameOf(item);
  const mayGive = isGivable(table, list) && mayAct(table, "give", character);
  return [
    mayGive && list.name === "inventory" && tool(t("Use"), t("Use {name}", { name }), () => openUse(table, character.id, item)),
    mayGive && tool(t("Give"), t("Give {name}", { name }), () => openGive(table, character.id, item)),
    itemFields(table, list, character).length > 0 &&
      tool(t("Edit"), t("Edit {name}", { name }), () => openItem(table, character.id, list, item[list.key])),
  ];
}

function itemCard(table, layout, character, list, item, tools) {
  const detail = character.items.find(({ id }) => id === item.id)?.detail;
  const facts = factsOf(item, list.item, { labels: table.labels, defs: layout.defs });
  const isSaid = ({ value, text }) => typeof value === "string" && detail?.toLowerCase().includes(text.toLowerCase());
  const [numbers, others] = [true, false].map((wanted) => facts.filter(({ value }) => (typeof value === "number") === wanted));
  return h("li.item-card",
    h("div.row", h("div.grow", h("h4", nameOf(item)), detail && h("small", detail)), tools),
    h("div.chips",
      numbers.map(({ label, text }) => h("span.fact", label, " ", h("b", text))),
      others.filter((fact) => !isSaid(fact)).map((fact) => h("span.fact", phrase(fact)))));
}

export function items(table, layout, character, list) {
  const held = character.sheet[list.name] ?? [];
  const title = layout.label(list.name);
  const add = mayResize(table, list, character) && tool(t("Add"), t("Add to {list}", { list: title }), () => openNewItem(table, character.id, list));

  function line(item) {
    const tools = itemTools(table, character, list, item);
    const resource = list.name === "counters" && character.resources.find(({ key }) => key === item.key);
    if (resource) return counter(table, resource, mayAct(table, "adjust", character), tools);
    if (list.name !== "inventory") return itemCard(table, layout, character, list, item, tools);
    const quantity = item.quantity !== 1 && tag(`× ${number(item.quantity)}`);
    return h("li.sheet-row", h("div.grow", h("span.item-name", item.name), " ", quantity, item.detail && h("small", item.detail)), h("div.row", tools));
  }

  const draw = () => section(title, add, held.length ? h("ul.sheet-items", held.map(line)) : nothing());
  const details = character.items.filter(({ id }) => held.some((item) => item.id === id));
  return (held.length > 0 || add) && { id: list.name, shows: [held, details], draw };
}

export function prose(table, layout, character, name) {
  const text = character[name];
  const edit = (name !== "journal" || character.kind === "pc") && editTool(table, character, layout.label(name), name);
  const readers = name === "journal" ? t("Only its player and the GM read this.") : t("Only the GM reads this.");
  const draw = () => section(layout.label(name), edit, text && h("p.prose", text), h("p.note", readers));
  return Boolean(text || edit) && { id: name, shows: text, draw };
}
