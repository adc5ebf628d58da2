// What a field can name, by its schema's `x-refers-to`.
import { number } from "../ui/language.mjs";

const named = (things) => things.map(({ id, name }) => [id, name]);

function onSheet({ labels }, { sheet }, field, withNumbers) {
  const held = sheet?.[field] ?? [];
  if (Array.isArray(held)) return named(held);
  return Object.entries(held).map(([key, value]) => [key, withNumbers ? `${labels.key(key)}\u00a0${number(value)}` : labels.key(key)]);
}

function itemsOf({ items, sheet }, among) {
  const fits = (item) => Object.entries(among.where).every(([name, value]) => item[name] === value);
  return among && sheet ? (sheet[among.list] ?? []).filter(fits) : items;
}

// Those in the holder's fight come first, and among them the other side. A PC who is out may still be healed.
function targets(table, holder) {
  const isNear = ({ encounter }) => encounter === holder?.encounter;
  const place = (one) => (one === holder ? 8 : 0) + (isNear(one) ? 0 : 4) + (table.isOut(one) ? 2 : 0) + (one.kind === holder?.kind ? 1 : 0);
  const statuses = (one) => one.statuses.map((status) => table.labels.term("status", status)).join(", ");
  return table.state.characters
    .filter((one) => !one.unapproved && !(one.kind === "npc" && table.isOut(one)))
    .sort((a, b) => place(a) - place(b))
    .map((one) => [one.id, table.isOut(one) ? `${one.name} (${statuses(one)})` : one.name, holder?.encounter && !isNear(one)]);
}

function characters(table, { field, command, encounter }, holder) {
  const all = table.state.characters;
  if (["target", "targets"].includes(field)) return targets(table, holder).filter(([, , isOutside]) => !(isOutside && command === "declare"));
  if (["actor", "source", "from", "surging"].includes(field)) return named(all.filter(table.plays));
  if (["after", "between"].includes(field)) return named(all.filter((one) => one.encounter === encounter && one !== holder));
  if (field === "participants" || command === "join_encounter") return named(all.filter((one) => !one.encounter && !one.unapproved));
  return named(field === "to" ? all.filter((one) => one !== holder) : all);
}

/**
 * For the field of that name, lists of a value, its label and whether it is far-fetched, as a target outside the fight
 * is. With no `holder`, what any character has.
 */
export function choicesOf(what, table, { field, command, holder: id, encounter, among }) {
  const { members, encounters } = table.state;
  const holder = table.character(id);
  const holders = holder ? [holder] : table.state.characters;
  const [kind, part] = what.split("/");
  const lists = {
    character: () => characters(table, { field, command, encounter }, holder).filter(([one]) => among?.except !== "actor" || one !== id),
    member: () => named(members.filter(({ role, revoked }) => role === "player" && !revoked)),
    encounter: () => named(encounters.filter(({ status }) => status !== "ended")),
    effect: () => named(encounters.find(({ id }) => id === encounter)?.effects ?? []),
    roll: () => table.recentRolls.filter(({ status }) => status === "resolved").map(({ id, summary }) => [id, summary]),
    item: () => holders.flatMap((one) => named(itemsOf(one, among))),
    // A counter is the owner's to adjust, and the game's own resources are the GM's.
    resource: () => (holder ?? table.state).resources
      .filter(({ key }) => table.isGm || !table.game.resources.some((own) => own.key === key))
      .map(({ key, label }) => [key, label]),
    sheet: () => holders.flatMap((character) => onSheet(table, character, part, holders.length === 1)),
  };
  return [...new Map((lists[kind]?.() ?? []).map((choice) => [choice[0], choice])).values()];
}

/** The keys that sheets have in the map of that name, to suggest for another. */
export function keysOf(field, { state, game }) {
  const sheets = [...state.characters.map(({ sheet }) => sheet), ...game.samples];
  return [...new Set(sheets.flatMap((sheet) => Object.keys(sheet?.[field] ?? {})))];
}
