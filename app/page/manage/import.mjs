// Bringing a campaign to this server from a GM's backup.
import { request } from "../rollbook.mjs";
import { keepSeat } from "../table/memory.mjs";
import { HEADERS, ROOT } from "../table/server.mjs";
import { form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { h, labelled } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { fault } from "../ui/problems.mjs";
import { adminKeyField } from "./admin-key.mjs";
import { goTo, keysByRequest } from "./arriving.mjs";

const REFUSALS = {
  export_unreadable: () => t("That file is not a whole Rollbook backup."),
  export_altered: () => t("That file does not pass the checks. It is damaged or altered, or it is a player's copy and not the GM's."),
  campaign_exists: () => t("This server has that campaign already."),
  game_not_installed: () => t("This server does not have that campaign's game."),
  newer_rules: () => t("That campaign was played on a newer Rollbook. Upgrade this server first."),
};

function refusal(error) {
  const text = REFUSALS[error.problem?.code]?.();
  throw text ? fault("file", text) : error;
}

export function openImport() {
  const input = h("input", { type: "file", required: true });
  const [admin, keyFor] = [adminKeyField(), keysByRequest()];

  function upload(key) {
    const [file] = input.files;
    const headers = {
      ...HEADERS, ...(key && { Authorization: `Bearer ${key}` }),
      "Content-Type": "application/octet-stream", "Idempotency-Key": keyFor([file.name, file.size, file.lastModified]),
    };
    // The server replays the whole log before it answers.
    return request(`${ROOT}v1/campaigns/import`, { method: "POST", body: file, headers, timeout: 0, attempts: 2 });
  }

  async function send() {
    const { data: { id, member, token, name } } = await admin.withKey(upload).catch(refusal);
    keepSeat({ campaign: id, member, token, name });
    goTo({ campaign: id, member });
  }

  dialog(t("Import a campaign"), () => form(t("Import"), send,
    h("p", t("Choose a backup that the GM downloaded. It is checked from start to end, and you become its GM.")),
    labelled(t("Backup file"), input, "file"), admin.node,
    h("p.note", t("Players keep their characters. To seat them again, open Members and add a device for each."))));
}
