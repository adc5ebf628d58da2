import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { newDatabase, serve } from "./stage.mjs";
import { DESKTOP, launch, visitor } from "./visitor.mjs";

async function nginx(t, upstream) {
  const options = { cwd: process.env.ROOT, stdio: ["pipe", "pipe", "inherit"] };
  const child = spawn(process.env.PYTHON, ["-m", "tests.support.proxies", upstream], options);
  const exited = once(child, "exit");
  t.after(() => (child.stdin.end(), exited));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  return url;
}

// A visitor counts any request outside the prefix as a fault.
test("a table behind nginx, below a prefix", async (t) => {
  const server = await serve(t, newDatabase(), 0, { ROLLBOOK_ROOT_PATH: "/dice" });
  const url = await nginx(t, server.url);
  const browser = await launch(t);
  const [gm, ana] = [await visitor(browser, url, DESKTOP), await visitor(browser, url, DESKTOP)];

  await gm.create("The Wreck", "Sol Fracta");
  await gm.status("Live");
  await ana.join(await gm.invite("Player"), "Ana");
  await gm.logged("Ana");
  await ana.press("Verify");
  await ana.dialog.getByText("No sign of tampering").waitFor();
  for (const who of [gm, ana]) await who.look("proxied");
});
