// Verifies the log in this browser, and warns when its history has changed.
import { columns } from "../ui/charts.mjs";
import { button } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h } from "../ui/dom.mjs";
import { explain } from "../ui/problems.mjs";
import { verify } from "../verify.mjs";

// A die of a million sides has no useful histogram.
const MOST_SIDES = 1000;
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
const verdict = (tone, title, text) => h(`div.verdict.${tone}`, h("h3", title), h("p", text));

function histogram([sides, counts]) {
  const total = counts.reduce((sum, count) => sum + count);
  return h("figure", h("figcaption", h("strong", `d${sides}`), ` · ${counted(total, "die", "dice")}`),
    columns(counts.map((count, n) => [n + 1, count]), String, total / sides));
}

function download(table, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ndjson" }));
  h("a", { href, download: `${table.seat.campaign}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function findings(report, faces, { verified }) {
  const lines = {
    Chain: `${counted(report.seq, "entry", "entries")}, each linked to the one before.`,
    Dice: `${counted(report.proved, "draw", "draws")} recomputed from secrets that were fixed beforehand.`,
    History: verified ? `Unchanged since you verified entry ${verified.seq}.` : "Remembered from now on.",
    "Signed by": h("code", report.publicKey),
    Head: h("code", report.hash),
  };
  return [
    verdict("good", "The log is sound, as far as this browser can check", report.verdict),
    h("dl", Object.entries(lines).map(([name, text]) => [h("dt", name), h("dd", text)])),
    [...faces].sort(([a], [b]) => a - b).map(histogram),
    h("p.note", faces.size > 0 && "The dashed line is an even share; a few dice always look uneven. ",
      "Dice thrown by hand are on trust."),
  ];
}

async function audit(table) {
  // Before the export is asked for, so that no head is newer than it.
  const kept = table.heads.kept;
  const text = await table.client.text("log/export");
  const save = button("Download the log", () => download(table, text));
  if (!crypto.subtle) {
    const why = "Browsers offer Web Crypto only over HTTPS or on localhost. Download the log and run rollbook verify on it.";
    return [verdict("bad", "Verifying here needs HTTPS", why), save];
  }
  const faces = new Map();
  function onDie({ sides, face }) {
    if (sides > MOST_SIDES) return;
    if (!faces.has(sides)) faces.set(sides, Array(sides).fill(0));
    faces.get(sides)[face - 1]++;
  }
  const saved = [kept.seen, kept.verified].filter(Boolean);
  const report = await verify(text, { saved, publicKey: kept.publicKey, onDie });
  if (!report.sound) {
    return [verdict("bad", "The log does not verify", report.verdict), save];
  }
  table.heads.verified(report);
  return [findings(report, faces, kept), save];
}

export function openAudit(table) {
  const result = h("div.stack", { role: "status" }, h("p.note", "Checking every entry…"));
  dialog("Verify", () => result);
  audit(table).then((shown) => fill(result, shown), (error) => fill(result, h("p.problem", explain(error))));
}

export function historyBanner(table) {
  const node = h("div", { role: "alert" });
  const accept = () => (table.heads.startOver(table.state), fill(node));
  table.on("history", () => {
    const { changed } = table.heads;
    fill(node, changed && h("div.banner.chips",
      h("p.grow", h("strong", "History has changed. "),
        `The server no longer has entry ${changed.seq} as this browser saw it (`, h("code", changed.hash.slice(0, 12)),
        "). It was restored from a backup, or rewritten. Ask the GM."),
      button("Accept the new history", accept)));
  });
  return node;
}
