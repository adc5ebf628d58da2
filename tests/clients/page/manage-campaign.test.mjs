import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { newCampaign, stage } from "./campaign.mjs";
import { newDatabase, serve } from "./stage.mjs";
import { DESKTOP, eventually, visitor } from "./visitor.mjs";

const open = await stage(test, { ROLLBOOK_WEBHOOK_ALLOW_PRIVATE: "true" });

async function receiver(t) {
  const inbox = { status: 204, posts: [] };
  const server = createServer(async (request, response) => {
    inbox.posts.push({ headers: request.headers, body: await text(request) });
    response.writeHead(inbox.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(inbox, { url: `http://127.0.0.1:${server.address().port}/hook` });
}

test("a campaign is renamed, archived with a banner for all, and unarchived", async (t) => {
  const { gm, ana, api } = await open(t, "sol-fracta");
  await gm.menu("Campaign");
  await gm.type(gm.dialog, "Campaign name", "The Wreck");
  await gm.look("campaign");
  await gm.submit("Save");
  await ana.page.getByRole("heading", { name: "The Wreck" }).waitFor();

  await gm.menu("Campaign");
  await gm.settled();
  await gm.doubleClick(gm.control(gm.dialog, "button", "Archive"), 100);
  await gm.dialog.getByText("nobody can play or join").waitFor();
  assert.ok(!(await api.state()).archived);
  await gm.submit("Archive");
  const banner = ana.page.getByText("This campaign is archived");
  await banner.waitFor();
  assert.equal(await ana.control(ana.page, "button", "Unarchive").count(), 0);
  await ana.look("phone-archived");
  await gm.control(gm.page, "button", "Invite").waitFor({ state: "hidden" });
  await gm.press("Unarchive");
  await banner.waitFor({ state: "detached" });
});

test("a player's menu has nothing that is the GM's", async (t) => {
  const { ana } = await open(t, "freeform", { seated: ["ana"], samples: false });
  assert.equal(await ana.control(ana.page, "button", "Invite").count(), 0);
  await ana.press("Menu");
  assert.deepEqual(await ana.dialog.locator(".menu button").allTextContents(), ["Verify", "Members", "My devices"]);
});

test("a webhook is added, tested, paused and deleted, and says how delivery goes", async (t) => {
  const { gm, api } = await open(t, "freeform", { seated: ["gm"], samples: false });
  const inbox = await receiver(t);
  await gm.menu("Webhooks");
  await gm.press("Add a webhook");
  await gm.pick(gm.dialog, "Send to", "Another program");
  await gm.type(gm.dialog, "Address", inbox.url);
  await gm.look("webhook-add");
  await gm.doubleClick(gm.control(gm.dialog, "button", "Add"), 400);
  const secret = await gm.control(gm.dialog, "textbox", "Secret").inputValue();
  await gm.look("webhook-secret");
  await gm.submit("Close");
  assert.equal((await api.get("webhooks")).items.length, 1);

  await gm.press(/^Test: /);
  await gm.submit("Send a test");
  await gm.dialog.getByText("Last delivered").waitFor();
  const [{ headers, body }] = inbox.posts;
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  const signature = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64")).update(signed).digest("base64");
  assert.equal(headers["webhook-signature"], `v1,${signature}`);
  await gm.look("webhooks");

  await gm.press(/^Pause: /);
  await gm.dialog.getByText("Entries wait until you resume it").waitFor();
  inbox.status = 410;
  await api.run("edit_campaign", { name: "Unheard" });
  await gm.press(/^Resume: /);
  await gm.dialog.getByText("this address no longer exists").waitFor();
  await gm.press(/^Delete: /);
  await gm.submit("Delete");
  await eventually(async () => (await api.get("webhooks")).items, []);
});

test("an address that the server will not send to is marked, in plain words", async (t) => {
  const { url } = await serve(t, newDatabase());
  const [{ api }, inbox] = [await newCampaign(url, "freeform", { samples: false }), await receiver(t)];
  const gm = await visitor(open.browser, url, DESKTOP);
  t.after(gm.leave);
  await gm.page.goto(api.link);
  await gm.menu("Webhooks");
  await gm.press("Add a webhook");
  for (const [address, refusal] of [["my channel", "Give a whole web address"], [inbox.url, "only to public addresses"]]) {
    await gm.type(gm.dialog, "Address", address);
    await gm.press("Add", gm.dialog);
    await gm.dialog.locator("[data-field=url]").getByText(refusal).waitFor();
  }
  await gm.glance("webhook-refused");
});
