// The form of a PATCH or a PUT. It sends only what was changed, or a bar that has moved meanwhile would be put back.
import { t } from "../ui/language.mjs";
import { forbidden, openCommand } from "./command-form.mjs";
import { NEVER_SHOWN } from "./fields.mjs";
import { propertiesOf } from "./schemas.mjs";

const isMap = (value) => value?.constructor === Object;
const canonical = (value) =>
  JSON.stringify(value, (_, held) => (isMap(held) ? Object.fromEntries(Object.entries(held).sort()) : held));

/** Takes the options of `openCommand`. */
export function openEdit(table, command, initial, { without = [], fixed = {}, ...options } = {}) {
  const unseen = [...without, ...Object.keys(fixed), ...NEVER_SHOWN, ...forbidden(table, command, table.character(options.ids?.character))];
  const editable = Object.keys(propertiesOf(command)).filter((name) => name in initial && !unseen.includes(name));

  function emptied(name, now) {
    if (now === undefined) return [name];
    return isMap(now) ? Object.keys(initial[name]).filter((key) => !(key in now)).map((key) => `${name}.${key}`) : [];
  }

  function prepare(body) {
    const changed = Object.entries(body).filter(([name, value]) => !(name in fixed) && canonical(value) !== canonical(initial[name]));
    const clear = "clear" in propertiesOf(command) ? editable.flatMap((name) => emptied(name, body[name])) : [];
    if (!changed.length && !clear.length) throw new Error(t("Nothing has been changed."));
    return { ...Object.fromEntries(changed), ...fixed, ...(clear.length > 0 && { clear }) };
  }

  openCommand(table, command, { submit: t("Save"), isMain: () => true, ...options, without, fixed, initial, prepare });
}
