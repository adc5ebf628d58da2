// The dialogs that show, make, edit and remove a character.
import { commandForm } from "../forms/command-form.mjs";
import { openEdit } from "../forms/edits.mjs";
import { button, form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h, labelled, option } from "../ui/dom.mjs";

const notTheirs = (table) => (table.isGm ? [] : ["kind", "owner", "visibility", "notes"]);

function described(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "string") return /^[a-z_]+$/.test(value) ? String(value) : value;
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map((item) => item.name ?? described(item)).join(", ");
  return Object.entries(value).map(([key, held]) => `${String(key)}\u00a0${described(held)}`).join(", ");
}

function edit(table, id) {
  const character = table.character(id);
  openEdit(table, table.command("edit_character"), { ...character, ...character.sheet }, {
    title: `Edit ${character.name}`,
    ids: { character: id },
    without: notTheirs(table),
    isMain: (name) => ["name", "owner", "visibility", "notes", "journal"].includes(name),
  });
}

export function openSheet(table, id) {
  const character = table.character(id);
  const lines = Object.entries(character.sheet).map(([name, value]) => [String(name), described(value)]);
  lines.push(["GM's notes", character.notes], ["Journal", character.journal]);
  const remove = () => dialog(`Remove ${character.name}?`, (close) =>
    form("Remove", () => table.run(table.command("remove_character"), undefined, { character: id }).then(close),
      h("p", "The GM can bring them back with Undo.")));
  dialog(character.name, (close) => [
    h("dl", lines.filter(([, text]) => text).map(([name, text]) => [h("dt", name), h("dd", text)])),
    table.plays(character) && h("div.chips",
      button("Edit", () => (close(), edit(table, id))), button("Remove", () => (close(), remove()))),
  ]);
}

export function openNewCharacter(table) {
  const command = table.command("create_character");
  const samples = table.game.samples.filter(({ kind }) => table.isGm || kind === "pc");
  const fixed = table.isGm ? {} : { kind: "pc" };
  const isMain = (name) => name in command.example || ["owner", "visibility"].includes(name);
  dialog(command.summary, (done) => {
    const holder = h("div");
    const draw = (initial) =>
      fill(holder, commandForm(table, command, { initial, fixed, without: notTheirs(table), isMain, done }).node);
    const from = h("select", { onchange: () => draw(samples[from.value]) },
      option("", "A blank sheet"), samples.map(({ name }, n) => option(n, name)));
    draw();
    return [labelled("Start from", from), holder];
  });
}
