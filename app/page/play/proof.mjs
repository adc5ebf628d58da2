// The mark beside a roll whose dice this tab asked for.
import { h, tag } from "../ui/dom.mjs";

const WHY_UNCHECKED = {
  no_web_crypto: "Proving dice needs HTTPS.",
  unreachable: "The log could not be downloaded.",
  reserve: "Some of these dice are from a shared secret. Verify checks them.",
  sealed: "These dice were drawn with others that you may not see.",
};

function mark({ status, reason, resent }) {
  const titled = (node, title) => Object.assign(node, { title });
  if (status === "failed") return titled(tag("Dice do not verify", "bad"), "They are not what your seed gives. Press Verify.");
  if (status === "unchecked") return WHY_UNCHECKED[reason] && titled(tag("Unchecked"), WHY_UNCHECKED[reason]);
  const again = resent ? " The server refused a first request, as it does after a roll from another device." : "";
  return titled(tag("✓ Dice proved", "good"), `The server could not have chosen these faces.${again}`);
}

export function proofTag(table, roll) {
  const waiting = h("span", { hidden: true });
  table.client.check(roll).then((proof) => waiting.replaceWith(mark(proof) ?? ""));
  return waiting;
}
