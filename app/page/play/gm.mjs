// The GM's commands that belong to no encounter, roll or member.
import { openCommand } from "../forms/command-form.mjs";
import { openEdit } from "../forms/edits.mjs";
import { button } from "../ui/controls.mjs";
import { h } from "../ui/dom.mjs";

// These have better places on the page.
const ELSEWHERE = ["add_member", "undo", "create_encounter", "import_characters"];
const FOR_PROGRAMS = ["external_id", "metadata"];

// Two that players have too, as only the GM sends them: with no character to do it.
function grantButtons(table) {
  const [give, adjust] = ["give", "adjust"].map((name) => table.game.commands.find((command) => command.name === name));
  const { from, item, ...others } = give?.request_schema.properties ?? {};
  // What is granted is on no sheet yet, so its name is typed.
  const properties = { ...others, item: { ...item, "x-refers-to": undefined } };
  const grant = from && { ...give, summary: "Grant an item", request_schema: { ...give.request_schema, properties } };
  return [grant, adjust].filter(Boolean).map((command) => button(command.summary, () => openCommand(table, command), "small"));
}

export function gmCard(table) {
  const commands = table.game.commands.filter(
    ({ name, path, gm_only }) => gm_only && !ELSEWHERE.includes(name) && path.match(/\{/g).length === 1,
  );
  function open(command) {
    if (command.name === "edit_house_rules") openEdit(table, command, table.state.house_rules, { explained: true });
    else if (command.name === "edit_campaign") openEdit(table, command, table.state, { without: FOR_PROGRAMS });
    else openCommand(table, command);
  }
  const buttons = commands.map((command) => button(command.summary, () => open(command), "small"));
  const node = h("details.card", h("summary", "GM tools"), h("div.chips", buttons, grantButtons(table)));
  table.on("state", () => (node.hidden = !table.isGm));
  return node;
}
