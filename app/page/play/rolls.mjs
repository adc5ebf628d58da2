// A roll's dice, outcome and arithmetic.
import { needsText } from "../forms/odds.mjs";
import { h, tag } from "../ui/dom.mjs";
import { number, signed, t } from "../ui/language.mjs";
import { proofTag } from "./proof.mjs";

function die(table, { purpose, sides, face, value = face, kept, source }, named) {
  const use = table.labels.term("purpose", purpose);
  const byHand = source === "physical";
  const text = [t("{label}: {text}", { label: `${use}, d${sides}`, text: value }), !kept && t("dropped"), byHand && t("thrown by hand")].filter(Boolean).join(", ");
  return h(kept ? "span.die" : "span.die.dropped", { role: "img", title: text, "aria-label": text },
    h("b", value), h("small", `d${sides}${byHand ? "*" : ""}`, named && ` ${use}`));
}

// Where one rolls under, the modifiers make the number to stay below, and are no part of what was rolled.
function arithmetic(table, { modifiers, total, exact_total = total, target_number }) {
  const added = modifiers.map(({ label, value }) => `${label} ${signed(value)}`).join(", ");
  const needs = target_number !== undefined && needsText(table, target_number);
  const parts = table.game.rolls_under && needs
    ? [total !== undefined && t("rolled {total}", { total: number(exact_total) }), added ? `${needs} (${added})` : needs]
    : [added, total !== undefined && t("total {total}", { total: number(exact_total) }), needs];
  return parts.filter(Boolean).join(" · ");
}

function rollView(table, roll, actor) {
  const { dice, outcome, status, visibility, steps } = roll;
  const sum = arithmetic(table, roll);
  return h("div.roll",
    h("div.chips", dice.map((one) => die(table, one, one.purpose !== dice[0].purpose)),
      actor && h("strong", actor.name), outcome && tag(table.labels.term("outcome", outcome), "outcome"),
      status !== "resolved" && tag(table.labels.term("status", status)),
      visibility !== "public" && tag(table.labels.value("RollVisibility", visibility)), proofTag(table, roll)),
    steps.length > 0 ? h("details", h("summary", sum || t("Steps")), h("ol.steps", steps.map(({ text }) => h("li", text)))) : h("p.note", sum));
}

export const rollViews = (table, rolls) => rolls.map((roll) => rollView(table, roll, rolls.length > 1 && table.character(roll.actor)));
