// The form of any command, made from its schema, with the odds if it rolls.
import { recall, remember } from "../table/memory.mjs";
import { form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h } from "../ui/dom.mjs";
import { listed, t } from "../ui/language.mjs";
import { arriving } from "../ui/presses.mjs";
import { explain } from "../ui/problems.mjs";
import { choicesOf, keysOf } from "./choices.mjs";
import { numbersOnSheet } from "./describe.mjs";
import { faceFields } from "./faces.mjs";
import { record } from "./fields.mjs";
import { oddsChart } from "./odds.mjs";
import { propertiesOf, refersTo, requiredOf } from "./schemas.mjs";

const PREVIEW_DELAY_MS = 150;
// A form with no more fields than this folds none away.
const FEW_FIELDS = 5;

export const titleOf = (table, command) => table.labels.term("command", command.name);

// Other commands share some of the fields that a roll lists as judgments.
const judgmentsOf = ({ game }, command) =>
  command.preview_path || command.judgments.length ? command.judgments : game.commands.flatMap((other) => other.judgments);

// What a roll cannot do without matters wherever it appears, as in a request for that roll.
function isProminent(table, command, name) {
  const property = propertiesOf(command)[name];
  const isVital = table.game.commands.some((other) => other.preview_path && requiredOf(other).includes(name));
  const isOwnSwitch = property.default === false && !judgmentsOf(table, command).includes(name) && name !== "physical_dice";
  return isVital || isOwnSwitch || name in command.example || refersTo(property)?.startsWith("sheet/") ||
    ["target_number", "command", "dialect", "rounds", command.judgments[0]].includes(name);
}

/** The fields that the server would refuse from this member. */
export function forbidden(table, command, character) {
  if (table.isGm) return [];
  const isDraft = character?.unapproved || command.name === "create_character";
  const theGms = (command.gm_fields ?? []).filter((name) => !(isDraft && command.draft_fields?.includes(name)));
  return table.me.trusted ? theGms : [...theGms, ...command.judgments];
}

// Fields that name a weapon, a Power or the like are followed by its numbers.
function chosenNumbers(table, command, body, holder) {
  return Object.entries(propertiesOf(command)).map(([name, property]) => {
    const [kind, list] = refersTo(property)?.split("/") ?? [];
    const numbers = kind === "sheet" ? numbersOnSheet(table, body.actor ?? holder, list, body[name]) : [];
    return numbers.length > 0 && h("p.note", numbers.join(" · "));
  });
}

// Keeps the odds of `body()` in `node`. Only the latest question's answer is shown.
function previewer(table, command, ids, node, body, onAnswer) {
  let timer, asked = 0;
  async function ask(turn) {
    const sent = body();
    // A command that takes something back is refused while later entries are in its way, unless they may go too.
    const withLaterEntries = (error) =>
      error.problem?.code === "changed_since" && "cascade" in propertiesOf(command) ? table.preview(command, { ...sent, cascade: true }, ids) : error;
    const missing = requiredOf(command).filter((name) => !(name in sent));
    const isUnfinished = missing.length > 0 || node.parentElement.querySelector(":is(input, select):invalid");
    const answer = isUnfinished ? undefined : await table.preview(command, sent, ids).catch(withLaterEntries).catch((error) => error);
    if (turn !== asked) return;
    node.removeAttribute("aria-busy");
    const fields = listed(missing.map((name) => table.labels.field(command.name, name)));
    if (!answer) return fill(node, h("p.note", fields ? t("Still to choose: {fields}.", { fields }) : t("The odds come once the form is filled in.")));
    if (answer instanceof Error) return fill(node, h("p.note.refused", explain(answer)));
    fill(node, oddsChart(table, answer));
    onAnswer(answer);
  }
  return () => {
    node.setAttribute("aria-busy", "true");
    clearTimeout(timer);
    timer = setTimeout(ask, PREVIEW_DELAY_MS, ++asked);
  };
}

// A player throws only for their own characters.
function diceToThrow(table, preview) {
  const rolls = [preview, ...preview.further].filter(({ actor }) => !actor || table.plays(table.character(actor)));
  const whose = (actor) => (preview.further.length ? table.character(actor)?.name : undefined);
  return rolls.flatMap(({ actor, dice_needed }) => dice_needed.map((need) => ({ ...need, who: whose(actor) })));
}

