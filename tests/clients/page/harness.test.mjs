// The other tests rely on these checks to notice a fault.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { apiSpeak } from "./inspect.mjs";
import { DESKTOP, eventually, visitor } from "./visitor.mjs";

const open = await stage(test);

test("ids and field names are told from prose", () => {
  const spoken = ["soak for Tamsin (dec_0000a)", "powers.0.effect.name: Field required", "max_ev", "Hit undefined", "[object Object]"];
  for (const text of spoken) assert.notDeepEqual(apiSpeak(text), [], text);
  for (const text of ["It hits. Roll 2d6, e.g. 3.5", "Open http://table.test/#a_b", "Save log.json"]) assert.deepEqual(apiSpeak(text), []);
});

test("a look finds each kind of fault", async (t) => {
  const { page, look, faults, leave } = await visitor(open.browser, open.url, DESKTOP);
  t.after(leave);
  await page.goto(open.url);
  const add = (tag, properties) =>
    page.evaluateHandle(([tag, properties]) => document.body.appendChild(Object.assign(document.createElement(tag), properties)), [tag, properties]);
  for (const [tag, properties, complaint] of [
    ["p", { textContent: "Hit", title: "chr_01" }, /speaks API/],
    ["p", { textContent: "Wide", style: "width: 200vw" }, /sideways/],
    ["button", {}, /button-name/],
  ]) {
    const node = await add(tag, properties);
    await assert.rejects(look("faulty"), complaint);
    await node.evaluate((added) => added.remove());
  }
  await add("style", { textContent: "p {}" });
  await eventually(() => faults.includes("style-src-elem"), true);
  await assert.rejects(look("faulty"), /style-src/);
});

test("a double click reaches a page that has no guard twice", async (t) => {
  const { page, doubleClick, leave } = await visitor(open.browser, open.url, DESKTOP);
  t.after(leave);
  await page.goto(`${open.url}/page/icon.svg`);
  await page.evaluate(() => addEventListener("click", () => window.clicks++));
  do await page.evaluate(() => (window.clicks = 0));
  while (!(await doubleClick(page.locator("svg"), 200)));
  assert.equal(await page.evaluate(() => window.clicks), 2);
});
