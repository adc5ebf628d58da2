// Says what went wrong in a person's words, beside the field at fault where there is one.
import { Unavailable } from "../rollbook-client.mjs";
import { h, newId } from "./dom.mjs";
import { listed, t } from "./language.mjs";

// The server words these for programmers.
const PLAIN = {
  unauthenticated: () => t("This seat no longer works. Ask the GM for a new invite."),
  not_found: () => t("That is no longer there."),
  stale_version: () => t("Someone changed this meanwhile. Close it and open it again."),
  body_too_large: () => t("That is too large for this server."),
  invalid_request: () => t("The server cannot take that as it is."),
  not_rollbook: () => t("The server does not answer. Try again: nothing will be done twice."),
};

/** An error that a form shows beside each `{field, text}`, as it does the server's. */
export const refusal = (errors) => Object.assign(new Error(errors[0].text), { problem: { errors } });
export const fault = (field, text) => refusal([{ field, text }]);

const sentence = ({ text, message }) => text ?? message;

export function explain(error) {
  if (error instanceof Unavailable || error.problem?.status === 500) return PLAIN.not_rollbook();
  const { code, errors = [], suggestions = [] } = error.problem ?? {};
  const forPeople = errors.filter(({ text }) => text).map(sentence);
  const said = [...new Set(forPeople)].join(" ") || (PLAIN[code]?.() ?? error.message);
  return suggestions.length ? `${said} ${t("You could try {suggestions}.", { suggestions: listed(suggestions) })}` : said;
}

// Steps that the form does not show are passed over, so `powers.0.effect.name` also finds a form of one Power.
function fieldAt(form, path) {
  const parentOf = (node) => node.parentElement.closest("[data-field], form");
  const step = (within, name) =>
    [...within.querySelectorAll("[data-field]")].find((node) => node.dataset.field === name && parentOf(node) === within) ?? within;
  const found = path.split(".").reduce(step, form);
  return found === form || found.closest("[hidden]") ? undefined : found;
}

export function clearMarks(within) {
  for (const mark of within.querySelectorAll(".fault")) mark.remove();
  for (const control of within.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-errormessage");
  }
}

export function mark(field, text) {
  const fault = h("small.fault", { id: newId(), role: "alert" }, text);
  const control = field.querySelector("input, select, textarea");
  control?.setAttribute("aria-invalid", "true");
  control?.setAttribute("aria-errormessage", fault.id);
  field.append(fault);
  for (let fold = field.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  return control;
}

/** Marks the fields that `error` names. Returns what is left to say of the form as a whole. */
export function markFaults(form, error) {
  const faults = (error.problem?.errors ?? []).map((fault) => [fieldAt(form, fault.field), sentence(fault)]);
  const controls = faults.filter(([field]) => field).map(([field, text]) => mark(field, text));
  controls[0]?.focus();
  return faults.length && controls.length === faults.length ? undefined : explain(error);
}
