// The control for attributes, skills and the like: a grid of numbers, to which a map can add its own.
import { keysOf } from "../forms/choices.mjs";
import { group, input } from "../forms/inputs.mjs";
import { rows } from "../forms/lists.mjs";
import { h, newId, option } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { fault } from "../ui/problems.mjs";

// The keys that the game defines. One that no sheet has yet goes with the others.
function gamesKeys(table, layout, name) {
  const defined = Object.keys(table.game.labels ?? {}).filter((key) => key.startsWith("key.")).map((key) => key.slice("key.".length));
  const here = keysOf(name, table);
  const elsewhere = [...layout.plain, ...layout.scores.filter((other) => other !== name).flatMap((other) => keysOf(other, table))];
  const seen = here.filter((key) => defined.includes(key));
  return seen.length ? [...seen, ...defined.filter((key) => !elsewhere.includes(key))] : [];
}

function newScores(table, name, label, schema, shown) {
  const suggested = keysOf(name, table).filter((key) => !shown.includes(key));
  const known = h("datalist", { id: newId() }, suggested.map((key) => option(key, key)));
  function pair() {
    const key = input({ label: t("Name"), required: true, schema: { maxLength: 100 } });
    const value = input({ label: t("Value"), required: true, schema });
    key.node.querySelector("input").setAttribute("list", known.id);
    return { node: h("div.pair", key.node, value.node), read: () => [key.read()?.trim(), value.read()] };
  }
  const made = rows({ label, initial: [] }, [], pair, (pairs) => pairs);
  made.node.append(known);
  return made;
}

export function scoreInputs(table, layout, name, initial) {
  const { properties, additionalProperties, definition } = layout.schemaOf(name);
  const fixed = properties ? Object.keys(properties) : gamesKeys(table, layout, name);
  const keys = [...new Set([...fixed, ...Object.keys(initial ?? {})])];
  const cells = keys.map((key) => {
    const label = properties ? table.labels.field(definition, key) : table.labels.key(key);
    const cell = input({ label, initial: initial?.[key], schema: properties?.[key] ?? additionalProperties });
    cell.node.dataset.field = key;
    return cell;
  });
  const added = !properties && newScores(table, name, layout.label(name), additionalProperties, keys);
  const node = added ? added.node : group(layout.label(name));
  const mayEmpty = added && keys.some((key) => !fixed.includes(key));
  node.dataset.field = name;
  node.querySelector("legend").after(
    h("div.score-inputs", cells.map((cell) => cell.node)), mayEmpty ? h("small.hint", t("Empty a number to take it off the sheet.")) : "");

  function read(kind) {
    const scores = new Map(keys.map((key, n) => [key, cells[n].read()]).filter(([, value]) => value !== undefined));
    for (const [key, value] of added ? added.read() : []) {
      const isTaken = [...scores.keys()].some((held) => [held, table.labels.key(held)].some((text) => text.toLowerCase() === key?.toLowerCase()));
      if (!key || isTaken) throw fault(name, key ? t("{name} is there already.", { name: key }) : t("Give each one a name."));
      scores.set(key, value);
    }
    // Left blank, a PC has the defaults that the form shows, and an NPC may have none.
    return scores.size || initial || (properties && kind === "pc") ? { [name]: Object.fromEntries(scores) } : {};
  }
  return { node, read };
}
