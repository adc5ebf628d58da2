// Modal dialogs, which ask before they throw away what was typed.
import { button, form } from "./controls.mjs";
import { fill, h } from "./dom.mjs";
import { t } from "./language.mjs";
import { twinOf } from "./redraw.mjs";

/**
 * Opens a dialog with what `content(close, closed)` returns. `closed` is an AbortSignal. Dialogs may open over each
 * other. `style` is one more class, such as `wide`.
 */
export function dialog(title, content, style = "narrow") {
  const opener = document.activeElement;
  const open = new AbortController();

  function close() {
    open.abort();
    node.close();
    node.remove();
    if (!opener.isConnected) twinOf(opener, document)?.focus();
  }

  function dismiss(event) {
    event?.preventDefault();
    if (!node.querySelector("form[data-typed]")) return close();
    dialog(t("Discard your changes?"), (keep) =>
      h("div.chips", button(t("Keep editing"), keep, "primary"), button(t("Discard"), () => (keep(), close()))));
  }

  // A browser lets a second Escape close a dialog whose `cancel` was refused, unless the key itself is refused.
  function onkeydown(event) {
    if (event.key === "Escape") dismiss(event);
  }

  // A file picker's `cancel` bubbles up too.
  const oncancel = (event) => event.target === node && dismiss(event);
  const node = h(`dialog.${style}`, { "aria-label": title, onkeydown, oncancel, onclose: () => open.signal.aborted || close() });
  const body = h("div.stack", content(close, open.signal));
  fill(node, h("header", h("h2", title), button(t("Close"), dismiss, "quiet")), body, h("p.toast", { role: "alert" }));
  document.querySelector("#app").append(node);
  node.showModal();
  if (style === "narrow") body.querySelector("input, select, textarea, button")?.focus();
}

/** Asks before `work` is done. */
export const confirm = (question, submit, work, ...children) =>
  dialog(question, (close) => form(submit, async () => (await work(), close()), children));
