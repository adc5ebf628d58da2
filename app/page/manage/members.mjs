// Who is at the table, and the links that seat them.
import { openEdit } from "../forms/edits.mjs";
import { inviteLink } from "../table/server.mjs";
import { button, form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h, labelled, option, tag } from "../ui/dom.mjs";

function showLink(table, name, token) {
  const value = inviteLink({ campaign: table.seat.campaign, token });
  const link = h("input", { readOnly: true, value, onfocus: () => link.select() });
  const said = h("small", { role: "status" });
  async function copy() {
    link.select();
    // The clipboard is missing on plain HTTP off localhost.
    const copied = await navigator.clipboard?.writeText(value).then(() => true, () => false);
    fill(said, copied ? "Copied." : "Copy the selected link by hand.");
  }
  dialog(`Link for ${name}`, () => [
    h("p", `Whoever opens this link joins as ${name}, so keep it private.`),
    labelled("Invitation link", link), h("div.chips", button("Copy link", copy, "primary"), said),
  ]);
}

function invitation(table, close) {
  const name = h("input", { required: true, maxLength: 100 });
  const role = h("select", option("player", "Player"), option("spectator", "Spectator"), option("gm", "GM"));
  const free = table.state.characters.filter(({ kind, owner }) => kind === "pc" && !owner);
  const plays = h("select", free.map(({ id, name }) => option(id, name)), option("", "Nobody yet"));
  const byHand = h("input", { type: "checkbox" });
  const forPlayers = [labelled("Plays", plays), h("label.check", byHand, "May throw dice by hand")];
  const isPlayer = () => role.value === "player";
  role.onchange = () => forPlayers.forEach((node) => (node.hidden = !isPlayer()));
  async function invite() {
    const body = { name: name.value, role: role.value, physical_dice: isPlayer() && byHand.checked };
    const member = await table.run(table.command("add_member"), body);
    try {
      const character = isPlayer() && plays.value;
      if (character) await table.run(table.command("edit_character"), { owner: member.id }, { character });
    } finally {
      // The token is given only once.
      close();
      showLink(table, member.name, member.token);
    }
  }
  return form("Make a link", invite, h("div.fields", labelled("Name", name), labelled("Role", role), forPlayers));
}

function memberRow(table, member, close) {
  const ids = { member: member.id };
  const action = (text, work) => button(text, () => (close(), work()), "quiet", { "aria-label": `${text}: ${member.name}` });
  const rotate = async () => showLink(table, member.name, (await table.run(table.command("rotate_token"), {}, ids)).token);
  const edit = () => openEdit(table, table.command("edit_member"), member, { ids, explained: true });
  const revoke = () => dialog(`Revoke ${member.name}?`, (done) =>
    form("Revoke", () => table.run(table.command("revoke_member"), undefined, ids).then(done),
      h("p", "Their link stops working at once. This cannot be undone.")));
  const actions = member.id === table.me.id
    ? action("My link", () => showLink(table, member.name, table.seat.token))
    : table.isGm && [action("Edit", edit), action("New link", rotate), action("Revoke", revoke)];
  return h("li.chips", h("span.chips.grow", h("strong", member.name), tag(String(member.role))), actions);
}

export function openMembers(table) {
  const present = table.state.members.filter(({ revoked }) => !revoked);
  dialog("Members", (close) => [
    table.isGm && invitation(table, close),
    h("ul.rows", present.map((member) => memberRow(table, member, close))),
  ]);
}
