// A record of the requests by which the page has changed something, for one visitor and for the whole run.
import { appendFileSync, readFileSync } from "node:fs";

const RECORD = `writes-${process.env.BROWSER ?? "chromium"}.log`;

// Runs in the page.
function reportWrites() {
  const { fetch } = window;
  window.fetch = async (url, options) => {
    const response = await fetch(url, options);
    const { method = "GET", body } = options ?? {};
    if (response.ok && method !== "GET" && !String(body).includes('"dry_run":true')) wrote(`${method} ${new URL(response.url).pathname}`);
    return response;
  };
}

/** Gives a list that grows by a line such as `POST /v1/campaigns` at each one. */
export async function recordWrites(page) {
  const writes = [];
  await page.exposeFunction("wrote", (line) => (writes.push(line), appendFileSync(RECORD, `${line}\n`)));
  await page.addInitScript(reportWrites);
  return writes;
}

export const allWrites = () => readFileSync(RECORD, "utf8").split("\n");

export function timesSent(writes, { method, path }) {
  const pattern = new RegExp(`^${method} ${path.replace(/\{\w+\}/g, "[^/]+")}$`);
  return writes.filter((line) => pattern.test(line)).length;
}
