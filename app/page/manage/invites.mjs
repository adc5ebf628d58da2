// The GM's invites: making one, and cancelling those that are still open.
import { form } from "../ui/controls.mjs";
import { confirm, dialog } from "../ui/dialogs.mjs";
import { fill, h, labelled, option } from "../ui/dom.mjs";
import { date, listed, t, tn } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { loopbackWarning, makeInvite, showInvite } from "./invite-card.mjs";
import { everyOne, loader, row, rowButton, section } from "./parts.mjs";
import { recoveryReminder } from "./recovery.mjs";
import { rightsFields, roleName } from "./rights.mjs";

function whomFor(table, { member, role, characters = [] }) {
  if (member) return t("A device for {name}", { name: table.member(member)?.name });
  const names = characters.map((id) => table.character(id)?.name).filter(Boolean);
  return names.length ? t("{role}, playing {names}", { role: roleName(table, role), names: listed(names) }) : roleName(table, role);
}

/** The invites that `isShown` picks. Returns `{node, reload}`, and tells `onLoad` of each answer. */
export function openInvitesList(table, closed, { isShown = () => true, onLoad } = {}) {
  const [list, problem] = [h("ul.rows"), h("p.problem", { role: "alert" })];
  const part = Object.assign(section(t("Open invites"), list), { hidden: true });

  function inviteRow(invite) {
    const whom = whomFor(table, invite);
    const withdraw = () => table.run({ method: "DELETE", path: "invites/{invite_id}" }, undefined, { invite: invite.id }).then(reload);
    const cancel = () => confirm(t("Cancel this invite?"), t("Cancel the invite"), withdraw,
      h("p", h("strong", whom)), h("p", t("Its code stops working. Anyone who has joined with it stays.")));
    const detail = tn(invite.uses_left, "{count} use left, until {date}", "{count} uses left, until {date}", { date: date(invite.expires_at) });
    return row(whom, detail, rowButton(t("Cancel"), whom, cancel));
  }

  const reload = loader(() => everyOne(table, "invites"), (invites) => {
    redraw(list, invites.filter(isShown), inviteRow);
    part.hidden = !list.children.length;
    onLoad?.(invites);
  }, problem);
  table.on("state", (entry) => /member|token/.test(entry?.type) && reload(), closed);
  reload();
  return { node: [part, problem], reload };
}

function inviteForm(table, close) {
  const rights = rightsFields(table, { role: "player" });
  const plays = h("select");
  const uses = h("input", { type: "number", required: true, min: 1, max: 500, value: 1 });
  const [playsField, usesField] = [labelled(t("Plays"), plays, "characters"), labelled(t("How many people"), uses, "uses")];
  const character = () => (rights.read().role === "player" && plays.value) || undefined;
  let isChosen = false;

  function refresh() {
    playsField.hidden = rights.read().role !== "player";
    // A character can go to only one person.
    usesField.hidden = uses.disabled = Boolean(character());
  }

  function offer(invites) {
    const promised = invites.flatMap(({ characters = [] }) => characters);
    const free = table.state.characters.filter(({ id, kind, owner }) => kind === "pc" && !owner && !promised.includes(id));
    const chosen = plays.value;
    fill(plays, free.map(({ id, name }) => option(id, name)), option("", t("Nobody yet")));
    if (isChosen) plays.value = free.some(({ id }) => id === chosen) ? chosen : "";
    refresh();
  }

  async function send() {
    const invite = await makeInvite(table, { ...rights.read(), ...(character() ? { characters: [character()] } : { uses: Number(uses.value) }) });
    close();
    const note = invite.role === "gm"
      ? t("Whoever has this code becomes a GM, and sees every secret.")
      : tn(invite.uses_left, "It seats {count} person.", "It seats {count} people.");
    showInvite(table, invite, t("Invite: {whom}", { whom: whomFor(table, invite) }), note);
  }

  const node = form(t("Make an invite"), send, h("div.fields", rights.role, playsField, usesField), rights.switches);
  plays.onchange = () => (isChosen = true);
  node.addEventListener("change", refresh);
  offer([]);
  return { node, offer };
}

export function openInvites(table) {
  dialog(t("Invite someone"), (close, closed) => {
    const { node, offer } = inviteForm(table, close);
    return [loopbackWarning(), node, openInvitesList(table, closed, { onLoad: offer }).node, recoveryReminder(table)];
  });
}
