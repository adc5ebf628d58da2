// What the table's header holds besides play.
import { button } from "../ui/controls.mjs";
import { historyBanner, openAudit } from "./audit.mjs";
import { openMembers } from "./members.mjs";

export const headerTools = (table) => [button("Members", () => openMembers(table)), button("Verify", () => openAudit(table))];
export const banners = (table) => [historyBanner(table)];
