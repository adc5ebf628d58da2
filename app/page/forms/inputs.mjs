// Controls for one value. Each is `{node, read, refresh?}`, and reads undefined when left empty.
// A `field` is `{label, schema, required, initial}`, and `choices()` gives `[value, label, isFarFetched]` lists.
import { h, labelled, newId, option } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { refersTo } from "./schemas.mjs";

export const group = (label, ...children) => h("fieldset.wide", h("legend", label), children);

// A guess at a character could hurt the wrong one. It is made only where there is no other, and never at a target:
// once the last foe has fallen, the only one left may be an ally.
function guess({ name, required, schema }, list) {
  const isSafe = refersTo(schema) !== "character" || (list.length === 1 && name !== "target");
  return required && isSafe ? list[0]?.[0] : "";
}

export function select(field, choices) {
  const { label, required, initial, schema } = field;
  const node = h("select", { required });
  let wanted = initial;
  function refresh() {
    const list = choices().map(([value, text]) => [value, text]);
    const usual = initial === undefined && list.find(([value]) => value === schema.default);
    // The default is the blank choice, so it is listed only where it has been set.
    const others = list.filter((choice) => required || choice !== usual);
    wanted = node.value || wanted;
    redraw(node, [["", required ? t("Choose…") : usual ? usual[1] : "—"], ...others], (pair) => option(...pair));
    node.value = others.some(([value]) => value === wanted) ? wanted : (guess(field, list) ?? "");
    wanted = undefined;
  }
  refresh();
  return { node: labelled(label, node), read: () => node.value || undefined, refresh };
}

/** The same choice as a row of chips, each one tap away. */
export function chips(field, choices) {
  const name = newId();
  const row = h("div.chips");
  const node = group(field.label, row);
  let value = field.initial, showsAll = false;
  const chip = ([held, text]) =>
    h("label.chip", h("input", { type: "radio", name, value: held, required: field.required, oninput: () => (value = held) }), text);
  const more = () => h("button.quiet", { type: "button", onclick: () => ((showsAll = true), refresh(), focusLast()) }, t("Others…"));
  const focusLast = () => [...row.querySelectorAll("input")].at(-1).focus();
  function refresh() {
    const all = choices();
    const near = all.filter(([held, , isFarFetched]) => showsAll || !isFarFetched || held === value);
    if (!all.some(([held]) => held === value)) value = guess(field, near) ?? "";
    const shown = [...(field.required ? [] : [["", t("Not set")]]), ...near.map(([held, text]) => [held, text])];
    redraw(row, near.length < all.length ? [...shown, []] : shown, (choice) => (choice.length ? chip(choice) : more()));
    for (const input of row.querySelectorAll("input")) input.checked = input.value === value;
    node.hidden = !all.length && !field.required;
  }
  refresh();
  return { node, read: () => value || undefined, refresh };
}

export function input({ label, required, initial, schema }) {
  const isNumber = ["integer", "number"].includes(schema.type);
  const bounds = isNumber
    ? { type: "number", min: schema.minimum, max: schema.maximum, step: schema.type === "number" ? "any" : schema.multipleOf }
    : { maxLength: schema.maxLength, autocomplete: "off" };
  const isProse = schema.maxLength > 1000;
  const node = h(isProse ? "textarea" : "input", { ...bounds, required, value: initial, placeholder: schema.default });
  const read = () => (node.value.trim() === "" ? undefined : isNumber ? Number(node.value) : node.value);
  return { node: labelled(label, node), read };
}

// With no default, leaving it out differs from both yes and no.
export function yesOrNo(field) {
  const made = select(field, () => [["yes", t("Yes")], ["no", t("No")]]);
  return { node: made.node, read: () => made.read() && made.read() === "yes" };
}

export function checkbox({ label, initial, schema }) {
  const node = h("input", { type: "checkbox", checked: initial ?? schema.default ?? false });
  const read = () => (initial === undefined && node.checked === (schema.default ?? false) ? undefined : node.checked);
  return { node: h("div.field.switch", h("label.check", node, label)), read };
}
