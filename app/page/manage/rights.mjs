// A member's role and what they may do, as an invite and an edit both set them.
import { h, labelled } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { checkbox, select, ticked } from "./parts.mjs";

export const roleName = (table, role) => table.labels.value("Role", role);

/** Returns the nodes `role` and `switches`, and `read`. */
export function rightsFields(table, initial) {
  const role = select(["player", "spectator", "gm"].map((id) => [id, roleName(table, id)]), initial.role);
  const [byHand, trusted] = [checkbox(initial.physical_dice), checkbox(initial.trusted)];
  const switches = h("div.stack",
    ticked(t("May throw dice by hand"), byHand, t("They type in what their own dice show. Nobody can check those.")),
    ticked(t("Trusted"), trusted, t("They may make the GM's rulings for their own characters.")));
  const refresh = () => (switches.hidden = role.value !== "player");
  role.onchange = refresh;
  refresh();
  const read = () => ({ role: role.value, ...(!switches.hidden && { physical_dice: byHand.checked, trusted: trusted.checked }) });
  return { role: labelled(t("Role"), role, "role"), switches, read };
}
