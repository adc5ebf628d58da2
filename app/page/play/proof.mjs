// The mark beside a roll whose dice this tab asked for.
import { h, tag } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";

const WHY_UNCHECKED = {
  no_web_crypto: () => t("This browser checks dice only at an address that starts with https."),
  unreachable: () => t("The log could not be downloaded."),
  reserve: () => t("Some of these dice are from a shared secret. Verify checks them."),
  sealed: () => t("These dice were drawn with others that you may not see."),
};

function mark({ status, reason, resent }) {
  const titled = (node, title) => Object.assign(node, { title });
  if (status === "failed") return titled(tag(t("Dice do not verify"), "bad"), t("They are not the dice that were promised. Press Verify."));
  if (status === "unchecked") return WHY_UNCHECKED[reason] && titled(tag(t("Unchecked")), WHY_UNCHECKED[reason]());
  const again = resent && t("The server refused a first request, as it does after a roll from another device.");
  return titled(tag(t("✓ Dice proved"), "good"), [t("The server could not have chosen these faces."), again].filter(Boolean).join(" "));
}

export function proofTag(table, roll) {
  const waiting = h("span", { hidden: true });
  table.client.check(roll).then((proof) => waiting.replaceWith(mark(proof) ?? ""));
  return waiting;
}
