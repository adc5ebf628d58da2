// The effects that a character is under.
import { button } from "../ui/controls.mjs";
import { h, tag, toast } from "../ui/dom.mjs";
import { t, tn } from "../ui/language.mjs";
import { explain } from "../ui/problems.mjs";

const privateEffects = new WeakMap();

/** Oldest first. */
export function effectsOf(table, { id, effects_by_id = {} }) {
  const mine = privateEffects.get(table)?.filter(({ target }) => target === id) ?? [];
  const all = { ...Object.fromEntries(mine.map((effect) => [effect.id, effect])), ...effects_by_id };
  return Object.keys(all).sort().map((key) => ({ ...all[key], mayEnd: table.plays(table.character(all[key].source)) }));
}

function effectRow(table, { id, name, detail, rounds_left, visibility, mayEnd }) {
  const end = () => table.run(table.command("remove_effect"), undefined, { effect: id });
  return h("li.chips", tag(name, "accent"), visibility && tag(t("Secret")),
    h("span.grow", [detail, rounds_left && tn(rounds_left, "{count} round left", "{count} rounds left")].filter(Boolean).join(" · ")),
    mayEnd && button(t("End"), end, "quiet", { "aria-label": t("End {name}", { name }), "data-command": "remove_effect" }));
}

export const effectsList = (table, character) => h("ul.items", effectsOf(table, character).map((effect) => effectRow(table, effect)));

/** A player's private effects are in no snapshot, so the characters are read whenever those may have changed. */
export function followPrivateEffects(table) {
  let asked = 0;
  async function read(turn) {
    const effects = [];
    let page;
    do {
      page = await table.get("characters", { after: page?.next });
      effects.push(...page.items.flatMap((character) => character.effects ?? []));
    } while (page.next);
    if (turn !== asked) return;
    privateEffects.set(table, effects.filter(({ visibility }) => visibility === "private"));
    table.emit("state");
  }
  const reread = () => table.me.role === "player" && read(++asked).catch((error) => toast(explain(error)));
  const mayChange = ({ events = [], undoes }) =>
    undoes || privateEffects.get(table)?.length || events.some(({ type }) => type.startsWith("effect_"));
  table.on("snapshot", reread);
  table.on("state", (entry) => entry && mayChange(entry) && reread());
}
