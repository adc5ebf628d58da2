// Small pieces that the lobby and the menu's dialogs share.
import { button } from "../ui/controls.mjs";
import { fill, h, labelled, option, withHint } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { explain } from "../ui/problems.mjs";

export const section = (title, ...children) => h("section.stack.division", h("h3", title), children);
export const caution = (title, ...text) => h("div.caution", h("strong", title), h("p", text));
export const select = (pairs, value = pairs[0]?.[0]) => Object.assign(h("select", pairs.map((pair) => option(...pair))), { value });
export const checkbox = (checked = false) => h("input", { type: "checkbox", checked });
export const nameInput = (properties) =>
  h("input", { required: true, maxLength: 100, pattern: ".*\\S.*", title: t("This is needed."), autocomplete: "off", ...properties });

export function ticked(text, box, hint) {
  const field = h("div.field.ticked", h("label.check", box, text));
  return hint ? withHint(field, hint) : field;
}

/** A row of a list: what it is, a line about it, and its buttons. */
export const row = (title, detail, ...tools) => h("li.listing", h("div.grow", h("strong", title), h("small", detail)), h("div.chips", tools));

/** A row's button, whose name says which row it is in. */
export const rowButton = (text, of, work) => button(text, work, "quiet", { "aria-label": t("{label}: {text}", { label: text, text: of }) });

/** Returns a function that gives `show` what `load` brings. Only the latest answer counts, and a failure goes in `problem`. */
export function loader(load, show, problem) {
  let asked = 0;
  return async () => {
    const turn = ++asked;
    const answer = await load().catch((error) => error);
    if (turn !== asked) return;
    fill(problem, answer instanceof Error && explain(answer));
    if (!(answer instanceof Error)) show(answer);
  };
}

/** Every page of a list below the campaign. */
export async function everyOne(table, path, after) {
  const { items, next } = await table.get(path, { after });
  return next ? [...items, ...(await everyOne(table, path, next))] : items;
}

/** A text to take elsewhere, such as a link. With `folded`, it stays off the screen under that heading. */
export function copyable(label, value, submit, { folded, onCopied } = {}) {
  const input = h("input", { readOnly: true, value, onfocus: () => input.select(), oncopy: () => onCopied?.() });
  const said = h("small.note", { role: "status" });
  const fold = folded && h("details", h("summary", folded), labelled(label, input));

  function copySelection() {
    if (fold) fold.open = true;
    input.select();
    return document.execCommand("copy");
  }

  async function copy() {
    // The clipboard is missing on plain HTTP off localhost.
    const copied = (await navigator.clipboard?.writeText(value).then(() => true, () => false)) || copySelection();
    fill(said, copied ? t("Copied.") : t("It is selected. Copy it by hand."));
    if (copied) onCopied?.();
  }

  return fold ? h("div.stack", button(submit, copy), said, fold) : h("div", h("div.copyable", labelled(label, input), button(submit, copy)), said);
}

export function saveFile(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name.replace(/[\\/:*?"<>|]/g, " ") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const saveLog = (table, text) =>
  saveFile(`${table.state.name} ${new Date().toLocaleDateString("sv")}.jsonl`, text, "application/x-ndjson");
