// Everyone in the story: those in a fight in its order, and then the rest.
import { openNewCharacter, openSheet } from "../sheet/sheets.mjs";
import { button } from "../ui/controls.mjs";
import { card, fill, h, tag } from "../ui/dom.mjs";
import { number, t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { inPlay, resourceList, statusTags } from "./bars.mjs";
import { effectsList, effectsOf } from "./effects.mjs";
import { openMoreActions } from "./more-actions.mjs";
import { underWay } from "./turns.mjs";

// All that a row shows, so that it is drawn again only when that changes.
function rowOf(table, character, place) {
  const { id, name, kind, visibility, statuses, owner, effects_by_id } = character;
  return {
    id, name, kind, visibility, statuses, effects_by_id, resources: inPlay(table, character), ...place,
    player: table.member(owner)?.name, hasSheet: Boolean(character.sheet), isMine: table.plays(character),
    isOut: table.isOut(character), effects: effectsOf(table, character),
  };
}

function characterRow(table, row) {
  const { id, name, kind, visibility, statuses, resources, player, hasSheet, isMine, isOut, isCurrent, count, slots = [] } = row;
  const title = isMine ? button(name, () => table.emit("act", id), "name", { "aria-label": t("Act as {name}", { name }) }) : name;
  return h(isOut ? "li.character.out" : "li.character", { "aria-current": isCurrent || undefined },
    h("div.row", count !== undefined && h("b.count", number(count)), h("h3.grow", title),
      hasSheet && button(t("Sheet"), () => openSheet(table, id), "quiet", { "aria-label": t("{name}'s sheet", { name }) }),
      isMine && button("⋯", () => openMoreActions(table, id), "quiet", { "aria-label": t("Actions for {name}", { name }) })),
    resourceList(resources, player && tag(player, "accent"), kind === "npc" && visibility === "hidden" && tag(t("Hidden")),
      statusTags(table, statuses, "bad"), !isOut && statusTags(table, slots)),
    effectsList(table, row));
}

function fightCard(table) {
  const [title, detail, order, pairs] = [h("h2"), h("small"), h("ol.order"), h("ul.items.pairs")];
  const node = h("section.card", h("header", title, detail), order, pairs);
  function refresh(encounter) {
    node.setAttribute("aria-label", encounter.name);
    fill(title, encounter.name);
    fill(detail, encounter.detail);
    const rows = encounter.participants.filter(({ character }) => table.character(character)).map((place) =>
      rowOf(table, table.character(place.character), {
        count: place.exact_initiative ?? place.initiative, slots: place.statuses, isCurrent: place.character === encounter.current,
      }));
    redraw(order, rows, (row) => characterRow(table, row));
    fill(pairs, encounter.pairs?.map(({ characters, detail: text }) =>
      h("li", characters.map((id) => table.character(id)?.name).join(" ↔ "), " ", h("span", text))));
  }
  return { node, refresh };
}

export function charactersCards(table) {
  const [fights, list, shared] = [h("div.fights"), h("ul.order"), h("div.stack")];
  const cards = new Map();
  const empty = h("p.note", t("Nobody is here yet."));
  const add = button(t("Add"), () => openNewCharacter(table), "small", { "aria-label": t("Add a character") });
  const pool = card(t("Table resources"), null, shared);
  table.on("state", () => {
    const { characters, resources } = table.state;
    const encounters = underWay(table);
    pool.hidden = !resources.length;
    empty.hidden = characters.length > 0;
    add.hidden = !table.mayWrite;
    fill(shared, resourceList(resources));
    redraw(fights, encounters.map(({ id }) => ({ id })), ({ id }) => cards.set(id, fightCard(table)).get(id).node);
    for (const encounter of encounters) cards.get(encounter.id).refresh(encounter);
    const others = characters.filter((character) => !encounters.some(({ id }) => id === character.encounter));
    redraw(list, others.map((character) => rowOf(table, character)), (row) => characterRow(table, row));
  });
  return [fights, pool, card(t("Characters"), add, list, empty)];
}
