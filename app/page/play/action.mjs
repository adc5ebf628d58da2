// Who acts, with their bars, their few actions and the form of the chosen one.
import { titleOf } from "../forms/command-form.mjs";
import { chips } from "../forms/inputs.mjs";
import { requiredOf } from "../forms/schemas.mjs";
import { fill, h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { arriving } from "../ui/presses.mjs";
import { explain } from "../ui/problems.mjs";
import { abilitiesOf, declarable, isDeclaration, isOwnRoll } from "./abilities.mjs";
import { actorPicker } from "./actor.mjs";
import { lasting, rollForm } from "./roll-form.mjs";

// Entries come in bursts, and one question serves for them all.
const SETTLE_MS = 120;

/** The rolls on offer, by name: `{roll, now, declaration}`, for one that can be made now, declared, or both. */
function offersIn(table, abilities) {
  const declaration = abilities.find(({ command, available }) => available && isDeclaration(command))?.command;
  const offers = abilities.filter(({ command }) => isOwnRoll(command)).map(({ command: roll, available }) =>
    ({ roll, now: available, declaration: declaration && declarable(declaration).includes(roll.name) ? declaration : undefined }));
  return new Map([...offers, { roll: table.command("roll_dice"), now: true }].map((offer) => [offer.roll.name, offer]));
}

const isOpen = ({ now, declaration }) => now || Boolean(declaration);

// In a fight, the likeliest roll is one that is made at somebody.
function likeliest(table, character, offers) {
  const open = [...offers.values()].filter(isOpen).map(({ roll }) => roll);
  const fight = table.state.encounters.find(({ id }) => id === character?.encounter);
  const fits = (roll) => (fight.status === "active" ? requiredOf(roll).includes("target") : roll.name === "initiative");
  return ((fight && open.find(fits)) ?? open[0]).name;
}

export function actionCard(table) {
  const [actions, timing, holder, problem] = [h("div.actions"), h("div.timing"), h("div"), h("p.problem", { role: "alert" })];
  const body = h("div.stack", actions, timing, holder);
  const who = actorPicker(table, { onPick: () => update() });
  const node = h("section.card.act.stack", { "aria-label": t("Act") }, who.node, problem, body);
  const isTyped = () => Boolean(holder.querySelector("[data-typed]"));
  const kept = new Map();
  let offers, offersFor, askedFor, timer, moment, chosen, isNow = false, shown, drawnAs, listedAs;

  function drawForm(character, { roll, now, declaration }) {
    const declared = now && isNow ? undefined : declaration;
    const { role, trusted, physical_dice } = table.me;
    const wanted = JSON.stringify([character?.id, roll.name, declared?.name, role, trusted, physical_dice]);
    if (wanted === drawnAs) return shown.refresh();
    drawnAs = wanted;
    const key = `${character?.id} ${roll.name}`;
    function done(_, sent) {
      kept.set(key, lasting(roll, sent));
      const hadFocus = holder.contains(document.activeElement);
      drawnAs = undefined;
      draw();
      if (hadFocus) holder.querySelector(".submit button")?.focus({ preventScroll: true });
    }
    shown = rollForm(table, roll, { character, declaration: declared, initial: kept.get(key), done });
    fill(holder, shown.node);
  }

  function picker(label, initial, choices, onPick) {
    const made = chips({ label, required: true, initial, schema: {} }, () => choices);
    made.node.oninput = () => (onPick(made.read()), draw());
    return made.node;
  }

  function draw() {
    const character = who.character();
    body.hidden = offersFor !== character?.id || !offers;
    if (body.hidden) return;
    if (!offers.has(chosen)) chosen = likeliest(table, character, offers);
    // The chosen one stays when it is no longer possible, or another would take its place under the finger.
    const listed = [...offers].filter(([name, offer]) => isOpen(offer) || name === chosen)
      .map(([name, { roll }]) => [name, name === "roll_dice" ? t("Dice") : titleOf(table, roll)]);
    const offer = offers.get(chosen);
    const wanted = JSON.stringify([character?.id, listed]);
    if (wanted !== listedAs || actions.querySelector(":checked").value !== chosen) {
      const hadFocus = actions.contains(document.activeElement);
      fill(actions, picker(t("Action"), chosen, listed, (name) => (chosen = name)));
      if (hadFocus) actions.querySelector(":checked").focus();
      listedAs = wanted;
    }
    timing.hidden = !(offer.now && offer.declaration);
    drawForm(character, offer);
  }

  async function ask(id, asked) {
    const abilities = id ? await abilitiesOf(table, id).catch((error) => error) : [];
    if (asked !== askedFor) return;
    node.removeAttribute("aria-busy");
    fill(problem, abilities instanceof Error && explain(abilities));
    if (abilities instanceof Error) return void (askedFor = undefined);
    const fight = table.state.encounters.find((encounter) => encounter.id === table.character(id)?.encounter);
    const now = JSON.stringify([id, fight?.status, fight?.turn && fight.current === id && fight.turn, table.character(id)?.statuses]);
    if (now !== moment && (id !== offersFor || !isTyped())) chosen = undefined;
    [offers, offersFor, moment] = [offersIn(table, abilities), id, now];
    draw();
  }

  function update(entry) {
    node.hidden = !table.mayWrite;
    if (node.hidden) return;
    const before = who.character()?.id;
    // A half-filled roll outlasts a turn that somebody else has ended.
    who.refresh(isTyped() && entry?.by !== table.me.id);
    if (before && before !== who.character()?.id) arriving(node);
    draw();
    const id = who.character()?.id;
    const wanted = `${id} ${table.state.hash}`;
    if (wanted === askedFor) return;
    askedFor = wanted;
    node.setAttribute("aria-busy", "true");
    clearTimeout(timer);
    timer = setTimeout(ask, id === offersFor ? SETTLE_MS : 0, id, wanted);
  }

  fill(timing, picker(t("When"), "later", [["later", t("Declare it")], ["now", t("Roll it now")]], (when) => (isNow = when === "now")));
  table.on("state", update);
  return node;
}
