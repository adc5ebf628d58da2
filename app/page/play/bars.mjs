// Resources, as bars where they have a most and as counters where they have none.
import { h, tag } from "../ui/dom.mjs";
import { number } from "../ui/language.mjs";

function resource({ label, current, max }) {
  if (max === undefined) return h("div.counter", h("span", label), h("b", number(current)));
  const meter = { role: "meter", "aria-label": label, "aria-valuenow": current, "aria-valuemax": max };
  return h("div.gauge", h("span", label), h("span.bar", meter, h("i", { "--share": max && Math.max(0, current) / max })),
    h("b", `${number(current)}/${number(max)}`));
}

/** `tags` share the counters' line. */
export const resourceList = (resources, ...tags) => [
  h("div.gauges", resources.filter(({ max }) => max !== undefined).map(resource)),
  h("div.chips", resources.filter(({ max }) => max === undefined).map(resource), tags),
];

/** Those worth a glance in play: the first, the game's own unless they are at nothing, and counters that are bars. */
export function inPlay(table, { resources }) {
  const isOwn = ({ key }) => table.game.resources.some((own) => own.key === key);
  return resources.filter((held, n) => n === 0 || (isOwn(held) ? held.current > 0 : held.max !== undefined));
}

export const statusTags = (table, statuses, tone) => statuses.map((status) => tag(table.labels.term("status", status), tone));