/**
 * `fixed` fields are sent and not shown, and `without` are neither. `ids` fill the path. `holder` is whose items are
 * offered, `dice` what may be thrown by hand, and `prepare` may change the body. `version()` gives an `If-Match`.
 * `remarks(body)` is shown above the button, and `done` gets the answer and the body. `owner`, `initial`, `isMain`,
 * `explained` and `asChips` are as for `record`. Returns `{node, refresh}`.
 */
export function commandForm(table, command, options) {
  const { fixed = {}, without = [], ids = {}, submit, prepare = (body) => body, version, done } = options;
  const properties = propertiesOf(command);
  const holder = options.holder ?? fixed.actor ?? fixed.character ?? fixed.from ?? ids.character;
  const hidden = [...Object.keys(fixed), ...without, "ask_gm", ...forbidden(table, command, table.character(ids.character))];
  const isFew = !command.preview_path && Object.keys(properties).filter((name) => !hidden.includes(name)).length <= FEW_FIELDS;
  // One's own choice gives way when the GM picks another for the table.
  const dialectKey = `dialect.${table.seat.campaign}.${table.state.metadata?.dialect ?? ""}`;
  const dialect = "dialect" in properties && !ids.roll ? recall(dialectKey) ?? table.state.metadata?.dialect : undefined;

  const faces = faceFields(table.labels);
  faces.want(options.dice ?? []);
  const throwsNow = "dice" in properties && (table.isGm || table.me.physical_dice);
  const context = {
    labels: table.labels,
    defs: command.request_schema.$defs,
    holder: () => holder,
    choices: (what, field, whose, among) => choicesOf(what, table, { field, among, command: command.name, holder: whose, encounter: ids.encounter }),
    keys: (name) => keysOf(name, table),
  };
  const fields = record(command.request_schema, context, {
    owner: command.name,
    ...options,
    initial: { dialect, ...options.initial },
    isShown: (name) => !hidden.includes(name),
    isMain: options.isMain ?? ((name) => isFew || requiredOf(command).includes(name) || isProminent(table, command, name)),
    more: command.preview_path && throwsNow && faces.node,
  });

  const [numbers, odds] = [h("div.numbers"), h("div.odds")];
  // What the odds warned would be taken back, so that nothing else goes with it unseen.
  let shownToGo;
  const preview = previewer(table, command, ids, odds, fields.read, (answer) => {
    const toGo = "undoes" in properties ? answer.takes_back?.map(({ seq }) => seq) : undefined;
    if (shownToGo && String(toGo) !== String(shownToGo)) arriving(node);
    shownToGo = toGo;
    faces.want(diceToThrow(table, answer));
  });

  function refresh() {
    fields.refresh();
    fill(numbers, chosenNumbers(table, command, fields.read(), holder), options.remarks?.(fields.read()));
    if (command.preview_path) preview();
  }

  async function send(pressed) {
    const body = { ...fields.read(), ...(shownToGo?.length > 0 && { cascade: true, undoes: shownToGo }) };
    const sent = prepare(pressed ? { ...body, ask_gm: true } : { ...body, dice: faces.read() });
    const answer = await table.run(command, sent, ids, version?.());
    if ("dialect" in properties && !hidden.includes("dialect") && !ids.roll) remember(dialectKey, body.dialect ?? "");
    faces.clear();
    done?.(answer, body);
  }

  const mayAsk = "ask_gm" in properties && "dice" in properties && !table.isGm && !fixed.request;
  const text = submit ?? ("dice" in properties && command.preview_path ? t("Roll") : titleOf(table, command));
  const node = form([text, mayAsk && t("Ask the GM first")], send, fields.node, !command.preview_path && throwsNow && faces.node, numbers, odds);
  node.dataset.command = command.name;
  node.addEventListener("input", () => ((shownToGo = undefined), refresh()));
  refresh();
  return { node, refresh };
}

/** The form in a dialog, under a `title` and a `note`. */
export function openCommand(table, command, { title = titleOf(table, command), note, done, ...options } = {}) {
  dialog(title, (close, closed) => {
    const { node, refresh } = commandForm(table, command, { explained: true, ...options, done: (...sent) => (close(), done?.(...sent)) });
    table.on("state", refresh, closed);
    return [note && h("p", note), node];
  });
}
