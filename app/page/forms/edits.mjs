// Edits send only what was changed, or a bar that has moved meanwhile would be put back.
import { number, t } from "../ui/language.mjs";
import { refusal } from "../ui/problems.mjs";
import { forbidden, openCommand } from "./command-form.mjs";
import { NEVER_SHOWN } from "./fields.mjs";
import { propertiesOf } from "./schemas.mjs";

// Other strings may be ids.
const TYPED = ["name", "label", "detail", "journal", "notes"];

const isMap = (value) => value?.constructor === Object;
const canonical = (value) =>
  JSON.stringify(value, (_, held) => (isMap(held) ? Object.fromEntries(Object.entries(held).sort()) : held));

// Each is `[name, key, value]`. A PATCH merges an object, so its keys go one by one. A PUT replaces it.
function differences({ method }, initial, values, names) {
  const split = (name) =>
    method !== "PUT" && isMap(values[name]) && isMap(initial[name])
      ? Object.keys({ ...initial[name], ...values[name] }).map((key) => [name, key, values[name][key]])
      : [[name, undefined, values[name]]];
  return names.flatMap(split).filter(([name, key, value]) => canonical(value) !== canonical(at(initial, name, key)));
}

const at = (whole, name, key) => (key === undefined ? whole[name] : whole[name]?.[key]);
const pathOf = (name, key) => (key === undefined ? name : `${name}.${key}`);

function overtaken(name, now) {
  const value = typeof now === "number" ? number(now) : TYPED.includes(name) && now;
  return value
    ? t("This was changed meanwhile to “{value}”. Save again to replace it.", { value })
    : t("This was changed meanwhile. Save again to replace it.");
}

/**
 * Gives a function from a form's values to the body of `command`. `names` are the fields that the form shows. If
 * `latest()` has a newer value for one that was changed, the first try is refused, so that none is replaced unseen.
 */
export function editor(command, initial, names, latest = () => initial) {
  const warned = new Map();

  function warn([name, key, value]) {
    const [field, now] = [pathOf(name, key), at(latest(), name, key)];
    const known = [value, warned.has(field) ? warned.get(field) : at(initial, name, key)];
    if (known.map(canonical).includes(canonical(now))) return [];
    warned.set(field, now);
    return { field, text: overtaken(name, now) };
  }

  return (values) => {
    if (!latest()) throw new Error(t("That is no longer there."));
    const mayClear = "clear" in propertiesOf(command);
    const changed = differences(command, initial, values, names).filter(([, , value]) => mayClear || value !== undefined);
    if (!changed.length) throw new Error(t("Nothing has been changed."));
    const warnings = changed.flatMap(warn);
    if (warnings.length) throw refusal(warnings);
    const body = {};
    for (const [name, key, value] of changed) {
      if (value === undefined) (body.clear ??= []).push(pathOf(name, key));
      else body[name] = key === undefined ? value : { ...body[name], [key]: value };
    }
    return body;
  };
}

/** The generated form of a PATCH or a PUT. Takes the options of `openCommand`, and `latest` as `editor` does. */
export function openEdit(table, command, initial, { without = [], fixed = {}, latest, ...options } = {}) {
  const unseen = [...without, ...Object.keys(fixed), ...NEVER_SHOWN, ...forbidden(table, command, table.character(options.ids?.character))];
  const bodyOf = editor(command, initial, Object.keys(propertiesOf(command)).filter((name) => !unseen.includes(name)), latest);
  const prepare = (values) => ({ ...bodyOf(values), ...fixed });
  openCommand(table, command, { submit: t("Save"), isMain: () => true, ...options, without, fixed, initial, prepare });
}
