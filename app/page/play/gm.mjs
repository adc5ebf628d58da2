// The GM's commands that belong to no encounter, roll, member or single character.
import { openCommand, titleOf } from "../forms/command-form.mjs";
import { openEdit } from "../forms/edits.mjs";
import { propertiesOf, requiredOf, reshaped } from "../forms/schemas.mjs";
import { button } from "../ui/controls.mjs";
import { card, h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";

// These have better places on the page.
const ELSEWHERE = ["edit_campaign", "add_member", "undo", "disclose", "create_group", "import_characters"];
const FIRST = ["request_roll", "create_encounter"];

const isForTheTable = (command) =>
  command.gm_only && !ELSEWHERE.includes(command.name) && command.path.match(/\{/g).length === 1 && !requiredOf(command).includes("character");

// Two that players have too, as only the GM sends them: with no character to do it.
function grants(table) {
  const [give, adjust] = ["give", "adjust"].map(table.command);
  const { from, item, ...others } = give ? propertiesOf(give) : {};
  // What is granted is on no sheet yet, so its name is typed.
  const grant = from && reshaped(give, { properties: { ...others, item: { ...item, "x-refers-to": undefined } }, required: ["to", "item"] });
  const offer = (title, command, options) => button(title, () => openCommand(table, command, { title, ...options }), "small");
  return [
    grant && offer(t("Grant an item"), grant, { isMain: (name) => ["to", "item", "quantity", "detail"].includes(name) }),
    adjust && table.game.resources.some(({ holder }) => holder === "table") && offer(t("Adjust the table's resources"), adjust, { without: ["character"] }),
  ];
}

export function gmCard(table) {
  const commands = table.game.commands.filter(isForTheTable).sort((a, b) => FIRST.indexOf(b.name) - FIRST.indexOf(a.name));
  function open(command) {
    if (command.name === "edit_house_rules") openEdit(table, command, table.state.house_rules, { explained: true });
    else openCommand(table, command);
  }
  const buttons = commands.map((command) => button(titleOf(table, command), () => open(command), "small"));
  const node = card(t("GM tools"), null, h("div.chips", buttons, grants(table)));
  table.on("state", () => (node.hidden = !(table.isGm && table.mayWrite)));
  return node;
}
