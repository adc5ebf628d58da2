// Verifies the log in this browser, and warns when its history has changed.
import { button } from "../ui/controls.mjs";
import { confirm, dialog } from "../ui/dialogs.mjs";
import { fill, h } from "../ui/dom.mjs";
import { t, tn } from "../ui/language.mjs";
import { explain } from "../ui/problems.mjs";
import { verify } from "../verify.mjs";
import { openDisclosure } from "./disclose.mjs";
import { ownCopy, soundFindings, unsoundFindings, verdict } from "./findings.mjs";
import { movingNote } from "./invite-card.mjs";
import { saveLog } from "./parts.mjs";

// A die of a million sides has no useful histogram.
const MOST_SIDES = 1000;

const needsHttps = () => [
  verdict("caution", t("Nothing was checked: this needs HTTPS"), t("Browsers do the sums for this check only on a secure address, and this one is not.")),
  h("ul.points",
    h("li", t("On a home network, ask whoever runs the server to start it like this:"), " ", h("code", "scripts/serve --lan --https"), movingNote()),
    h("li", ownCopy())),
];

// The server's own replay is no proof to someone who doubts the server, but a failure that it admits is worth knowing.
function serverSays(table, onFailure) {
  const node = h("span");
  table.get("log/audit").then(({ sound, rules }) => {
    if (!sound) return onFailure();
    fill(node, rules.unchecked
      ? tn(rules.unchecked, "The server says that its own replay found no fault, leaving out {count} entry that it cannot replay for you.",
        "The server says that its own replay found no fault, leaving out {count} entries that it cannot replay for you.")
      : t("The server says that its own replay of every entry found no fault."));
  }, () => {});
  return node;
}

async function check(table, text, kept) {
  if (!crypto.subtle) return needsHttps();
  const faces = new Map();
  function onDie({ sides, face }) {
    if (sides > MOST_SIDES) return;
    if (!faces.has(sides)) faces.set(sides, Array(sides).fill(0));
    faces.get(sides)[face - 1]++;
  }
  const report = await verify(text, { saved: [kept.seen, kept.verified].filter(Boolean), publicKey: kept.publicKey, onDie });
  if (!report.sound) return [unsoundFindings(report), /saved checkpoint|another key/.test(report.reason) && acceptButton(table)];
  // A key whose signature was not checked is only the server's word.
  table.heads.verified(report.signatureUnchecked ? { ...report, publicKey: kept.publicKey } : report);
  const admit = () => shown[0].replaceWith(verdict("bad", t("The server's own check failed"), t("The log and its dice are in order, but the server found a fault when it replayed the game."), ownCopy()));
  const shown = soundFindings(report, kept, faces, serverSays(table, admit));
  return shown;
}

function acceptButton(table) {
  function accept() {
    table.heads.startOver(table.state);
    table.emit("history");
    table.emit("accepted");
  }
  return button(t("Accept the new history"), () => confirm(t("Accept the new history?"), t("Accept it"), accept,
    h("p", t("This browser forgets what it saw before, and with it the evidence of the change. Accept only if the GM has explained it."))));
}

export function openVerify(table) {
  const [status, result] = [h("p.note", { role: "status" }), h("div.stack")];

  async function run() {
    fill(status, t("Checking every entry…"));
    fill(result);
    try {
      // Before the export is asked for, so that no head is newer than it.
      const kept = table.heads.kept;
      const text = await table.client.text("log/export");
      fill(result, await check(table, text, kept), h("div.chips",
        button(t("Download the log"), () => saveLog(table, text)),
        table.isGm && table.mayWrite && button(t("Disclose secrets"), () => openDisclosure(table))),
      table.isGm && h("p.note", t("As the GM you see everything, and your download holds your secrets. Players can check hidden things only once you disclose them.")));
      result.querySelector(".verdict").setAttribute("role", "alert");
    } catch (error) {
      fill(result, h("p.problem", { role: "alert" }, explain(error)), button(t("Try again"), run));
    }
    fill(status);
  }

  dialog(t("Verify"), (close, closed) => (table.on("accepted", run, closed), [status, result]));
  run();
}

export function historyBanner(table) {
  const node = h("div.notice", { role: "alert" });
  let shown = false;
  table.on("history", () => {
    if (shown === Boolean(table.heads.changed)) return;
    shown = !shown;
    fill(node, shown && h("div.banner.chips",
      h("p.grow", h("strong", t("History has changed.")), " ", t("The log no longer holds what this browser saw earlier. It was restored from a backup, or rewritten. Ask the GM.")),
      acceptButton(table)));
  });
  return node;
}
