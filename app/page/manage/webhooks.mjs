// Sending the log to a Discord channel or to another program, and how that is going.
import { button, form } from "../ui/controls.mjs";
import { confirm, dialog } from "../ui/dialogs.mjs";
import { h, labelled, tag, withHint } from "../ui/dom.mjs";
import { date, language, t, tn } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { fault } from "../ui/problems.mjs";
import { checkbox, copyable, everyOne, loader, row, rowButton, select, ticked } from "./parts.mjs";

// Deliveries are not in the log, so no event tells of them.
const POLL_MS = 3000;

const PAUSES = {
  gm: () => t("Entries wait until you resume it."),
  receiver_gone: () => t("The receiver says that this address no longer exists."),
  needs_thread: () => t("That is a Discord forum, so the address must name one of its posts."),
  message_refused: () => t("Discord refused a message."),
  too_many_failures: () => t("It failed too many times in a row."),
  creator_not_gm: () => t("Whoever added it is no longer a GM."),
};

const OUTCOMES = {
  delivered: (at) => t("Last delivered {at}.", { at }),
  rejected: (at) => t("The receiver refused it {at}.", { at }),
  timed_out: (at) => t("The receiver did not answer in time {at}.", { at }),
  connection_failed: (at) => t("The receiver could not be reached {at}.", { at }),
  unknown_host: (at) => t("The address was not found {at}.", { at }),
  destination_refused: () => t("This server sends only to public addresses."),
};

const send = (table, method, { id }, body) => table.run({ method, path: "webhooks/{webhook_id}" }, body, { webhook: id });

async function withDeliveries(table) {
  const latest = async ({ id }) => (await table.get(`webhooks/${id}/deliveries`)).items[0];
  const hooks = await everyOne(table, "webhooks");
  return Promise.all(hooks.map(async (hook) => ({ ...hook, last: await latest(hook), waiting: Math.max(0, table.state.seq - hook.after) })));
}

function stateOf({ paused, paused_by, failures, last, waiting }) {
  const backlog = waiting > 0 && tn(waiting, "{count} entry is waiting.", "{count} entries are waiting.");
  if (paused) return [tag(t("Paused"), paused_by === "gm" ? "plain" : "bad"), PAUSES[paused_by]?.(), backlog];
  const outcome = last ? OUTCOMES[last.outcome]?.(date(last.at)) : t("Nothing has been sent yet.");
  if (failures > 0) return [tag(t("Failing"), "bad"), outcome, t("It will be tried again."), backlog];
  return [last && tag(t("Working"), "good"), outcome, backlog];
}

function hookRow(table, hook, reload) {
  const [mark, ...said] = stateOf(hook);
  const kind = hook.format === "discord" ? "Discord" : t("Another program");
  const action = (text, work) => rowButton(text, hook.url, work);
  const test = () => confirm(t("Send a test?"), t("Send a test"),
    () => table.run({ method: "POST", path: "messages" }, { text: t("Testing the webhook.") }).then(reload),
    h("p", t("This posts a short message in the table's log. Everyone sees it, and the webhooks pass it on.")));
  const remove = () => confirm(t("Delete this webhook?"), t("Delete"), () => send(table, "DELETE", hook).then(reload),
    h("p", h("strong", hook.url)), h("p", t("Nothing more is sent there. What has been sent stays.")));
  return row([kind, " ", mark, " ", hook.view === "gm" && tag(t("Gets secrets"), "accent")], [hook.url, h("br"), said.filter(Boolean).join(" ")],
    table.mayWrite && [
      !hook.paused && action(t("Test"), test),
      action(hook.paused ? t("Resume") : t("Pause"), () => send(table, "PATCH", hook, { paused: !hook.paused }).then(reload)),
    ],
    action(t("Delete"), remove));
}

function refusal(error) {
  if (error.problem?.code === "destination_refused") throw fault("url", t("This server sends only to public addresses."));
  throw error.problem?.errors?.[0]?.field === "url" ? fault("url", t("Give a whole web address, with no user name or password.")) : error;
}

function add(table, reload) {
  const url = h("input", { type: "url", required: true, autocomplete: "off", placeholder: "https://", title: t("Give a whole web address, with no user name or password.") });
  const format = select([["discord", t("A Discord channel")], ["standard", t("Another program")]]);
  const secrets = checkbox();
  dialog(t("Add a webhook"), (close) => {
    async function create() {
      const body = { url: url.value, format: format.value, view: secrets.checked ? "gm" : "table", language: table.game.languages.includes(language) ? language : undefined };
      const { secret } = await table.run({ method: "POST", path: "webhooks" }, body).catch(refusal);
      close();
      reload();
      // Discord checks no signature.
      if (body.format === "standard") showSecret(secret);
    }
    return form(t("Add"), create, labelled(t("Send to"), format),
      withHint(labelled(t("Address"), url, "url"), t("In Discord, copy it from the channel's settings, under Integrations.")),
      ticked(t("Send the GM's secrets too"), secrets, t("Otherwise it gets only what a spectator sees.")));
  });
}

function showSecret(secret) {
  dialog(t("The webhook's secret"), () => secret
    ? [h("p", t("The receiving program uses this to check that a message comes from here. It is shown only now.")), copyable(t("Secret"), secret, t("Copy"))]
    : h("p", t("The webhook was added, but its secret was lost on the way. Delete it and add it again.")));
}

export function openWebhooks(table) {
  const [list, problem] = [h("ul.rows"), h("p.problem", { role: "alert" })];
  const reload = loader(() => withDeliveries(table), (hooks) => redraw(list, hooks, (hook) => hookRow(table, hook, reload)), problem);
  async function poll() {
    await reload();
    setTimeout(() => list.isConnected && poll(), POLL_MS);
  }
  dialog(t("Webhooks"), () => [
    h("p", t("A webhook posts each new line of the log to a Discord channel, or to another program.")),
    list, problem, table.mayWrite && button(t("Add a webhook"), () => add(table, reload), "primary"),
  ]);
  poll();
}
