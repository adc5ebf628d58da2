// The page's own words, in the reader's language. The games' words come from the server.
import french from "../fr/index.mjs";
import { recall, remember } from "../table/memory.mjs";
import { h, labelled, option } from "./dom.mjs";

const NAMES = { en: "English", fr: "Français" };
const CATALOGS = { fr: french };

const wanted = [recall("language"), ...navigator.languages.map((name) => name.slice(0, 2).toLowerCase())];
export const language = wanted.find((name) => name in NAMES) ?? "en";
document.documentElement.lang = language;

const numbers = new Intl.NumberFormat(language, { maximumFractionDigits: 6 });
const plurals = new Intl.PluralRules(language);
const lists = new Intl.ListFormat(language);

export const number = (value) => numbers.format(value);
export const signed = (value) => (value < 0 ? `−${number(-value)}` : `+${number(value)}`);
export const listed = (names) => lists.format(names);
export const time = (at) => new Date(at).toLocaleTimeString(language, { hour: "numeric", minute: "2-digit" });
export const date = (at) => new Date(at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

/** `t("Waiting for {name}", {name})`. The English is the key, so it must be one literal string. */
export const t = (text, values = {}) => (CATALOGS[language]?.[text] ?? text).replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** `tn(3, "{count} die", "{count} dice")`. */
export const tn = (count, one, many, values = {}) =>
  t(plurals.select(count) === "one" ? one : many, { ...values, count: number(count) });

export function languageSwitch() {
  // The log and the snapshot hold text too, so everything is read again.
  const onchange = () => (remember("language", node.value), location.reload());
  const node = h("select", { onchange }, Object.entries(NAMES).map(([lang, name]) => Object.assign(option(lang, name), { lang })));
  node.value = language;
  return labelled(t("Language"), node);
}
