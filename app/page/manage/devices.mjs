// The devices that share a member's seat: adding one, and signing them out.
import { forgetSeat, keepSeat } from "../table/memory.mjs";
import { button } from "../ui/controls.mjs";
import { confirm, dialog } from "../ui/dialogs.mjs";
import { h, tag } from "../ui/dom.mjs";
import { date, t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { makeInvite, showInvite } from "./invite-card.mjs";
import { openInvitesList } from "./invites.mjs";
import { everyOne, loader, row, rowButton, section } from "./parts.mjs";
import { forgetRecovery, openRecovery } from "./recovery.mjs";

// The code is the whole seat. One's own phone is at hand, while a player may not read the GM's message until tomorrow.
const OWN_CODE_SECONDS = 15 * 60;
const SENT_CODE_SECONDS = 2 * 24 * 3600;

export function leave(table) {
  forgetSeat(table.seat);
  location.hash = "";
}

/** A member's devices, with the button that adds one. */
export function devicesPart(table, member, closed) {
  const isMe = member.id === table.me.id;
  const [list, problem] = [h("ul.rows"), h("p.problem", { role: "alert" })];
  const invites = openInvitesList(table, closed, { isShown: (invite) => invite.member === member.id });

  function deviceRow({ id, name, created_at, current }) {
    async function revoke() {
      await table.run(table.command("revoke_token"), undefined, { member: member.id, token: id });
      return current ? leave(table) : reload();
    }
    const warning = current
      ? t("This is the device that you are using. To come back you need another device, or a new invite.")
      : t("It loses its seat at once. Other devices are not affected.");
    const signOut = () => confirm(t("Sign out {name}?", { name }), t("Sign out"), revoke, h("p", warning));
    return row([name, " ", current && tag(t("This device"), "accent")], t("Added {date}", { date: date(created_at) }), rowButton(t("Sign out"), name, signOut));
  }

  async function add() {
    const invite = await makeInvite(table, { member: member.id, expires_in: isMe ? OWN_CODE_SECONDS : SENT_CODE_SECONDS });
    invites.reload();
    showInvite(table, invite, t("A device for {name}", { name: member.name }), t("Whoever uses this code takes the seat of {name}.", { name: member.name }));
  }

  const reload = loader(() => everyOne(table, `members/${member.id}/tokens`), (devices) => redraw(list, devices, deviceRow), problem);
  table.on("state", (entry) => /token/.test(entry?.type) && reload(), closed);
  reload();
  return [
    list, problem,
    h("p.note", t("Devices that joined with a code are listed. The one that made the campaign, or came by a personal link, is not.")),
    !table.state.archived && button(isMe ? t("Add my phone or another device") : t("Add a device"), add, isMe ? "primary" : "plain"),
    invites.node,
  ];
}

function signOutElsewhere(table) {
  async function rotate() {
    const { token } = await table.run(table.command("rotate_token"), {}, { member: table.me.id });
    keepSeat({ ...table.seat, token });
    forgetRecovery(table);
    // The first use of the new token is what stops the others.
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  confirm(t("Sign out everywhere else?"), t("Sign out the others"), rotate,
    h("p", t("Your other devices, your recovery link and the invites that you made all stop working. This browser keeps its seat.")));
}

export function openDevices(table) {
  dialog(t("My devices"), (close, closed) => [
    devicesPart(table, table.me, closed),
    section(t("Keep your seat"),
      h("p.note", t("There are no accounts. If this browser's data is cleared, only a recovery link or another device lets you back in.")),
      h("div.chips", button(t("Save a recovery link"), () => openRecovery(table)), button(t("Sign out everywhere else"), () => signOutElsewhere(table)))),
  ]);
}
