// Asks MDN's data whether the browserslist in package.json has a feature.
// eslint-plugin-compat would be the usual tool, but it passes both `AbortSignal.any` and `Map.groupBy`.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
export const mdn = require("@mdn/browser-compat-data");

const OLDEST = require("./package.json").browserslist.map((query) => query.replace("ios_saf", "safari_ios").split(" >= "));

const hasAt = (version) => ({ version_added, version_removed, prefix, alternative_name, flags }) =>
  !prefix && !alternative_name && !flags &&
  parseFloat(String(version_added).replace("≤", "")) <= version && !(parseFloat(version_removed) <= version);

/** The oldest browsers that lack `feature`. Of one that MDN does not know, nothing is said. */
export const lacking = (feature) =>
  feature?.__compat ? OLDEST.filter(([name, version]) => ![feature.__compat.support[name]].flat().some(hasAt(Number(version)))) : [];

export const complaint = (path, line, what, feature) =>
  lacking(feature).length ? [`${path}:${line}: ${what} is not in ${lacking(feature).map((pair) => pair.join(" ")).join(", ")}`] : [];
