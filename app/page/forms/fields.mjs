// Picks a control for each kind of JSON Schema, and puts an object's controls together.
// `context` holds `labels`, `defs` (the schema's definitions), `choices(what, field, holder, among)`, `holder()` and `keys(field)`.
import { h, newId, option, withHint } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { checkbox, chips, group, input, select, yesOrNo } from "./inputs.mjs";
import { optional, ordered, refreshAll, rows, several, unlessEmpty } from "./lists.mjs";
import { refersTo, resolved } from "./schemas.mjs";

// Every roll has these, and they matter less than the game's own fields.
const LAST = ["label", "visibility", "pause"];
// The page fills these in, or has a better control for them. The rest are for programs.
export const NEVER_SHOWN = ["request", "clear", "dice", "undoes", "cascade", "id", "metadata", "external_id"];

const named = ({ name }, schema, context) => () => context.choices(refersTo(schema), name, context.holder(), schema["x-among"]);
const values = ({ owner, name }, schema, { labels }) => () =>
  schema.enum.map((value) => [value, labels.value(schema.definition, value, owner, name)]);

function map(field, context) {
  const { labels } = context;
  const keys = new Map([...context.keys(field.name), ...Object.keys(field.initial ?? {})].map((key) => [labels.key(key), key]));
  const known = h("datalist", { id: newId() }, [...keys.keys()].map((text) => option(text, text)));
  function pair([name, value] = []) {
    const key = input({ label: t("Name"), required: true, initial: name && labels.key(name), schema: {} });
    key.node.querySelector("input").setAttribute("list", known.id);
    const held = control({ label: t("Value"), required: true, initial: value, schema: field.schema.additionalProperties }, context);
    const read = () => held.read() !== undefined && [keys.get(key.read()) ?? key.read(), held.read()];
    return { node: h("div.pair", key.node, held.node), read };
  }
  const made = rows(field, Object.entries(field.initial ?? {}), pair, Object.fromEntries);
  made.node.append(known);
  return made;
}

function list(field, context) {
  const item = resolved(field.schema.items, context.defs);
  if (refersTo(item) && field.name === "order" && field.initial) return ordered(field, named(field, item, context));
  // A list of items that is left out may mean the usual one, which differs from none.
  if (refersTo(item)) return several({ ...field, offersNone: refersTo(item) === "item" }, named(field, item, context));
  if (item.enum) return several(field, values(field, item, context));
  const [only, ...others] = item.required ?? [];
  if (!others.length && refersTo(item.properties?.[only])) {
    const details = (id) => record(item, context, { fixed: { [only]: id }, isShown: (name) => name !== only });
    return several(field, named(field, item.properties[only], context), details);
  }
  const isMain = (name) => item.required?.includes(name) || refersTo(item.properties[name])?.startsWith("sheet/");
  // An item keeps its id, which no control shows.
  const draw = (initial) =>
    item.properties
      ? record(item, context, { initial, isMain, fixed: initial?.id && { id: initial.id } })
      : control({ label: t("Name"), schema: item, initial }, context);
  return rows(field, field.initial ?? (field.required ? [undefined] : []), draw, (all) => all);
}

function control(given, context) {
  const schema = resolved(given.schema, context.defs);
  const field = { ...given, schema };
  const oneOf = field.asChips ? chips : select;
  if (schema.enum) return oneOf(field, values(field, schema, context));
  if (refersTo(schema)) return oneOf(field, named(field, schema, context));
  if (schema.type === "boolean") return (field.initial ?? schema.default) === undefined ? yesOrNo(field) : checkbox(field);
  if (schema.type === "array") return list(field, context);
  if (schema.type !== "object") return input(field);
  if (!schema.properties) return map(field, context);
  const inner = record(schema, context, { initial: field.initial });
  if (schema.required?.length && !field.required) return optional(field, inner);
  return { ...inner, node: group(field.label, inner.node), read: () => unlessEmpty(inner.read(), field) };
}

/**
 * The controls of an object, whose labels go by its `owner`. Those that are not `isMain` are folded away with their
 * hints, after the node `more`. With `explained`, the main ones show their hints too, and with `asChips` their choices
 * are chips. `fixed` values are read and not shown.
 */
export function record(schema, outer, options) {
  const { initial = {}, fixed, isMain = () => true, isShown = () => true, owner = schema.definition, more, explained, asChips } = options;
  const required = schema.required ?? [];
  const controls = [];
  const valueOf = (wanted) => controls.find(({ name }) => name === wanted)?.read();
  const context = { ...outer, holder: () => valueOf("actor") ?? valueOf("character") ?? valueOf("from") ?? outer.holder() };
  const ranks = [(name) => ["actor", "name"].includes(name), (name) => name === "target" && required.includes(name), (name) => required.includes(name), isMain];
  const place = (name) => [...ranks, () => true].findIndex((has) => has(name)) + (required.includes(name) ? 0 : (LAST.indexOf(name) + 1) / (LAST.length + 1));
  const names = Object.keys(schema.properties ?? {}).filter((name) => isShown(name) && !NEVER_SHOWN.includes(name));
  for (const name of names.sort((a, b) => place(a) - place(b))) {
    const made = control({
      name, owner, label: outer.labels.field(owner, name), schema: schema.properties[name], required: required.includes(name),
      initial: initial[name], asChips: asChips && isMain(name),
    }, context);
    const hint = outer.labels.hint(owner, name);
    made.node.dataset.field = name;
    if (hint && (explained || !isMain(name))) withHint(made.node, hint);
    else if (hint) made.node.title = hint;
    controls.push({ ...made, name });
  }
  const [main, rest] = [true, false].map((wanted) => controls.filter(({ name }) => Boolean(isMain(name)) === wanted).map(({ node }) => node));
  const folded = (rest.length > 0 || more) && h("details", h("summary", t("More options")), h("div.fields", more, rest));
  const given = () => controls.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined);
  return {
    node: h("div.stack", main.length > 0 && h("div.fields", main), folded),
    read: () => ({ ...Object.fromEntries(given()), ...fixed }),
    refresh: () => refreshAll(controls),
  };
}
