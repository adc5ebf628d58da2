// What the table's header holds besides play, and the banners below it.
import { button } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { h, newId } from "../ui/dom.mjs";
import { languageSwitch, t } from "../ui/language.mjs";
import { historyBanner, openVerify } from "./audit.mjs";
import { archivedBanner, openCampaign } from "./campaign.mjs";
import { openDevices } from "./devices.mjs";
import { openDisclosure } from "./disclose.mjs";
import { openInvites } from "./invites.mjs";
import { openMembers } from "./members.mjs";
import { openWebhooks } from "./webhooks.mjs";

const entriesFor = ({ isGm, mayWrite }) => [
  [t("Verify"), t("Check that the dice and the log are honest"), openVerify],
  [t("Members"), t("Who is at the table"), openMembers],
  [t("My devices"), t("Add your phone, and keep your seat safe"), openDevices],
  isGm && mayWrite && [t("Disclose secrets"), t("Let the players check what was hidden"), openDisclosure],
  isGm && [t("Campaign"), t("Name, backup and archive"), openCampaign],
  isGm && [t("Webhooks"), t("Send the log to Discord or elsewhere"), openWebhooks],
].filter(Boolean);

function openMenu(table) {
  dialog(t("Menu"), (close) => {
    function entry([name, about, open]) {
      const id = newId();
      return h("li", button(name, () => (close(), open(table)), "plain", { "aria-describedby": id }), h("small", { id }, about));
    }
    return [h("ul.menu", entriesFor(table).map(entry)), h("div.menu-foot", languageSwitch(), h("a", { href: "#" }, t("All your tables")))];
  });
}

export function headerTools(table) {
  const invite = button(t("Invite"), () => openInvites(table));
  table.on("state", () => (invite.hidden = !table.isGm || !table.mayWrite));
  return [invite, button(t("Verify"), () => openVerify(table), "if-roomy"), button(t("Menu"), () => openMenu(table))];
}

export const banners = (table) => [historyBanner(table), archivedBanner(table)];
