// The GM opens past secrets, so that the players can check what was hidden from them.
import { form } from "../ui/controls.mjs";
import { confirm, dialog } from "../ui/dialogs.mjs";
import { h, labelled, tag, toast } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { caution, checkbox, everyOne, select, ticked } from "./parts.mjs";

function scopesOf(table, encounters) {
  const npcs = table.state.characters.filter(({ kind }) => kind === "npc");
  return [
    ...[...encounters].reverse().map(({ id, name }) => [{ encounter: id }, t("All who took part in {name}", { name })]),
    ...npcs.map(({ id, name }) => [{ characters: [id] }, t("Only {name}", { name })]),
    [{ everything: true }, t("Everything, secret rolls included")],
  ];
}

export function consequences(body, opened) {
  const line = ({ name, visibility }) => h("li", name, " ", visibility === "hidden" && tag(t("Players do not know of this one"), "bad"));
  return [
    opened.length > 0
      ? [h("p", t("Players will be able to read the sheets and past secrets of:")), h("ul.points", opened.map(line))]
      : h("p", t("No character's sheet is opened by this.")),
    body.everything && h("p", t("Every private and blind roll so far is opened too.")),
    body.notes && h("p", body.everything ? t("So are your notes, the journals and all whispers, even those since erased.") : t("So are your notes on them and their journals, even those since erased.")),
    caution(t("This cannot be undone"), t("It opens the past, in the log that players download. What happens from now on is secret as usual.")),
  ];
}

export async function openDisclosure(table) {
  const scopes = scopesOf(table, await everyOne(table, "encounters"));
  const scope = select(scopes.map(([, text], n) => [String(n), text]));
  const notes = checkbox();
  const disclose = (body) => table.run(table.command("disclose"), body);

  dialog(t("Disclose secrets"), (close) => {
    async function review() {
      const body = { ...scopes[scope.value][0], notes: notes.checked };
      const { would_show: opened = [] } = await disclose({ ...body, dry_run: true });
      async function send() {
        await disclose(body);
        close();
        // Once the dialogs are gone, since a toast is shown in the topmost.
        setTimeout(() => toast(t("Disclosed. Players can now verify it.")));
      }
      confirm(t("Disclose this to the players?"), t("Disclose"), send, consequences(body, opened));
    }
    return form(t("See what would be opened"), review,
      h("p", t("Players cannot check what is hidden from them. When a secret no longer matters, disclose it, and they can check that it was played fairly.")),
      labelled(t("What to disclose"), scope),
      ticked(t("Notes and journals too"), notes, t("No check needs them.")));
  });
}
