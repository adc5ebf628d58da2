// There are no accounts, so a GM whose browser forgets its seat has nobody to ask. A saved link brings it back.
import { recall, remember } from "../table/memory.mjs";
import { inviteLink } from "../table/server.mjs";
import { button } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { caution, copyable, saveFile } from "./parts.mjs";

const keyOf = ({ seat }) => `recovery.${seat.campaign}.${seat.member}`;
export const forgetRecovery = (table) => remember(keyOf(table), false);

export function openRecovery(table, onSaved) {
  const link = inviteLink(table.seat);
  const saved = () => (remember(keyOf(table), true), onSaved?.());
  const save = () => (saveFile(t("{name} - recovery link", { name: table.state.name }) + ".txt", `${link}\n`, "text/plain"), saved());
  dialog(t("Your recovery link"), () => [
    h("p", t("This link brings you back to your seat, in any browser. Keep it as you would a password: whoever opens it is you.")),
    button(t("Save as a file"), save, "primary"),
    copyable(t("Recovery link"), link, t("Copy link"), { folded: t("Show the link"), onCopied: saved }),
    h("p.note", t("It stops working if this device is signed out, or if you sign out everywhere else.")),
  ]);
}

/** Shown to a GM until they have saved the link. */
export function recoveryReminder(table) {
  if (!table.isGm || recall(keyOf(table))) return undefined;
  const node = caution(t("Do not lose your seat"), t("There are no accounts. If this browser's data is cleared, only a recovery link or another device lets you back in."));
  node.append(button(t("Save a recovery link"), () => openRecovery(table, () => node.remove())));
  return node;
}
