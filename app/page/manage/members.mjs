// Who is at the table, and what the GM can change about each of them.
import { inviteLink } from "../table/server.mjs";
import { button, form } from "../ui/controls.mjs";
import { confirm, dialog } from "../ui/dialogs.mjs";
import { h, labelled, tag } from "../ui/dom.mjs";
import { listed, t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { devicesPart } from "./devices.mjs";
import { loopbackWarning } from "./invite-card.mjs";
import { openInvites } from "./invites.mjs";
import { copyable, nameInput, row, rowButton, section, select } from "./parts.mjs";
import { rightsFields, roleName } from "./rights.mjs";

function edit(table, member) {
  const name = nameInput({ value: member.name });
  const rights = rightsFields(table, member);
  dialog(t("Edit {name}", member), (close) => {
    const save = (changed) => table.run(table.command("edit_member"), changed, { member: member.id }).then(close);
    function send() {
      const changed = Object.fromEntries(Object.entries({ name: name.value.trim(), ...rights.read() }).filter(([field, value]) => value !== member[field]));
      if (!Object.keys(changed).length) throw new Error(t("Nothing has been changed."));
      const warning = changed.role && roleWarning(table, member, changed.role);
      return warning ? confirm(t("Change the role of {name}?", member), t("Change the role"), () => save(changed), h("p", warning)) : save(changed);
    }
    return form(t("Save"), send, h("div.fields", labelled(t("Name"), name, "name"), rights.role), rights.switches);
  });
}

function roleWarning(table, member, role) {
  if (role === "gm") return t("A GM sees every secret, past and present, and can remove other members.");
  if (member.id === table.me.id) return t("You will no longer be a GM, and only another GM can make you one again.");
  return role === "spectator" && t("Their characters and waiting decisions go to the GM.");
}

const characterChoices = (table, member) => table.state.characters
  .filter(({ kind, owner }) => kind === "pc" && owner !== member.id)
  .sort((a, b) => Boolean(a.owner) - Boolean(b.owner))
  .map(({ id, name, owner }) => [id, owner ? t("{name} (now played by {player})", { name, player: table.member(owner)?.name }) : name]);

function handOver(table, member) {
  const choices = characterChoices(table, member);
  const title = t("Hand a character to {name}", member);
  if (!choices.length) return dialog(title, () => h("p", t("There is no other player character to hand over.")));
  const character = select(choices);
  const give = () => table.run(table.command("edit_character"), { owner: member.id }, { character: character.value });
  confirm(title, t("Hand over"), give, labelled(t("Character"), character));
}

function newLink(table, member) {
  const truth = () => h("p", t("The old link and devices of {name} keep working until the new link is first opened. Then they all stop.", member));
  dialog(t("New link for {name}", member), (close) => {
    async function rotate() {
      const { token } = await table.run(table.command("rotate_token"), {}, { member: member.id });
      close();
      dialog(t("New link for {name}", member), () => [
        loopbackWarning(), h("p", t("Whoever opens this link takes the seat of {name}, so send it privately.", member)),
        copyable(t("Personal link"), inviteLink({ campaign: table.seat.campaign, token }), t("Copy link"), { folded: t("Show the link") }),
        truth(),
      ]);
    }
    return form(t("Make a new link"), rotate, truth(), h("p.note", t("To stop a lost device at once, sign it out, or open the new link yourself.")));
  });
}

function remove(table, member, done) {
  const revoke = () => table.run(table.command("revoke_member"), undefined, { member: member.id }).then(done);
  confirm(t("Remove {name}?", member), t("Remove from the table"), revoke,
    h("p", t("All their devices and links stop working at once, and their characters go to the GM. What they did stays in the log. This cannot be undone.")));
}

function access(table, member) {
  dialog(t("Access for {name}", member), (close, closed) => [
    devicesPart(table, member, closed),
    section(t("Lost link, or leaving"), h("div.chips",
      button(t("New link"), () => newLink(table, member)),
      button(t("Remove from the table"), () => remove(table, member, close), "danger"))),
  ]);
}

function memberRow(table, { plays, mayEdit, ...member }) {
  const action = (text, open) => rowButton(text, member.name, () => open(table, member));
  const isMe = member.id === table.me.id;
  const isPlayer = member.role === "player";
  const details = [
    plays.length > 0 && t("Plays {names}", { names: listed(plays) }),
    isPlayer && member.physical_dice && t("May throw dice by hand"), isPlayer && member.trusted && t("Trusted"),
  ];
  return row([member.name, " ", tag(roleName(table, member.role)), " ", isMe && tag(t("You"), "accent")], details.filter(Boolean).join(" · "),
    mayEdit && [action(t("Edit"), edit), isPlayer && action(t("Hand over"), handOver)], table.isGm && !isMe && action(t("Access"), access));
}

export function openMembers(table) {
  const list = h("ul.rows");
  const mayEdit = () => table.isGm && table.mayWrite;
  const playedBy = ({ id }) => table.state.characters.filter(({ owner }) => owner === id).map(({ name }) => name);
  const present = () => table.state.members.filter(({ revoked }) => !revoked).map((one) => ({ ...one, plays: playedBy(one), mayEdit: mayEdit() }));
  const draw = () => redraw(list, present(), (member) => memberRow(table, member));
  dialog(t("Members"), (close, closed) => {
    table.on("state", draw, closed);
    draw();
    return [list, mayEdit() && button(t("Invite someone"), () => (close(), openInvites(table)), "primary")];
  });
}
