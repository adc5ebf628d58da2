// The bar that says whose turn it is, with the one button that moves the fight on.
import { openCommand, titleOf } from "../forms/command-form.mjs";
import { openEdit } from "../forms/edits.mjs";
import { propertiesOf, requiredOf, turnField } from "../forms/schemas.mjs";
import { consequences } from "../manage/disclose.mjs";
import { button } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h } from "../ui/dom.mjs";
import { listed, t } from "../ui/language.mjs";
import { arriving } from "../ui/presses.mjs";
import { redraw } from "../ui/redraw.mjs";
import { isInEncounter, isPlaced } from "./abilities.mjs";

export const underWay = (table) => table.state.encounters.filter(({ status }) => status !== "ended");
export const isMyTurn = (table, { current }) => {
  const character = table.character(current);
  return Boolean(character) && table.mayWrite && (character.owner ?? (table.isGm && table.me.id)) === table.me.id;
};

// It rolls for the whole fight, and needs to be told nothing: the start, or the resolving of an exchange.
const movesOn = (command) => isInEncounter(command) && command.gm_only && command.preview_path && !requiredOf(command).length;

async function ending(table, encounter) {
  const { would_show: opened = [] } = await table.run(table.command("disclose"), { encounter: encounter.id, dry_run: true });
  return {
    title: t("End {name}?", { name: encounter.name }),
    note: t("The order, and whatever lasts only for this fight, will be gone."),
    initial: { disclose: false },
    remarks: ({ disclose }) => disclose && h("div.stack", consequences({}, opened)),
  };
}

function openManaging(table, encounter, command, options) {
  const ids = { encounter: encounter.id };
  if (command.method === "PATCH") return openEdit(table, command, encounter, { ids });
  const order = "order" in propertiesOf(command) ? encounter.participants.map(({ character }) => character) : undefined;
  openCommand(table, command, {
    ids,
    initial: { order },
    fixed: turnField(command) ? { [turnField(command)]: encounter.turn } : {},
    submit: titleOf(table, command),
    ...options,
  });
}

function openManage(table, id, canMoveOn) {
  const encounter = underWay(table).find((one) => one.id === id);
  // Those that are about one participant are in that one's row.
  const isPersonal = (command) => command.name !== "join_encounter" && ["character", "actor"].some((name) => requiredOf(command).includes(name));
  const isOffered = (command) =>
    turnField(command) ? encounter.turn : command.gm_only && !isPlaced(command) && !isPersonal(command) && (canMoveOn || !movesOn(command));
  const commands = table.game.commands.filter((command) => isInEncounter(command) && isOffered(command));
  dialog(encounter.name, (close) => {
    async function open(command) {
      const options = command.name === "end_encounter" ? await ending(table, encounter) : undefined;
      close();
      openManaging(table, encounter, command, options);
    }
    return h("div.commands", commands.map((command) => button(titleOf(table, command), () => open(command))));
  });
}

function standing(table, encounter) {
  const { name, status, round, current, turn, participants } = encounter;
  const when = round ? t("Round {round}", { round }) : table.labels.term("status", status);
  const nameOf = (id) => table.character(id)?.name;
  const ready = participants.filter(({ statuses }) => statuses.includes("declared")).map(({ character }) => nameOf(character));
  const isOwn = table.character(current)?.owner === table.me.id;
  const whose = !turn ? name : isOwn ? t("Your turn") : current ? t("{name}'s turn", { name: nameOf(current) }) : t("The GM's turn");
  return [h("strong", whose), h("small", [when, ready.length > 0 && t("Declared: {names}", { names: listed(ready) })].filter(Boolean).join(" · "))];
}

function turnBar(table, id) {
  const ids = { encounter: id };
  const [endTurn, moveOn] = [turnField, movesOn].map((is) => table.game.commands.find(is));
  // The turn that is shown, so that a press cannot end one that began unseen.
  let turn, askedFor;
  const end = endTurn && button(titleOf(table, endTurn), () => table.run(endTurn, { [turnField(endTurn)]: turn }, ids), "primary", { "data-command": endTurn.name });
  const go = moveOn && button(titleOf(table, moveOn), () => table.run(moveOn, {}, ids), "primary", { hidden: true, "data-command": moveOn.name });
  const manage = button(t("Manage"), () => openManage(table, id, Boolean(go) && !go.hidden));
  const text = h("p.grow", { role: "status" });
  const node = h("div.turn.row", text, manage, go, end);

  // The server says whether it makes sense now: an encounter starts only once.
  async function askToMoveOn(hash) {
    node.setAttribute("aria-busy", "true");
    const isRefused = await table.preview(moveOn, {}, ids).then(() => false, ({ problem }) => Boolean(problem));
    if (hash !== askedFor) return;
    go.hidden = isRefused;
    node.removeAttribute("aria-busy");
  }

  function refresh(encounter) {
    if (turn && turn !== encounter.turn) arriving(node);
    turn = encounter.turn;
    const parts = standing(table, encounter);
    if (parts.map((part) => part.textContent).join("") !== text.textContent) fill(text, parts);
    node.classList.toggle("mine", isMyTurn(table, encounter));
    manage.hidden = !(table.isGm && table.mayWrite);
    if (end) end.hidden = !(turn && table.plays(table.character(encounter.current)));
    if (go && (turn || manage.hidden)) go.hidden = true;
    else if (go && askedFor !== table.state.hash) askToMoveOn((askedFor = table.state.hash));
  }
  return { node, refresh };
}

export function turnBars(table) {
  const node = h("section.turns", { "aria-label": t("Turn") });
  const bars = new Map();
  table.on("state", () => {
    const encounters = underWay(table);
    node.hidden = !encounters.length;
    redraw(node, encounters.map(({ id }) => ({ id })), ({ id }) => bars.set(id, turnBar(table, id)).get(id).node);
    for (const encounter of encounters) bars.get(encounter.id).refresh(encounter);
  });
  return node;
}
