// Someone at the table page, in a browser context of their own. campaign.mjs shows how a test starts.
import assert from "node:assert/strict";
import { chromium, firefox } from "playwright-core";
import { doubleClick, timeClicks } from "./double-click.mjs";
import { glance, look, watch } from "./inspect.mjs";
import { recordWrites } from "./writes.mjs";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };
export const IS_FIREFOX = process.env.BROWSER === "firefox";
/** A name of this machine that a browser does not trust as it does localhost, like an address on a home network. */
export const LAN_HOST = "table.test";
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

// Stock Firefox is driven over WebDriver BiDi. After 1.62, Playwright sends a command that Firefox 153 lacks.
export async function launch(t, ...args) {
  const browser = await (IS_FIREFOX
    ? firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX,
      firefoxUserPrefs: { "network.dns.localDomains": LAN_HOST, "network.proxy.type": 0 },
    })
    : chromium.launch({
      executablePath: process.env.CHROMIUM,
      args: [`--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1`, "--no-proxy-server", ...args],
    }));
  t.after(() => browser.close());
  return browser;
}

// Runs in the page. A form has succeeded if it shows no problem once it is no longer busy.
function reportForms() {
  addEventListener("submit", ({ target: form }) => {
    const observer = new MutationObserver(() => {
      if (form.hasAttribute("aria-busy")) return;
      observer.disconnect();
      if (!form.querySelector(".fault, .submit > .problem:not(:empty)")) formSent(form.dataset.command);
    });
    if (form.dataset.command) observer.observe(form, { attributeFilter: ["aria-busy"] });
  }, true);
}

/** Playwright's `fill` adds to a number that Firefox already shows. */
export async function replaceText(control, text) {
  if (IS_FIREFOX) await control.evaluate((node) => node.type === "number" && (node.value = ""));
  await control.fill(String(text));
}

let inFront;

/** Names are exact strings or patterns. `locale: "fr-FR"` makes a French visitor. */
export async function visitor(browser, origin, viewport, { locale = "en-GB", ...options } = {}) {
  const context = await browser.newContext({ viewport, locale, hasTouch: viewport === PHONE, ...options });
  const page = await context.newPage();
  inFront = undefined;
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = await watch(page, origin);
  /** The `data-command` of each form that was submitted with success. */
  const submitted = new Set();
  await page.exposeFunction("formSent", (command) => void submitted.add(command));
  await page.addInitScript(reportForms);
  await page.addInitScript(timeClicks);
  const writes = await recordWrites(page);

  const control = (within, role, name) => within.getByRole(role, { name, exact: true });
  const part = (name) => control(page, "region", name);
  /** The one on top. */
  const dialog = page.locator("dialog[open]").last();
  const gone = (selector) => page.waitForFunction((all) => !document.querySelector(all), selector, { polling: 20 });
  const idle = () => gone("[aria-busy]");
  /** Until the page would take another press at the same spot. */
  const settled = () => gone("[aria-busy], [data-settling], .arriving");
  const live = () => page.locator(".live").getByText(/^(Live|En direct)$/).waitFor({ state: "attached" });
  const status = (text) => page.locator(".live").getByText(text).waitFor();
  const logged = (text) => page.locator(".entry").filter({ hasText: text }).first().waitFor({ state: "attached" });
  const focused = () => page.evaluate(() => document.activeElement.textContent);

  // In Firefox, Enter presses nothing in a window that is behind another.
  async function front() {
    if (IS_FIREFOX && inFront !== page) await (inFront = page).bringToFront();
  }

  // Any other key tells the page that the next press is no repeat, which saves half a second each time.
  async function ready() {
    await Promise.all([front(), idle()]);
    await page.keyboard.press("Shift");
  }

  const click = async (node) => (await ready(), node.click());
  const press = (name, within = page) => click(control(within, "button", name).first());
  const unfold = (name, within = page) => click(within.locator("summary").getByText(name).first());
  const tick = (within, name) => click(control(within, "checkbox", name).first());
  const choose = (within, name) => click(control(within, "radio", name).first());
  const pick = (within, name, label) => control(within, "combobox", name).first().selectOption({ label });
  const type = (within, name, text) => control(within, "textbox", name).first().fill(text);
  const count = (within, name, number) => replaceText(control(within, "spinbutton", name).first(), number);
  const tab = (name) => viewport === PHONE && press(name, page.getByRole("navigation"));

  /** Presses a button of the top dialog, which must then close. */
  async function submit(name) {
    const node = await dialog.elementHandle();
    await press(name, dialog);
    await idle();
    const problems = await node.evaluate((open) =>
      open.isConnected ? [...open.querySelectorAll(".fault, .submit > .problem")].map((n) => n.textContent).join("") : "");
    assert.equal(problems, "");
    await node.waitForElementState("hidden");
  }

  /** `target` is a locator, or the text of a control. */
  async function tabTo(target) {
    const isThere = async () =>
      typeof target === "string" ? (await focused()) === target : target.evaluate((node) => node === document.activeElement);
    for (let presses = 0; !(await isThere()); presses++) {
      assert.ok(presses < 150, `Tab does not reach ${target}`);
      await page.keyboard.press("Tab");
    }
  }

  async function create(name, game) {
    await page.goto(`${origin}/`);
    await page.getByLabel("Campaign name").fill(name);
    await page.getByRole("radio", { name: game }).check();
    await press("Create campaign");
  }

  /** Gives the link. A player is handed the first free character. */
  async function invite(role) {
    await press("Invite");
    await pick(dialog, "Role", role);
    if (role === "Player") await tick(dialog, "May throw dice by hand");
    await press("Make an invite");
    const link = await page.getByLabel("Invitation link").inputValue();
    await submit("Close");
    return link;
  }

  async function join(link, name) {
    await page.goto(link);
    await type(page, "Your name", name);
    await press("Join");
    await live();
  }

  async function menu(entry) {
    await press("Menu");
    await press(entry, dialog);
  }

  return {
    page, locale, part, dialog, control, submitted, writes, faults, focused, front, idle, settled, live, status, logged,
    click, press, unfold, tick, choose, pick, type, count, tab, tabTo, submit, create, invite, join, menu,
    doubleClick: async (node, gap) => (await ready(), doubleClick(node, gap)),
    glance: async (name) => (await idle(), glance(page, faults, name)),
    look: async (name) => (await idle(), look(page, faults, name)),
    leave: () => context.close(),
  };
}

/** Waits until `read()` gives `expected`. It is for what no locator can wait for, such as the server's state. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
