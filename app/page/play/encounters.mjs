// Each encounter under way: its turn order, its effects, and the commands that move it on.
import { openCommand } from "../forms/command-form.mjs";
import { propertiesOf, turnField } from "../forms/schemas.mjs";
import { button } from "../ui/controls.mjs";
import { card, fill, h, tag } from "../ui/dom.mjs";
import { redraw } from "../ui/redraw.mjs";

function controls(table, encounter) {
  const ids = { encounter: encounter.id };
  const fixedFor = (command) => (turnField(command) ? { [turnField(command)]: encounter.turn } : {});
  const isTheirs = (command) =>
    turnField(command) ? encounter.turn && table.plays(table.character(encounter.current)) : command.gm_only && table.isGm;
  const commands = table.game.commands.filter((command) => command.path.includes("{encounter_id}") && isTheirs(command));
  const hasFields = (command) => Object.keys(propertiesOf(command)).length > 0;
  const isReady = (command) =>
    turnField(command) || !hasFields(command) || (command.preview_path && !command.request_schema.required?.length);
  const reason = h("p.note");

  function atOnce(command) {
    const style = turnField(command) || command.preview_path ? "primary" : "plain";
    const node = button(command.summary, () => table.run(command, fixedFor(command), ids), style);
    if (command.preview_path) {
      // The server says whether it makes sense now: an encounter starts only once.
      node.hidden = true;
      table.preview(command, {}, ids).then(() => (node.hidden = false), ({ problem }) => {
        node.hidden = Boolean(problem);
        if (!encounter.turn) fill(reason, problem?.detail);
      });
    }
    return node;
  }

  const open = (command) => openCommand(table, command, { ids, fixed: fixedFor(command), submit: command.summary });
  const withForm = (command) => button(`${command.summary}…`, () => open(command), "small");
  return [
    reason,
    h("div.chips", commands.filter(isReady).map(atOnce)),
    table.isGm && h("details", h("summary", "Manage"), h("div.chips", commands.filter(hasFields).map(withForm))),
  ];
}

function encounterRow(table, encounter) {
  const { name, status, round, detail, current, participants, effects } = encounter;
  const isRanked = participants.some(({ initiative }) => initiative !== undefined);
  const place = ({ character, initiative, exact_initiative, statuses }) =>
    h("li.chips", { "aria-current": character === current },
      isRanked && h("b.count", exact_initiative ?? initiative), h("strong.grow", table.character(character)?.name),
      statuses.map((held) => tag(String(held))),
      effects.filter(({ target }) => target === character)
        .map((effect) => tag([effect.name, effect.detail].filter(Boolean).join(": "), "accent")));
  return h("li.stack",
    h("div.chips", h("h3", name), tag(round ? `Round ${round}` : String(status), "accent"), h("small", detail)),
    h("ol.order", participants.map(place)), controls(table, encounter));
}

export function encountersCard(table) {
  const list = h("ul.rows");
  const create = table.command("create_encounter");
  const start = button("New encounter", () => openCommand(table, create, { submit: "Create" }), "small");
  const node = card("Encounter", start, list);
  table.on("state", () => {
    const open = table.state.encounters.filter(({ status }) => status !== "ended");
    start.hidden = !(table.isGm && create);
    node.hidden = start.hidden && !open.length;
    const cast = table.state.characters.map(({ name, owner }) => [name, owner]);
    const waiting = table.state.decisions.length;
    const rows = open.map((encounter) => ({ ...encounter, cast, waiting, me: table.me }));
    redraw(list, rows, (row) => encounterRow(table, row));
  });
  return node;
}
