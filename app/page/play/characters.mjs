// The table's resources, and each character's bars, statuses, effects and gear.
import { openNewCharacter, openSheet } from "../sheet/sheets.mjs";
import { button } from "../ui/controls.mjs";
import { card, fill, h, tag } from "../ui/dom.mjs";
import { redraw } from "../ui/redraw.mjs";

function resource({ label, current, max }) {
  if (max === undefined) return h("div.counter", h("span", label), h("b", current));
  const meter = { role: "meter", "aria-label": label, "aria-valuenow": current, "aria-valuemax": max };
  return h("div.gauge", h("span", label), h("span.bar", meter, h("i", { "--share": max && current / max })),
    h("b", `${current}/${max}`));
}

const resourceList = (resources) => [
  h("div.gauges", resources.filter(({ max }) => max !== undefined).map(resource)),
  h("div.chips", resources.filter(({ max }) => max === undefined).map(resource)),
];

function effectRow(table, { id, name, detail, rounds_left, visibility, mayEnd }) {
  const end = () => table.run(table.command("remove_effect"), undefined, { effect: id });
  return h("li.chips", tag(name, "accent"), visibility && tag("Secret"), h("span.grow", detail),
    rounds_left && h("span", `${rounds_left} left`), mayEnd && button("End", end, "quiet", { "aria-label": `End ${name}` }));
}

function effectsOf(table, { effects_by_id = {} }) {
  const oldestFirst = Object.keys(effects_by_id).sort().map((id) => effects_by_id[id]);
  return oldestFirst.map((effect) => ({ ...effect, mayEnd: table.plays(table.character(effect.source)) }));
}

function characterRow(table, { id, name, kind, visibility, statuses, resources, items, sheet, player, effects }) {
  const sheetButton = sheet && button("Sheet", () => openSheet(table, id), "quiet", { "aria-label": `${name}'s sheet` });
  return h("li.character",
    h("div.row",
      h("div.chips.grow", h("h3", name), kind === "npc" && tag(visibility === "hidden" ? "Hidden NPC" : "NPC"),
        player && tag(player, "accent"), statuses.map((status) => tag(String(status), "bad"))),
      sheetButton),
    resourceList(resources),
    effects.length > 0 && h("ul.items", effects.map((effect) => effectRow(table, effect))),
    h("ul.items", items.map((item) => h("li", item.name, " ", h("span", item.detail)))));
}

export function charactersCard(table) {
  const list = h("ul.rows");
  const shared = h("div.stack");
  const empty = h("p.note", "Nobody is here yet.");
  const add = button("Add", () => openNewCharacter(table), "small", { "aria-label": "Add a character" });
  const pool = card("Table resources", null, shared);
  table.on("state", () => {
    const { characters, resources } = table.state;
    pool.hidden = !resources.length;
    empty.hidden = characters.length > 0;
    add.hidden = table.me.role === "spectator";
    fill(shared, resourceList(resources));
    const rows = characters.map((character) => (
      { ...character, player: table.member(character.owner)?.name, effects: effectsOf(table, character) }));
    redraw(list, rows, (row) => characterRow(table, row));
  });
  return [pool, card("Characters", add, list, empty)];
}
