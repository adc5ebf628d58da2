// The English is the key of each French text, so a reworded sentence would silently stay English.
import assert from "node:assert/strict";
import { test } from "node:test";
import ts from "typescript";
import { sources } from "./sources.mjs";

const KEYS_OF = { t: (given) => given.slice(0, 1), tn: (given) => given.slice(1, 3) };
const placeholders = (text) => [...new Set(text.match(/\{\w+\}/g))].sort().join();
const [used, computed, entries] = [new Set(), [], []];

function read(path, node) {
  const keys = ts.isCallExpression(node) && Object.hasOwn(KEYS_OF, node.expression.text) ? KEYS_OF[node.expression.text](node.arguments) : [];
  for (const key of keys) {
    if (ts.isStringLiteralLike(key)) used.add(key.text);
    // There, `tn` passes its own arguments on.
    else if (path !== "app/page/ui/language.mjs") computed.push(`${path}: ${node.getText()}`);
  }
  if (path.startsWith("app/page/fr/") && ts.isPropertyAssignment(node)) entries.push([node.name.text, node.initializer.text]);
  node.forEachChild((child) => read(path, child));
}

for (const [path, text] of sources(".mjs")) {
  if (path.startsWith("app/page/")) read(path, ts.createSourceFile(path, text, ts.ScriptTarget.ESNext, true));
}
const french = new Map(entries);

test("each text to translate is a literal", () => assert.deepEqual(computed, []));
test("each has a French entry", () => assert.deepEqual([...used].filter((text) => !french.get(text)), []));
test("no entry is unused", () => assert.deepEqual([...french.keys()].filter((text) => !used.has(text)), []));
test("no entry hides a different one", () => assert.deepEqual(entries.filter(([text, said]) => french.get(text) !== said), []));
test("both languages have the same placeholders", () =>
  assert.deepEqual(entries.filter(([text, said]) => placeholders(text) !== placeholders(said)), []));
