// Finds CSS that the oldest browsers lack. What is inside `@supports` is allowed.
import { parse, walk } from "css-tree";
import { complaint, mdn } from "./compat.mjs";

const { properties, selectors, types, "at-rules": atRules } = mdn.css;
// A phone has none, and does not miss these.
const FOR_A_MOUSE = ["cursor", "resize"];
const functionNamed = (name) => [types, types.color, types.gradient, types.image].map((group) => group[name]).find(Boolean);

function unitNamed(unit) {
  const size = { d: "dynamic", l: "large", s: "small" }[unit.match(/^([dls])v/)?.[1]];
  return types.length[size ? `viewport_percentage_units_${size}` : unit];
}

const hasPrefixedTwin = ({ property }, block) => block?.children.some((other) => other.property === `-webkit-${property}`);

// `within` is the walker's context.
function featureOf(node, within) {
  switch (node.type) {
    case "Declaration": return [node.property, !hasPrefixedTwin(node, within.block) && properties[node.property]];
    case "Identifier": return [node.name, properties[within.declaration?.property]?.[node.name]];
    case "Function": return [`${node.name}()`, functionNamed(node.name)];
    case "Dimension": return [node.unit, unitNamed(node.unit)];
    case "PseudoClassSelector": case "PseudoElementSelector": return [`:${node.name}`, selectors[node.name]];
    case "NestingSelector": return ["nesting", selectors.nesting];
    case "Rule": return ["nesting", within.rule && selectors.nesting];
    // A nested rule that does not start with & is left unparsed.
    case "Raw": return ["nesting", node.value.includes("{") && selectors.nesting];
    case "Atrule": return [`@${node.name}`, atRules[node.name]];
    case "Feature": return [node.name, atRules.media[node.name]];
    case "FeatureRange": return ["a range", node.kind === "media" && atRules.media.range_syntax];
    default: return [];
  }
}

/** `files` are texts by path. */
export function tooNewStyle(files) {
  const found = [];
  for (const [path, text] of files) {
    walk(parse(text, { positions: true, parseCustomProperty: true }), function (node) {
      if (node.type === "Atrule" && node.name === "supports") return walk.skip;
      if (FOR_A_MOUSE.includes(node.property)) return walk.skip;
      found.push(...complaint(path, node.loc?.start.line, ...featureOf(node, this)));
    });
  }
  return found;
}
