// What must hold of every screen, whatever it shows.
import assert from "node:assert/strict";
import axe from "axe-core";

const API_SPEAK = [
  /\b[a-z]+(?:_[a-z0-9]+)+\b/gi, // An id, or a field's name.
  /\b[a-z]{2,}(?:\.\d+|\.[a-z]{2,})+\b/g, // A path to a field.
  /\b(?:undefined|null|NaN)\b|\[object|\{\w+\}/g,
];
// These have dots too.
const ADDRESSES = /\bhttps?:\/\/\S+|\S+\.(?:json|jsonl|ndjson|mjs|md)\b/g;

/** Collects errors, violations of the content security policy, and requests that leave `origin`. */
export async function watch(page, origin) {
  const faults = [];
  const isOurs = (url) => url.startsWith(`${origin}/`) || url.startsWith("blob:");
  page.on("pageerror", (error) => faults.push(error.stack || error.message));
  page.on("request", (request) => isOurs(request.url()) || faults.push(request.url()));
  await page.exposeFunction("violated", (directive) => faults.push(directive));
  await page.addInitScript(() => addEventListener("securitypolicyviolation", (e) => violated(e.violatedDirective)));
  return faults;
}

// Runs in the page. What is in <code> is meant to be copied, and not read.
function readScreen() {
  const texts = [document.title];
  for (const node of document.querySelectorAll("body *")) {
    if (!(node.closest("select") ?? node).checkVisibility() || node.closest("code, textarea")) continue;
    texts.push(...["title", "aria-label", "placeholder", "alt"].map((name) => node.getAttribute(name)));
    texts.push(...[...node.childNodes].filter((child) => child instanceof Text).map(({ data }) => data));
  }
  const wide = [...document.querySelectorAll("html, dialog[open]")].filter((node) => node.scrollWidth > node.clientWidth);
  return { texts: texts.filter(Boolean), wide: wide.map(({ localName }) => localName) };
}

export const apiSpeak = (text) => API_SPEAK.flatMap((pattern) => text.replace(ADDRESSES, "").match(pattern) ?? []);

async function barriers(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${axe.source};0`);
  return page.evaluate(async () => {
    // Half way through a fade, any text is too faint.
    for (const animation of document.getAnimations()) {
      if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
    }
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    return grave.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  });
}

/** The quick part of `look`. Gives the texts that it read. */
export async function glance(page, faults, name) {
  const { texts, wide } = await page.evaluate(readScreen);
  assert.deepEqual(faults, [], `${name}: ${faults}`);
  assert.deepEqual(wide, [], `${name} scrolls sideways`);
  const spoken = texts.filter((text) => apiSpeak(text).length);
  assert.deepEqual(spoken, [], `${name} speaks API: ${spoken.join(" | ")}`);
  return texts;
}

/** Firefox cannot be told to change its theme, so the dark one and the screenshots are Chromium's. */
export async function look(page, faults, name) {
  const isChromium = page.context().browser().browserType().name() === "chromium";
  for (const colorScheme of isChromium && process.env.SHOTS ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${process.env.SHOTS}/${name}-${colorScheme}.png`, animations: "disabled" });
  }
  const texts = await glance(page, faults, name);
  const found = await barriers(page);
  assert.deepEqual(found, [], `${name}: ${found.join("\n")}`);
  return texts;
}
