// A column chart, for the odds of totals and the faces that have come up.
import { h } from "./dom.mjs";
import { t } from "./language.mjs";

const MOST_COLUMNS = 40;

/** `points` are `[value, height]`, by rising value. Neighbours are merged when there are too many. */
export function columns(points, describe, expected) {
  const size = Math.ceil(points.length / MOST_COLUMNS);
  const bins = [];
  for (let start = 0; start < points.length; start += size) {
    const part = points.slice(start, start + size);
    const name = part.length > 1 ? t("{first} to {last}", { first: part[0][0], last: part.at(-1)[0] }) : part[0][0];
    bins.push({ first: part[0][0], name, height: part.reduce((sum, [, height]) => sum + height, 0) });
  }
  const top = Math.max(...bins.map(({ height }) => height));
  const every = Math.ceil(bins.length / (String(points.at(-1)[0]).length > 2 ? 6 : 20));
  const texts = bins.map(({ name, height }) => t("{label}: {text}", { label: name, text: describe(height) }));
  const properties = { role: "img", "aria-label": texts.join(", "), "--even": expected && (expected * size) / top };
  return h(expected ? "div.columns.even" : "div.columns", properties, bins.map(({ first, height }, n) =>
    h("div", { title: texts[n], "--share": height / top }, h("i"), h("span", n % every ? "" : first))));
}
