// Controls for several values. Like those for one, each is `{node, read, refresh?}`.
import { button } from "../ui/controls.mjs";
import { fill, h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { group } from "./inputs.mjs";

const NONE = "";

export const unlessEmpty = (value, { initial }) => (Object.keys(value).length || initial ? value : undefined);
export const refreshAll = (controls) => controls.forEach((control) => control.refresh?.());
const changed = (node) => node.dispatchEvent(new Event("input", { bubbles: true }));

/** A tick for each choice. `details(value)` may give a control that is shown, and read, for each one ticked. */
export function several(field, choices, details) {
  const ticked = new Map((field.initial ?? []).map((value) => [value, undefined]));
  const all = () => [...choices().map(([value, text]) => [value, text]), ...(field.offersNone ? [[NONE, t("None")]] : [])];
  const list = h(details ? "div.ticks" : "div.chips");
  function box([value, text]) {
    const holder = h("div");
    function oninput({ target }) {
      if (target.checked) ticked.set(value, details?.(value));
      else ticked.delete(value);
      fill(holder, ticked.get(value)?.node);
    }
    fill(holder, ticked.get(value)?.node);
    const check = h("label.check", h("input", { type: "checkbox", checked: ticked.has(value), oninput }), text);
    return details ? h("div", { role: "group", "aria-label": text }, check, holder) : check;
  }
  const refresh = () => redraw(list, all(), box);
  function read() {
    const values = choices().filter(([value]) => ticked.has(value)).map(([value]) => ticked.get(value)?.read() ?? value);
    return ticked.has(NONE) ? values : unlessEmpty(values, field);
  }
  refresh();
  return { node: group(field.label, list), read, refresh };
}

/** A numbered list of all the choices, in the order of `initial`, whose lines can be moved. */
export function ordered(field, choices) {
  const order = [...field.initial];
  const list = h("ol.ordering");
  const nameOf = (value) => choices().find(([held]) => held === value)?.[1];
  function mover(value, by, text, label) {
    function move() {
      const from = order.indexOf(value);
      order.splice(Math.max(0, from + by), 0, ...order.splice(from, 1));
      draw();
      node.focus();
      changed(list);
    }
    const node = button(text, move, "small", { "aria-label": label });
    return node;
  }
  const line = (value, name = nameOf(value)) =>
    h("li.row", h("span.grow", name), mover(value, -1, "↑", t("Move {name} up", { name })), mover(value, 1, "↓", t("Move {name} down", { name })));
  const draw = () => redraw(list, order, (value) => line(value));
  draw();
  return { node: group(field.label, list), read: () => [...order] };
}

/** Rows that can be added and removed. `draw(value)` makes a row's control, and `collect` the whole from their values. */
export function rows(field, initial, draw, collect) {
  const controls = new Map();
  const list = h("div.stack");
  function add(value) {
    const control = draw(value);
    function remove() {
      controls.delete(row);
      row.remove();
      more.focus();
      changed(more);
    }
    const row = h("div.entry-row", control.node, button(t("Remove"), remove, "quiet"));
    controls.set(row, control);
    list.append(row);
    return row;
  }
  function read() {
    const filled = [...controls].map(([row, control]) => [row, control.read()]).filter(([, value]) => value);
    // A refusal names a list's row by its place, and a map's by its key.
    filled.forEach(([row, value], n) => (row.dataset.field = Array.isArray(value) ? value[0] : n));
    return unlessEmpty(collect(filled.map(([, value]) => value)), field);
  }
  initial.forEach((value) => add(value));
  const more = button(t("Add"), () => add().querySelector("input, select").focus(), "small", {
    "aria-label": t("Add to {list}", { list: field.label }),
  });
  return { node: group(field.label, list, more), read, refresh: () => refreshAll([...controls.values()]) };
}

/** A part that a tick adds or takes away. */
export function optional(field, inner) {
  const oninput = () => (part.hidden = part.disabled = !box.checked);
  const box = h("input", { type: "checkbox", checked: field.initial !== undefined, oninput });
  const part = h("fieldset.part", { "aria-label": field.label }, inner.node);
  oninput();
  return { ...inner, node: h("div.wide", h("label.check", box, field.label), part), read: () => (box.checked ? inner.read() : undefined) };
}
