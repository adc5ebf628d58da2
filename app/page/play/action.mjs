// Who acts, what they do, and that command's form.
import { commandForm } from "../forms/command-form.mjs";
import { propertiesOf } from "../forms/schemas.mjs";
import { card, fill, h, labelled, option } from "../ui/dom.mjs";
import { redraw } from "../ui/redraw.mjs";

const GMS_OWN = ["gm_only", "gm_judgment"];
const actorField = (command) => ["actor", "source", "character", "from"].find((name) => name in propertiesOf(command));
const needsOnly = (command, ids) => [...command.path.matchAll(/\{(\w+)_id\}/g)].every(([, of]) => ids[of]);
// The game's own rolls first, then free dice, then the rest.
const rank = (command) => (!command.preview_path ? 2 : command.name === "roll_dice" ? 1 : 0);

function choose(select, pairs) {
  const before = select.value;
  redraw(select, pairs, (pair) => option(...pair));
  select.value = pairs.some(([value]) => value === before) ? before : pairs[0][0];
}

/** `onSent` is called after each command that the server accepts. */
export function actionCard(table, onSent) {
  const actor = h("select", { onchange: update });
  const action = h("select", { onchange: update });
  const holder = h("div");
  const reason = h("p.note.refused");
  const advice = h("p.note", "You have no character yet. Ask the GM for one, or add your own.");
  const node = card("Act", null,
    h("div.stack", advice, h("div.fields.acting", labelled("Character", actor), labelled("Action", action)), reason, holder));
  // Read when it is sent, so that a form outlasts the start of a fight.
  const ids = {
    campaign: true,
    get encounter() {
      return table.character(actor.value)?.encounter;
    },
  };
  let shown, drawnFor, timer, turn, checkedFor;
  let refusals = new Map(), unsent = false;
  node.addEventListener("input", () => (unsent = true));

  function offered(character) {
    const can = (command) =>
      character ? actorField(command) && !GMS_OWN.includes(refusals.get(command.name)?.code) : command.name === "roll_dice";
    return table.game.commands
      .filter((command) => !command.gm_only && needsOnly(command, ids) && can(command))
      .sort((a, b) => rank(a) - rank(b));
  }

  async function checkAvailability(id) {
    const { items } = await table.get(`characters/${id}/commands`).catch(() => ({}));
    if (!items || id !== actor.value) return;
    refusals = new Map(items.filter(({ available }) => !available).map((item) => [item.command, item]));
    drawForm();
  }

  function drawForm() {
    const character = table.character(actor.value);
    choose(action, offered(character).map(({ name, summary }) => [name, summary]));
    const command = table.command(action.value);
    // A roll's preview gives its own reason.
    fill(reason, !command.preview_path && refusals.get(command.name)?.reason);
    const { role, trusted, physical_dice } = table.me;
    const wanted = JSON.stringify([actor.value, action.value, role, trusted, physical_dice]);
    if (wanted === drawnFor) return;
    drawnFor = wanted;
    shown = commandForm(table, command, {
      ids,
      fixed: character ? { [actorField(command)]: character.id } : {},
      without: character ? [] : ["actor"],
      // Here the character is not the one who does it.
      submit: "amount" in propertiesOf(command) ? "Apply to this character" : undefined,
      done: () => ((unsent = false), onSent()),
    });
    fill(holder, shown.node);
  }

  function followTurn(mine) {
    const acting = table.state.encounters.find(({ current }) => mine.some(({ id }) => id === current));
    const isBusy = unsent && node.contains(document.activeElement);
    if (acting && acting.turn !== turn && !isBusy) actor.value = acting.current;
    turn = acting?.turn;
  }

  function update() {
    node.hidden = table.me.role === "spectator";
    if (node.hidden) return;
    const mine = table.state.characters.filter(table.plays);
    advice.hidden = table.isGm || mine.length > 0;
    const hadNone = actor.options.length <= 1;
    choose(actor, [...mine.map(({ id, name }) => [id, name]), ["", "Nobody"]]);
    if (hadNone && mine.length && !unsent) [actor.selectedIndex, action.selectedIndex] = [0, -1];
    followTurn(mine);
    drawForm();
    const wanted = `${actor.value} ${table.state.hash}`;
    if (wanted === checkedFor) return;
    clearTimeout(timer);
    // Entries come in bursts, and one question serves for them all.
    if (actor.value) timer = setTimeout(checkAvailability, checkedFor?.startsWith(actor.value) ? 300 : 0, actor.value);
    checkedFor = wanted;
  }

  table.on("state", () => (update(), shown?.refresh()));
  return node;
}
