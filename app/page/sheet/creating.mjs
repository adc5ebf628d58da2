// A new character or a group of them, from a blank sheet or one of the game's samples.
import { propertiesOf } from "../forms/schemas.mjs";
import { button } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { openImport } from "./files.mjs";
import { layoutOf, nameOf } from "./layout.mjs";
import { allowed } from "./rights.mjs";
import { openForm, tell } from "./sending.mjs";
import { commandInputs, sheetInputs } from "./sheet-inputs.mjs";

const titleOf = (table, command) => table.labels.term("command", command.name);

function openNewSheet(table, command, initial, done) {
  const { create } = layoutOf(table);
  const sheet = sheetInputs(table, allowed(table, command), initial, { isNew: true });
  const ownNames = Object.keys(propertiesOf(command)).filter((name) => !(name in propertiesOf(create)));
  const own = commandInputs(table, command, ownNames, { initial: { count: 2 }, isMain: (name) => name !== "start", explained: true });
  const send = () => table.run(command, { kind: initial.kind, ...sheet.read(), ...own.read() });
  const news = ({ name, unapproved, summary }) =>
    summary ?? (unapproved ? t("{name} waits for the GM's approval.", { name }) : t("{name} has joined the table.", { name }));
  const isHeld = !table.isGm && table.state.house_rules.approve_characters;
  const options = { command, submit: isHeld ? t("Send to the GM") : t("Create"), send, style: "wide.new-sheet" };
  openForm(titleOf(table, command), { ...options, done: (answer) => (done(), tell(answer, news(answer))) }, [
    isHeld && h("p.note", t("The GM approves each new character. Until then you can still change it.")),
    ownNames.length > 0 && own.node,
    sheet.node,
  ]);
}

// A sample is known by its best scores and what it carries.
function gist(table, sample) {
  const { scores, lists, schemaOf } = layoutOf(table);
  const label = (name, key) => (schemaOf(name).properties ? table.labels.field(schemaOf(name).definition, key) : table.labels.key(key));
  const best = scores.flatMap((name) => Object.entries(sample[name] ?? {}).sort((a, b) => b[1] - a[1]).slice(0, 2).map(([key]) => label(name, key)));
  const carried = lists.filter(({ key }) => key === "id").flatMap(({ name }) => sample[name] ?? []).slice(0, 2).map(nameOf);
  return [...best, ...carried].join(" · ");
}

function starts(table, command, kinds, done) {
  const start = (initial, name, about) =>
    h("li", button(name, () => openNewSheet(table, command, initial, done), "start"), h("small", about));
  const samples = (kind) => table.game.samples.filter((sample) => sample.kind === kind);
  return [
    h("ul.starts", start({ kind: kinds[0] }, t("A blank sheet"), t("Fill in everything yourself."))),
    kinds.filter((kind) => samples(kind).length).map((kind) => [
      h("h3.sheet-heading", kind === "pc" ? t("Or start from a sample") : t("Sample NPCs")),
      h("ul.starts", samples(kind).map((sample) => start(sample, sample.name, gist(table, sample)))),
    ]),
  ];
}

function openNewGroup(table, done) {
  const command = table.command("create_group");
  dialog(t("Several NPCs at once"), (close) => starts(table, command, ["npc"], () => (close(), done())));
}

export function openNewCharacter(table) {
  dialog(t("Add a character"), (close) => [
    starts(table, table.command("create_character"), table.isGm ? ["pc", "npc"] : ["pc"], close),
    table.isGm && h("div.chips",
      button(t("Several NPCs at once"), () => openNewGroup(table, close)),
      button(titleOf(table, table.command("import_characters")), () => openImport(table, close))),
  ]);
}
