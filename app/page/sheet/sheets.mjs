// A character's sheet, which follows the table while it is open.
import { effectsList, effectsOf } from "../play/effects.mjs";
import { button } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h, tag, toast } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { approvalOf, draftNotice } from "./approval.mjs";
import { editable, openHandOver, openOverride, openRemoval, openSheetEdit } from "./editing.mjs";
import { saveSheet } from "./files.mjs";
import { PROSE, layoutOf } from "./layout.mjs";
import { mayRemove, maySend } from "./rights.mjs";
import { bars, items, plain, prose, scores, section } from "./sections.mjs";
import { tell } from "./sending.mjs";

export { openNewCharacter } from "./creating.mjs";

function heading(table, character) {
  const { id, name, kind, visibility, statuses } = character;
  const player = table.member(character.owner)?.name;
  const seen = { hidden: t("Hidden from the players"), name_only: t("Players see only the name"), public: t("Players see the sheet") };
  const title = t("Edit {name}", { name });
  const draw = () => h("div.row",
    h("div.chips.grow",
      kind === "npc" && tag(t("NPC")),
      player ? tag(t("Played by {name}", { name: player }), "accent") : kind === "pc" && tag(t("No player yet")),
      table.isGm && kind === "npc" && tag(seen[visibility]),
      statuses.filter((status) => status !== "unapproved").map((status) => tag(table.labels.term("status", status), "bad"))),
    editable(table, character).length > 0 && button(t("Edit sheet"), () => openSheetEdit(table, id, title), "small"));
  return { id: "heading", shows: [name, kind, visibility, statuses, player], draw };
}

function effects(table, character) {
  const shows = effectsOf(table, character);
  return shows.length > 0 && { id: "effects", shows, draw: () => section(t("Effects"), null, effectsList(table, character)) };
}

function tools(table, character) {
  const { id, kind, visibility } = character;
  const mayEdit = (field) => editable(table, character).includes(field);
  const show = async (wanted) => tell(await table.run(table.command("edit_character"), { visibility: wanted }, { character: id }));
  const draw = () => h("div.chips.sheet-tools",
    mayEdit("owner") && button(t("Hand to a player"), () => openHandOver(table, id), "small"),
    mayEdit("visibility") && kind === "npc" && !character.owner && (visibility === "hidden"
      ? button(t("Show to the players"), () => show("name_only"), "small")
      : button(t("Hide from the players"), () => show("hidden"), "small")),
    maySend(table, table.command("override"), character) && button(table.labels.term("command", "override"), () => openOverride(table, id), "small"),
    character.sheet && button(t("Save as a file"), () => saveSheet(table, id), "small"),
    mayRemove(table, character) && button(table.labels.term("command", "remove_character"), () => openRemoval(table, id), "small.danger"));
  return { id: "tools", shows: [kind, visibility, character.encounter, Boolean(character.sheet)], draw };
}

// The top, the two columns and the foot.
function partsOf(table, layout, character) {
  const draft = character.unapproved && { id: "draft", shows: [character.name, approvalOf(table, character)], draw: () => draftNotice(table, character) };
  const top = [heading(table, character), draft, bars(table, layout, character), effects(table, character)];
  if (!character.sheet) {
    const secret = { id: "secret", draw: () => h("p.note", t("The GM keeps the rest of this sheet secret.")) };
    return [[...top, secret], [], [], []];
  }
  const lists = (isWanted) => layout.lists.filter(({ name }) => isWanted(name)).map((list) => items(table, layout, character, list));
  return [
    top,
    [plain(table, layout, character), ...layout.scores.map((name) => scores(table, layout, character, name)), ...lists((name) => name === "counters")],
    lists((name) => name !== "counters"),
    [...PROSE.map((name) => prose(table, layout, character, name)), tools(table, character)],
  ];
}

export function openSheet(table, id) {
  const layout = layoutOf(table);
  const areas = [h("div.sheet-top"), h("div.sheet-column"), h("div.sheet-column"), h("div.sheet-foot")];
  const body = h("div.sheet-body", areas);
  let { name } = table.character(id);

  function draw(character) {
    // What each part offers rests on these.
    const rights = [table.me, table.mayWrite, table.state.house_rules, character.owner, character.unapproved];
    partsOf(table, layout, character).forEach((parts, n) =>
      redraw(areas[n], parts.filter(Boolean).map((part) => ({ ...part, rights })), (part) => part.draw()));
  }

  function follow(close) {
    const character = table.character(id);
    if (!character) return close(), toast(t("{name} is no longer at the table.", { name }));
    ({ name } = character);
    body.closest("dialog").setAttribute("aria-label", name);
    fill(body.closest("dialog").querySelector("h2"), name);
    draw(character);
  }

  draw(table.character(id));
  dialog(name, (close, closed) => (table.on("state", () => body.isConnected && follow(close), closed), body), "wide.sheet");
}
