// A sheet's bars and counters, and the dialog that moves one.
import { input } from "../forms/inputs.mjs";
import { button } from "../ui/controls.mjs";
import { h } from "../ui/dom.mjs";
import { number, t } from "../ui/language.mjs";
import { fault } from "../ui/problems.mjs";
import { openForm, tell } from "./sending.mjs";
import { commandInputs } from "./sheet-inputs.mjs";

const level = ({ current, max }) => h("span.level", h("b", number(current)), max !== undefined && ` / ${number(max)}`);
const meter = ({ label, current, max }) => max !== undefined &&
  h("span.meter", { role: "meter", "aria-label": label, "aria-valuenow": current, "aria-valuemax": max }, h("i", { "--share": max && current / max }));

function openAdjust(table, { character, key, label }) {
  const command = table.command("adjust");
  const latest = () => table.character(character)?.resources.find((held) => held.key === key);
  const amount = input({ label: t("Amount"), required: true, schema: { type: "integer", minimum: 0 } });
  const reason = commandInputs(table, command, ["reason"]);
  amount.node.dataset.field = "by";

  function send(pressed) {
    if (!latest()) throw new Error(t("That is no longer there."));
    const by = [amount.read(), -amount.read(), amount.read() - latest().current][pressed];
    if (!by) throw fault("by", t("That would change nothing."));
    return table.run(command, { character, resource: key, by, ...reason.read() });
  }

  openForm(t("Adjust {name}", { name: label }), { command, submit: [t("Add"), t("Take away"), t("Set to this")], send },
    [h("p", level(latest())), amount.node, reason.node]);
}

const adjuster = (table, resource) =>
  button("±", () => openAdjust(table, resource), "quiet.adjuster", { "aria-label": t("Adjust {name}", { name: resource.label }) });

export const bar = (table, resource, mayAdjust) =>
  h("li.sheet-bar", h("div.row", h("span.grow", resource.label), mayAdjust && adjuster(table, resource), level(resource)), meter(resource));

export function counter(table, resource, mayAdjust, tools) {
  const { character, key, label: name, current, max } = resource;
  // Not `disabled`, which would drop the focus as the counter reaches its end.
  const step = (by, text, label, isAtEnd) => mayAdjust && button(text,
    async () => isAtEnd || tell(await table.run(table.command("adjust"), { character, resource: key, by })),
    "step", { "aria-label": label, "aria-disabled": isAtEnd });
  return h("li.sheet-row",
    h("div.grow", h("span.item-name", name), meter(resource)),
    h("div.row",
      step(-1, "−", t("Lower {name} by 1", { name }), current === 0),
      level(resource),
      step(1, "+", t("Raise {name} by 1", { name }), current === max),
      mayAdjust && adjuster(table, resource),
      tools));
}
