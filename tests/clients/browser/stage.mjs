// The processes that the browser tests need. `.ci/checks/browser` sets the variables.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

// The runs of both browsers share a folder.
export const newDatabase = () => `${randomUUID()}.db`;

export async function serve(t, database, port = 0, settings = {}) {
  const options = ["serve", "--port", port, "--database", database];
  const env = { ...process.env, ROLLBOOK_LOG_LEVEL: "warning", ...settings };
  const child = spawn(process.env.ROLLBOOK, options, { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const stop = () => (child.kill(), exited);
  t.after(stop);
  const [banner] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const { origin: url, port: bound } = new URL(String(banner).match(/http:\S+/)[0]);
  await fetch(`${url}/readyz`, { headers: { Connection: "close" } });
  return { url, port: bound, stop };
}

// On a port of its own, and so another origin than Rollbook's.
export async function hostExample(t) {
  const { PAGE } = process.env;
  const files = new Map(readdirSync(PAGE).map((name) => [`/${name}`, readFileSync(`${PAGE}/${name}`)]));
  const host = createServer(({ url }, response) => {
    const type = url.endsWith(".mjs") ? "text/javascript" : "text/html";
    response.writeHead(files.has(url) ? 200 : 404, { "Content-Type": type }).end(files.get(url));
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  t.after(() => host.close().closeAllConnections());
  return `http://127.0.0.1:${host.address().port}/index.html`;
}

export async function newPage(t) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const crashes = [];
  page.on("pageerror", (error) => crashes.push(error.message));
  return { page, crashes };
}
