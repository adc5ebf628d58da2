// The GM's ways to take an entry back, or to make a roll again with other choices.
import { openEdit } from "../forms/edits.mjs";
import { reshaped, sharedWith } from "../forms/schemas.mjs";
import { form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";

const FINAL = [
  "create_campaign", "edit_campaign", "add_member", "edit_member", "rotate_token", "add_token", "revoke_token",
  "revoke_member", "reveal", "disclose",
];

export const canUndo = (table, { type, undone, undoes }) => !undone && !undoes && !FINAL.includes(type) && Boolean(table.command(type));

// What would go, oldest first, and whether later entries would have to go with the one that was chosen.
async function whatWouldGo(table, seq) {
  const tryUndo = (cascade) => table.run(table.command("undo"), { seq, cascade, dry_run: true });
  let cascade = false;
  const { undoes } = await tryUndo(false).catch((error) => {
    if (error.problem?.code !== "changed_since") throw error;
    return tryUndo((cascade = true));
  });
  const held = new Map(table.log.rows.map((row) => [row.seq, row]));
  const entryAt = async (at) => held.get(at) ?? (await table.get("log", { after: at - 1, limit: 1 })).items[0];
  return { cascade, undoes, entries: await Promise.all([...undoes].sort((a, b) => a - b).map(entryAt)) };
}

export async function confirmUndo(table, seq) {
  const first = await whatWouldGo(table, seq);
  dialog(t("Undo this?"), (close) => {
    const holder = h("div");
    function draw({ cascade, undoes, entries }, warning) {
      async function send() {
        try {
          await table.run(table.command("undo"), { seq, cascade, undoes });
          close();
        } catch (error) {
          if (error.problem?.code !== "changed_since") throw error;
          draw(await whatWouldGo(table, seq), t("More has happened meanwhile, and nothing was undone. Read the list again."));
          holder.querySelector(".banner").focus();
        }
      }
      const node = form(cascade ? t("Undo them all") : t("Undo"), send,
        (warning || cascade) && h("p.banner", { role: "alert", tabIndex: -1 }, warning ?? t("Later entries changed the same things, and would go with it.")),
        h("ol.steps.stack", entries.map(({ summary }) => h("li", summary))));
      node.dataset.command = "undo";
      fill(holder, node);
    }
    draw(first);
    return holder;
  });
}

const madeBy = (table, roll) => table.command(roll.kind === "dice" ? "roll_dice" : roll.kind);

export const canAmend = (table, roll) => roll.status === "resolved" && Boolean(table.command("amend") && madeBy(table, roll));

export async function openAmend(table, roll) {
  const [amend, made] = [table.command("amend"), madeBy(table, roll)];
  const properties = sharedWith(made, amend, ["clear"]);
  const [begun] = (await table.get("log", { after: roll.seq - 1, limit: 1 })).items;
  // A roll that another command began, such as an exchange's, shows only what the roll itself tells.
  const sent = begun.type === made.name ? begun.command : { label: roll.label, target: roll.targets?.[0] };
  const initial = Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== undefined));
  openEdit(table, reshaped(amend, { properties }), initial, {
    note: t("The roll is made again with the same dice, and what you change here."),
    owner: made.name,
    explained: false,
    holder: roll.actor,
    ids: { roll: roll.id },
    without: ["pause"],
  });
}
