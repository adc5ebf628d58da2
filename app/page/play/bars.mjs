// Resources, as bars where they have a most and as counters where they have none.
import { h, tag } from "../ui/dom.mjs";
import { number } from "../ui/language.mjs";

function resource({ label, current, max }) {
  if (max === undefined) return h("div.counter", h("span", label), h("b", number(current)));
  const meter = { role: "meter", "aria-label": label, "aria-valuenow": current, "aria-valuemax": max };
  return h("div.gauge", h("span", label), h("span.bar", meter, h("i", { "--share": max && Math.max(0, current) / max })),
    h("b", `${number(current)}/${number(max)}`));
}

export const resourceList = (resources) => [
  h("div.gauges", resources.filter(({ max }) => max !== undefined).map(resource)),
  h("div.chips", resources.filter(({ max }) => max === undefined).map(resource)),
];

export const statusTags = (table, statuses, tone) => statuses.map((status) => tag(table.labels.term("status", status), tone));
