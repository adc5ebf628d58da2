// The dice notation that a table starts from, for a game whose own rolls are typed as notation.
import { labelled, withHint } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { select } from "./parts.mjs";

// Every game has these, for the odd roll outside its rules.
const COMMON = ["roll_dice", "amend"];

/** `{node, input}`, or undefined if the game has no use for one. */
export function dialectField(game, labels, chosen = "") {
  const typed = game.commands.find(({ name, request_schema }) => !COMMON.includes(name) && request_schema?.properties?.dialect);
  const dialects = typed?.request_schema.$defs?.Dialect?.enum;
  if (!dialects) return undefined;
  const input = select([["", t("Standard")], ...dialects.map((id) => [id, labels.value("Dialect", id)])], dialects.includes(chosen) ? chosen : "");
  const hint = t("If your group knows one of these tools, dice are typed here as they are there.");
  return { input, node: withHint(labelled(labels.field(typed.name, "dialect"), input), hint) };
}
