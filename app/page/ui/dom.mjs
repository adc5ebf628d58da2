// Builds the page's elements. Strings are only ever appended as text, since players write them.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
let lastId = 0;

export const newId = () => `part-${++lastId}`;

/** `h("p.note", {title}, ...children)`. The properties may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (/^(aria-|data-|role$)/.test(name)) node.setAttribute(name, value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node[name] = value;
  }
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));
export const tag = (text, tone = "plain") => h(`span.tag.${tone}`, text);
export const option = (value, text) => h("option", { value }, text);

/** `field` is the name that the server gives it, so that a refusal can be shown beside it. */
export const labelled = (text, control, field) =>
  h("div.field", { "data-field": field }, h("label", { htmlFor: (control.id ||= newId()) }, text), control);

export const card = (title, tools, ...children) =>
  h("section.card", { "aria-label": title }, h("header", h("h2", title), tools), children);

/** Puts a hint below a field. It is outside the label, so that it is no part of the control's name. */
export function withHint(field, text) {
  const hint = h("small.hint", { id: newId() }, text);
  (field.matches("fieldset") ? field : field.querySelector("input, select, textarea"))?.setAttribute("aria-describedby", hint.id);
  field.append(hint);
  return field;
}

let fading;

export function toast(text) {
  const node = document.querySelector("#toast");
  // An open dialog covers the rest of the page, and hides it from screen readers.
  const covering = [...document.querySelectorAll("dialog[open] > .toast")].at(-1) ?? node;
  fill(covering, text);
  clearTimeout(fading);
  fading = setTimeout(() => document.querySelectorAll(".toast").forEach((shown) => fill(shown)), 8000);
}
