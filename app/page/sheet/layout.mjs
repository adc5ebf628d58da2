// Sorts the fields of a game's sheet by how they are shown. It goes by their schemas, and so fits any game.
import { propertiesOf, resolved } from "../forms/schemas.mjs";

export const IDENTITY = ["name", "kind", "owner", "visibility"];
export const PROSE = ["journal", "notes"];
const FOR_PROGRAMS = ["external_id", "metadata"];

export const isNumber = (schema) => ["integer", "number"].includes(schema?.type);
const holdsScores = ({ properties, additionalProperties }) =>
  properties ? Object.values(properties).every(isNumber) : isNumber(additionalProperties);

/** `scores` are objects of numbers, `lists` have a command for each item, and the rest are `plain`. */
export function layoutOf(table) {
  const create = table.command("create_character");
  const defs = create.request_schema.$defs;
  const schemaOf = (name) => resolved(propertiesOf(create)[name], defs);
  const own = Object.keys(propertiesOf(create)).filter((name) => ![...IDENTITY, ...PROSE, ...FOR_PROGRAMS].includes(name));
  const forItem = (name, method) =>
    table.game.commands.find((command) => command.method === method && command.path.endsWith(`/{character_id}/${name}/{item_id}`));

  function listOf(name) {
    const item = resolved(schemaOf(name).items, defs);
    return { name, item, key: "id" in item.properties ? "id" : "key", put: forItem(name, "PUT"), remove: forItem(name, "DELETE") };
  }

  const lists = own.filter((name) => forItem(name, "PUT")).map(listOf);
  const scores = own.filter((name) => holdsScores(schemaOf(name)));
  const plain = own.filter((name) => !scores.includes(name) && !forItem(name, "PUT"));
  const bars = table.game.resources.filter(({ holder }) => holder === "character").map(({ key }) => key);
  return { create, defs, schemaOf, lists, scores, plain, bars, label: (name) => table.labels.field(create.name, name) };
}

/** A character as one object, in the shape that creates it. */
export const valuesOf = (character) => character && { ...character, ...character.sheet };
export const nameOf = (item) => item.name ?? item.label ?? item.key;
export const pick = (whole, names) => Object.fromEntries(Object.entries(whole).filter(([name]) => names.includes(name)));
