// The campaign as a whole: its settings, its backup, and putting it away.
import { button, form } from "../ui/controls.mjs";
import { confirm, dialog } from "../ui/dialogs.mjs";
import { fill, h, labelled } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { fault } from "../ui/problems.mjs";
import { leave } from "./devices.mjs";
import { dialectField } from "./dialects.mjs";
import { nameInput, saveLog, section } from "./parts.mjs";

const edit = (table, body) => table.run(table.command("edit_campaign"), body);
const backupButton = (table) => button(t("Download a backup"), async () => saveLog(table, await table.client.text("log/export")));

function settingsForm(table, close) {
  const before = { name: table.state.name, dialect: table.state.metadata?.dialect ?? "" };
  const name = nameInput({ value: before.name });
  const dialect = dialectField(table.game, table.labels, before.dialect);
  async function save() {
    const body = {
      ...(name.value.trim() !== before.name && { name: name.value.trim() }),
      ...(dialect && dialect.input.value !== before.dialect && { metadata: { dialect: dialect.input.value } }),
    };
    if (!Object.keys(body).length) throw new Error(t("Nothing has been changed."));
    await edit(table, body);
    close();
  }
  return form(t("Save"), save, labelled(t("Campaign name"), name, "name"), dialect?.node);
}

function archive(table, done) {
  confirm(t("Archive {name}?", table.state), t("Archive"), () => edit(table, { archived: true }).then(done),
    h("p", t("Everyone can still read and verify it, but nobody can play or join until you unarchive it.")));
}

function erase(table) {
  const name = nameInput();
  async function send() {
    if (name.value.trim() !== table.state.name) throw fault("name", t("That is not the campaign's name."));
    await table.run({ method: "DELETE", path: "" });
    leave(table);
  }
  dialog(t("Delete {name} for good?", table.state), () => form(t("Delete for good"), send,
    h("p", t("Its characters, its log and everyone's seats are erased from the server. Only a backup can bring it back.")),
    labelled(t("Type the campaign's name to confirm"), name, "name"), h("div.chips", backupButton(table))));
}

export function openCampaign(table) {
  const { archived } = table.state;
  dialog(t("Campaign"), (close) => [
    !archived && settingsForm(table, close),
    section(t("Backup"),
      h("p.note", t("One file with the whole campaign, your secrets included. Any Rollbook server can import it.")),
      h("div.chips", backupButton(table))),
    section(t("When it is over"),
      h("p.note", archived ? t("This campaign is archived. It can be read, but not played.") : t("An archived campaign can be read, but not played. You can bring it back, or delete it.")),
      h("div.chips", archived
        ? [button(t("Unarchive"), () => edit(table, { archived: false }).then(close)), button(t("Delete for good"), () => erase(table), "danger")]
        : button(t("Archive"), () => archive(table, close)))),
  ]);
}

export function archivedBanner(table) {
  const node = h("div.notice", { role: "status" });
  let shown;
  table.on("state", () => {
    const now = table.state.archived && table.me.role;
    if (now === shown) return;
    shown = now;
    fill(node, now && h("div.caution.chips", h("p.grow", t("This campaign is archived. It can be read, but not played.")),
      table.isGm && button(t("Unarchive"), () => edit(table, { archived: false }))));
  });
  return node;
}
