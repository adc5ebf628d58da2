// The head of the Act card: which character acts, and how they stand.
import { openNewCharacter, openSheet } from "../sheet/sheets.mjs";
import { button } from "../ui/controls.mjs";
import { h, option } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { inPlay, resourceList, statusTags } from "./bars.mjs";
import { effectsList, effectsOf } from "./effects.mjs";
import { openMoreActions } from "./more-actions.mjs";

const NOBODY = "";

/** `onPick` is called when a person picks another. Returns `{node, character, refresh}`. `refresh(stays)` follows the turn. */
export function actorPicker(table, { onPick }) {
  const select = h("select", { "aria-label": t("Character"), onchange: () => pick(select.value) });
  const name = h("h3.grow");
  const sheet = button(t("Sheet"), () => openSheet(table, id), "quiet");
  const more = button(t("More…"), () => openMoreActions(table, id), "small", { "aria-label": t("More actions") });
  const standing = h("div");
  const advice = h("div.stack", h("p.note", t("You have no character yet. Ask the GM for one, or make your own.")),
    button(t("Make a character"), () => openNewCharacter(table)));
  let id, turn, wantsNobody = false;

  function pick(picked) {
    [id, wantsNobody] = [picked, picked === NOBODY];
    onPick();
  }

  function followTurn(mine, stays) {
    const acting = table.state.encounters.find(({ status, current }) => status !== "ended" && mine.some((one) => one.id === current));
    if (acting && acting.turn !== turn && !stays) id = acting.current;
    turn = acting?.turn;
  }

  function drawStanding({ character, slots, shared }) {
    const tags = [statusTags(table, character.statuses, "bad"), statusTags(table, slots, "good")];
    return h("div.character", resourceList([...inPlay(table, character), ...shared], tags), effectsList(table, character));
  }

  function refresh(stays) {
    const mine = table.state.characters.filter(table.plays);
    if (!mine.some((one) => one.id === id)) id = (!wantsNobody && mine[0]?.id) || NOBODY;
    followTurn(mine, stays);
    const character = table.character(id);
    const choices = [...mine.map((one) => [one.id, one.name]), ...(table.isGm ? [[NOBODY, t("Nobody")]] : [])];
    redraw(select, choices, (pair) => option(...pair));
    select.value = id;
    name.textContent = character?.name ?? "";
    select.hidden = choices.length < 2;
    name.hidden = !select.hidden || !character;
    sheet.hidden = more.hidden = !character;
    advice.hidden = table.isGm || mine.length > 0;
    const place = table.state.encounters.find((encounter) => encounter.id === character?.encounter)?.participants.find((one) => one.character === id);
    const shared = character?.kind === "pc" ? table.state.resources : [];
    redraw(standing, character ? [{ id, character, slots: place?.statuses ?? [], shared, effects: effectsOf(table, character) }] : [], drawStanding);
  }

  table.on("act", pick);
  return { node: h("div.actor", h("div.row", select, name, sheet, more), advice, standing), character: () => table.character(id), refresh };
}
