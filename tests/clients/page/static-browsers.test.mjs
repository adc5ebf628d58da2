// The page must run in the oldest browsers that package.json lists, which no test can start.
import assert from "node:assert/strict";
import { test } from "node:test";
import { tooNewStyle } from "./compat-css.mjs";
import { tooNewScript } from "./compat-js.mjs";
import { sources } from "./sources.mjs";

const linesFaulted = (check, path, lines) =>
  [...new Set(check(new Map([[path, lines.join("\n")]])).map((fault) => lines[fault.split(":")[1] - 1]))];

test("the scripts use nothing too new", () => assert.deepEqual(tooNewScript(sources(".mjs")), []));
test("the styles use nothing too new", () => assert.deepEqual(tooNewStyle(sources(".css")), []));

test("a script that is too new is found", () => {
  const tooNew = [
    "AbortSignal.any([]);", "Map.groupBy([], String);", "Object.groupBy([], String);", "Promise.withResolvers();",
    "URL.canParse('');", "new Set().union(new Set());", "new Map().values().map(String);", "document.body.showPopover();",
    "(node) => node.checkVisibility();", "new URLSearchParams().size;", "requestIdleCallback(String);",
    "new CompressionStream('gzip');", "/(?<=a)b/;", "class Late { static {} }",
  ];
  const fine = ["AbortSignal.timeout(1);", "[].at(-1);", "(list) => list.findLast(String);", "document.startViewTransition?.();"];
  assert.deepEqual(linesFaulted(tooNewScript, "sample.mjs", [...tooNew, ...fine]), tooNew);
});

test("a style that is too new is found", () => {
  const tooNew = [
    "a { color: color-mix(in srgb, red, blue) }", "a { text-wrap: balance }", "a { & b { top: 0 } }", "a { b { top: 0 } }",
    "a:user-invalid { top: 0 }", "a { height: 1lh }", "@media (width < 1px) { a { top: 0 } }", "@starting-style { a { top: 0 } }",
  ];
  const fine = ["a:has(b) { height: 1dvh }", "@supports (text-wrap: balance) { a { text-wrap: balance } }"];
  assert.deepEqual(linesFaulted(tooNewStyle, "sample.css", [...tooNew, ...fine]), tooNew);
});
