// Puts a value of a sheet into words, by its schema.
import { number, t } from "../ui/language.mjs";
import { resolved } from "./schemas.mjs";

const UNSAID = ["id", "key", "name", "label", "metadata"];

/** `place` is `{labels, defs, owner, name}`: the game's words, the schema's definitions, and whose field this is. */
export function described(value, given, place) {
  const { labels, defs, owner, name } = place;
  const schema = resolved(given, defs);
  if (schema.enum) return labels.value(schema.definition, value, owner, name);
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  if (typeof value === "number") return number(value);
  if (typeof value === "string") return labels.key(value);
  if (Array.isArray(value)) return value.map((item) => item.name ?? described(item, schema.items, place)).join(", ");
  if (schema.properties) return [value.name, ...numbersOf(value, schema, place)].filter(Boolean).join(", ");
  const pair = ([key, held]) => `${labels.key(key)}\u00a0${described(held, schema.additionalProperties, place)}`;
  return Object.entries(value).map(pair).join(", ");
}

const isEmpty = (value) => value === false || (typeof value === "object" && !Object.keys(value).length);

/** What sets one weapon, Power or the like apart, each as `{label, value, text}`. Defaults are left out. */
export function factsOf(item, given, { labels, defs }) {
  const { properties, definition: owner } = resolved(given, defs);
  const isTold = ([name, value]) => name in properties && !UNSAID.includes(name) && !isEmpty(value) && value !== properties[name].default;
  return Object.entries(item).filter(isTold).map(([name, value]) =>
    ({ label: labels.field(owner, name), value, text: described(value, properties[name], { labels, defs, owner, name }) }));
}

export const phrase = ({ label, value, text }) =>
  value === true ? label : typeof value === "number" ? `${label}\u00a0${text}` : t("{label}: {text}", { label, text });

/** Those facts as phrases, such as "Damage 5". */
export const numbersOf = (item, given, place) => factsOf(item, given, place).map(phrase);

/** The same for the item with that `id` in the list `field` of a character's sheet. */
export function numbersOnSheet(table, character, field, id) {
  const { properties, $defs: defs } = table.command("create_character").request_schema;
  const list = table.character(character)?.sheet?.[field];
  const item = Array.isArray(list) && list.find((held) => held.id === id);
  return item ? numbersOf(item, properties[field].items, { labels: table.labels, defs }) : [];
}
