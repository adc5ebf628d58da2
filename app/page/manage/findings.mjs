// A verifier's report in plain words: what was checked, and what was not.
import { columns } from "../ui/charts.mjs";
import { h } from "../ui/dom.mjs";
import { number, t, tn } from "../ui/language.mjs";
import { section } from "./parts.mjs";

export const verdict = (tone, title, ...text) => h(`div.verdict.${tone}`, h("h3", title), text.filter(Boolean).map((line) => h("p", line)));
const finding = (title, ...text) => h("li", h("strong", title), h("small", text));
const forExperts = (...children) => h("details", h("summary", t("For experts")), h("div.stack", children));

export const ownCopy = () => [t("To check everything on your own computer, download the log and run:"), " ", h("code", "rollbook verify")];

function checked(report, { verified, publicKey }) {
  return [
    finding(t("The log is whole"), tn(report.seq, "Its {count} entry is intact.", "Its {count} entries follow one another, with none changed or missing.")),
    report.proved > 0 && finding(t("The dice are from sealed secrets"), tn(report.proved,
      "{count} throw was worked out again, from a secret that the server had fixed beforehand.",
      "{count} throws were worked out again, from secrets that the server had fixed beforehand.")),
    verified && finding(t("The past has not been rewritten"), t("It still holds all that you verified last time.")),
    !report.signatureUnchecked && finding(t("The server signed it"), publicKey ? t("With the same key as last time.") : t("This browser will remember its key.")),
  ];
}

function unchecked(report, { verified }, serverSays) {
  return [
    finding(t("The rules"), t("This page does not replay them, so it has not checked totals, hits or damage."), " ", serverSays),
    report.unproved > 0 && finding(t("Secret rolls"), tn(report.unproved,
      "{count} throw is hidden from you. It can be checked once the GM reveals or discloses it.",
      "{count} throws are hidden from you. They can be checked once the GM reveals or discloses them.")),
    report.sealed > 0 && finding(t("What is hidden from you"), tn(report.sealed,
      "{count} entry has a sealed part. It cannot be changed unnoticed, but you cannot read it until the GM discloses it.",
      "{count} entries have sealed parts. They cannot be changed unnoticed, but you cannot read them until the GM discloses them.")),
    report.byHand > 0 && finding(t("Dice thrown by hand"), tn(report.byHand,
      "{count} roll used real dice. Those are taken on trust.", "{count} rolls used real dice. Those are taken on trust.")),
    report.proved > 0 && finding(t("Throws with no tick"), t("Only the device that asked for a throw can prove that the server had no say in it. That is the tick beside your own rolls, which lasts until the page is reloaded.")),
    report.signatureUnchecked && finding(t("The signature"), t("This browser is too old to check it. A newer one can.")),
    !verified && finding(t("Earlier rewrites"), t("This is your first check here. A rewrite shows only against what this browser has seen before.")),
    finding(t("This page itself"), t("It comes from the server that it checks."), " ", ownCopy()),
  ];
}

function histogram([sides, counts]) {
  const total = counts.reduce((sum, count) => sum + count);
  return h("figure", h("figcaption", h("strong", `d${sides}`), " · ", tn(total, "{count} die", "{count} dice")),
    columns(counts.map((count, n) => [n + 1, count]), number, total / sides));
}

/** `kept` is what the browser remembered beforehand, `faces` the counts by size of die, and `serverSays` a node. */
export function soundFindings(report, kept, faces, serverSays) {
  const gaps = report.unproved > 0 || report.sealed > 0 || report.byHand > 0 || report.signatureUnchecked;
  return [
    verdict("good", t("No sign of tampering"), gaps
      ? t("All that this page could check is in order. Some things are out of its reach, and it did not check the rules.")
      : t("The log and its dice are in order. This page did not check the rules.")),
    section(t("Checked"), h("ul.findings.passed", checked(report, kept))),
    section(t("Not checked"), h("ul.findings", unchecked(report, kept, serverSays))),
    faces.size > 0 && h("details", h("summary", t("How the dice fell")), h("div.stack",
      [...faces].sort(([a], [b]) => a - b).map(histogram), h("p.note", t("The dashed line is an even share. A few dice always look uneven.")))),
    forExperts(h("dl", h("dt", t("Log fingerprint")), h("dd", h("code", report.hash)), h("dt", t("Signing key")), h("dd", h("code", report.publicKey)))),
  ];
}

function whatFailed({ reason }) {
  if (/saved checkpoint/.test(reason)) return t("It no longer holds what this browser saw earlier. It was restored from a backup, or rewritten.");
  if (/another key/.test(reason)) return t("It is signed with another key than last time. That happens when a campaign moves to another server.");
  if (/cut short|other text/.test(reason)) return t("It did not arrive whole. Try again before you suspect anyone.");
  return t("Part of it has been altered or damaged, so its rolls cannot be relied on.");
}

export const unsoundFindings = (report) => [
  verdict("bad", t("The log does not verify"), whatFailed(report), t("Download it as evidence, and tell the table.")),
  forExperts(h("code", { lang: "en" }, report.verdict)),
];
