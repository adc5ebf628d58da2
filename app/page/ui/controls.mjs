// Buttons and forms that do one thing at a time, and say why they failed.
import { fill, h, toast } from "./dom.mjs";
import { t } from "./language.mjs";
import { clearMarks, explain, mark, markFaults } from "./problems.mjs";

// Ignores a second press while it works. Disabling the button would drop the focus.
function once(work, report) {
  return async (event) => {
    const node = event.currentTarget;
    event.preventDefault();
    if (node.hasAttribute("aria-busy")) return;
    node.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } catch (error) {
      report(error);
    }
    node.removeAttribute("aria-busy");
  };
}

export function button(text, work, style = "plain", properties = {}) {
  const onclick = once(() => work(), (error) => toast(explain(error)));
  return h(`button.${style}`, { type: "button", onclick, ...properties }, text);
}

// The browser's own messages are in the browser's language, which may not be the page's.
function complaint({ validity, min, max, title, type }) {
  if (validity.valueMissing) return ["radio", "select-one"].includes(type) ? t("Choose one.") : t("This is needed.");
  if (validity.rangeUnderflow) return t("Use {min} or more.", { min });
  if (validity.rangeOverflow) return t("Use {max} or less.", { max });
  return title || (type === "number" ? t("That number does not fit here.") : t("That does not fit here."));
}

function markInvalid(node) {
  const invalid = [...node.elements].filter((control) => control.willValidate && !control.validity.valid);
  const fields = new Map(invalid.map((control) => [control.closest(".field, fieldset") ?? control.parentElement, control]));
  for (const [field, control] of fields) mark(field, complaint(control));
  invalid[0]?.focus();
  return invalid.length > 0;
}

/**
 * A form whose failure is shown beside the field at fault, or else above its button. `submit` is the button's text,
 * or a list of texts. `work` is then told the index of the one that was pressed.
 */
export function form(submit, work, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const buttons = [submit].flat().filter(Boolean).map((text, n) => h(n ? "button.plain" : "button.primary", text));

  async function send({ submitter }) {
    fill(problem);
    clearMarks(node);
    if (markInvalid(node)) return;
    await work(Math.max(0, buttons.indexOf(submitter)));
    node.removeAttribute("data-typed");
  }

  function oninput({ target }) {
    node.toggleAttribute("data-typed", true);
    fill(problem);
    clearMarks(target.closest("[data-field], .field") ?? node);
  }

  const onsubmit = once(send, (error) => fill(problem, markFaults(node, error)));
  const node = h("form.stack", { onsubmit, oninput, noValidate: true }, children, h("div.submit", problem, buttons));
  return node;
}
