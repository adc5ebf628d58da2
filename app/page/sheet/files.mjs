// Sheets as files: one is saved from its sheet, and the GM imports any number.
import { propertiesOf } from "../forms/schemas.mjs";
import { below } from "../table/server.mjs";
import { fill, h, labelled, tag, withHint } from "../ui/dom.mjs";
import { t, tn } from "../ui/language.mjs";
import { fault } from "../ui/problems.mjs";
import { layoutOf, pick } from "./layout.mjs";
import { openForm, tell } from "./sending.mjs";

export async function saveSheet(table, id) {
  const sheet = await table.get(below(table.command("edit_character").path, { character: id }));
  // Its owner means nothing at another table.
  const kept = pick(sheet, Object.keys(propertiesOf(layoutOf(table).create)).filter((name) => name !== "owner"));
  const href = URL.createObjectURL(new Blob([JSON.stringify(kept, null, 2)], { type: "application/json" }));
  h("a", { href, download: `${sheet.name}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function jsonIn(file) {
  const bytes = await file.arrayBuffer();
  try {
    // `file.text()` would silently spoil the accents of another encoding.
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    if (error instanceof SyntaxError) throw fault("files", t("{name} is not valid JSON: {why}", { name: file.name, why: error.message }));
    throw fault("files", t("{name} is not UTF-8. Save it again with that encoding.", file));
  }
}

// A file holds one sheet, a list of them, or the body of an import.
async function sheetsIn(file) {
  const held = await jsonIn(file);
  const sheets = [held?.characters ?? held].flat();
  if (sheets.length && sheets.every((sheet) => sheet?.constructor === Object && sheet.name)) return sheets;
  throw fault("files", t("{name} holds no character sheet.", file));
}

// No control stands for a field of a file, so each fault names its own.
function withLabels(table, error) {
  const { create, label } = layoutOf(table);
  for (const found of error.problem?.errors ?? []) {
    const [, , name] = found.field.split(".");
    const what = name in propertiesOf(create) ? label(name) : `“${name}”`;
    if (name) found.text = t("{label}: {text}", { label: what, text: found.text ?? found.message });
  }
  throw error;
}

export function openImport(table, done) {
  const command = table.command("import_characters");
  const picker = h("input", { type: "file", accept: ".json,application/json", multiple: true, required: true, onchange: show });
  const list = h("ul.rows", { "data-field": "characters" });
  const read = async () => (await Promise.all([...picker.files].map(sheetsIn))).flat();

  function line({ name, external_id }, n) {
    const known = external_id && table.state.characters.find((one) => one.external_id === String(external_id));
    return h("li", { "data-field": n }, h("b", String(name)), " ", known ? tag(t("Updates {name}", known), "accent") : tag(t("New character")));
  }

  async function show() {
    fill(list, (await read().catch(() => [])).map(line));
  }

  async function send() {
    const characters = (await read()).map(({ owner, ...sheet }) => (table.member(owner) ? { ...sheet, owner } : sheet));
    return table.run(command, { characters }).catch((error) => withLabels(table, error));
  }

  const title = table.labels.term("command", command.name);
  const news = (count) => (count ? tn(count, "{count} sheet imported.", "{count} sheets imported.") : t("Nothing has been changed."));
  openForm(title, { command, submit: t("Import"), send, done: (answer) => (done(), tell(answer, news(answer.characters?.length))) }, [
    withHint(labelled(t("Files"), picker, "files"), t("Files saved from a sheet of this game, or lists of sheets in JSON.")),
    list,
  ]);
}
