// What a roll would throw and cost, and its odds.
import { columns } from "../ui/charts.mjs";
import { h, tag } from "../ui/dom.mjs";
import { language, listed, signed, t } from "../ui/language.mjs";

const percents = new Intl.NumberFormat(language, { style: "percent", maximumFractionDigits: 1 });

function percent(probability) {
  if (probability > 0 && probability < 0.001) return `<${percents.format(0.001)}`;
  return probability < 1 && probability > 0.999 ? `>${percents.format(0.999)}` : percents.format(probability);
}

export const costText = (table, { resource, amount }) => `${amount}\u00a0${table.labels.term("resource", resource)}`;
export const diceText = ({ count, sides, fate }) => `${count}d${fate ? "F" : sides}`;
export const needsText = (table, target) =>
  table.game.rolls_under ? t("needs {target} or less", { target }) : t("needs {target} or more", { target });

const outcomeBar = (table, { outcome, probability, fraction }) =>
  h("li", { title: fraction }, h("span", table.labels.term("outcome", outcome)), h("span.bar", h("i", { "--share": probability })),
    h("b", percent(probability)));

function oneRoll(table, { actor, dice_needed, modifiers, target_number, warnings, odds }, named) {
  const totals = odds.length > 0 && odds.every(({ outcome }) => /^-?[\d.]+$/.test(outcome));
  const chart = totals
    ? columns(odds.map(({ outcome, probability }) => [outcome, probability]), percent)
    : h("ul.outcomes", { "aria-label": t("Odds") }, odds.map((chance) => outcomeBar(table, chance)));
  const unknown = dice_needed.length > 0 && h("p.note", t("No odds: the number to beat is secret, or there is none."));
  return [
    h("div.chips", named && h("strong", table.character(actor)?.name),
      dice_needed.map((dice) => tag(diceText(dice), "accent")),
      modifiers.map(({ label, value }) => tag(`${label} ${signed(value)}`)),
      target_number !== undefined && tag(needsText(table, target_number))),
    odds.length ? chart : unknown,
    warnings.map((warning) => h("p.note.refused", warning)),
  ];
}

export function oddsChart(table, preview) {
  const costs = listed(preview.costs.map((cost) => costText(table, cost)));
  return [
    [preview, ...preview.further].map((roll) => oneRoll(table, roll, preview.further.length > 0)),
    costs && h("p.note", t("Costs {costs}.", { costs })),
  ];
}
