// Checks a Rollbook export's chain, dice and signature, with nothing but Web Crypto. It checks no rules.
//   node verify.mjs EXPORT [PUBLIC_KEY]      exits 0 if sound, 1 if altered, 2 if unreadable
// In a page: import { verify } from "./verify.mjs". Web Crypto needs HTTPS there, or localhost.

const { subtle } = globalThis.crypto;
const utf8 = (text) => new TextEncoder().encode(text);
const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
const hex = (buffer) => Array.from(new Uint8Array(buffer), (b) => b.toString(16).padStart(2, "0")).join("");
const sha256 = async (...pieces) => hex(await subtle.digest("SHA-256", await new Blob(pieces).arrayBuffer()));
const partHash = ({ salt, body }) => sha256(Uint8Array.of(0), bytes(salt), utf8(body));
const pieceHash = ({ salt, body }) => sha256(Uint8Array.of(2), bytes(salt), utf8(body));
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

// An entry's draws go by name: this for the sender's own, and `reserve:AUDIENCE` for each reserve.
const OWN = "own";

// Such as a code fence or a greeting, which pasting leaves around an export. A damaged entry is not.
const isForeign = (line) => !line.startsWith("{") && !line.includes('"header"') && !line.includes('"checkpoint"');

// Asked apart from any log, so that nothing in one can switch the check off. Chrome before 137 and Safari before 17 lack it.
const hasEd25519 = () => subtle.generateKey("Ed25519", false, ["sign", "verify"]).then(() => true, () => false);

function need(holds, reason) {
  if (!holds) throw new Error(reason);
}

async function faceOf(key, seed, k, sides) {
  need(Number.isInteger(sides) && sides >= 1 && sides <= 2 ** 32, `die ${k} has no possible size`);
  for (let attempt = 0; ; attempt++) {
    const word = new DataView(await subtle.sign("HMAC", key, utf8(`${k}:${attempt}:${seed}`))).getUint32(0);
    if (word < 2 ** 32 - (2 ** 32 % sides)) return (word % sides) + 1;
  }
}

// Each commitment that a header replaces was spent on a draw, or renewed.
function drawsOf(header, pending) {
  const draws = new Map();
  for (const [member, next] of Object.entries(header.commitments ?? {})) {
    if (pending.has(member)) {
      const name = member.startsWith("reserve:") ? member : OWN;
      if (!draws.has(name)) draws.set(name, { replaced: new Map(), shown: new Map() });
      draws.get(name).replaced.set(member, pending.get(member));
    }
    pending.set(member, next);
  }
  return draws;
}

// `draw` holds the commitments that it replaced, and the dice that rolls show of it.
async function prove(draw, { member, secret, seed, dice }, used) {
  need((await sha256(bytes(secret))) === draw?.replaced.get(member), "the secret is not the one committed to");
  // A reveal can repeat a draw that this reader has seen.
  if (draw.dice) return need(same(dice, draw.dice), "a draw is given twice, with different dice");
  need(!used.has(hex(bytes(secret))), "the secret has been used before");
  used.add(hex(bytes(secret)));
  const key = await subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  for (const [k, { sides, face }] of dice.entries()) {
    need(face === (await faceOf(key, seed, k, sides)), `die ${k} is not what the secret gives`);
  }
  draw.dice = dice;
  for (const [k, die] of draw.shown) need(agrees(draw, k, die), `die ${k} is not shown as it was drawn`);
}

const agrees = ({ dice }, k, die) => !dice || (dice[k]?.sides === die.sides && dice[k].face === die.face);

// A die may be shown again by later entries: always with the same face, and for the same roll.
function noteDice(entries, of, roll) {
  // `dice` leaves out those of a reserve, which a verifier from release 0.1.0 would fail.
  const all = roll.all_dice ?? roll.dice, places = new Set();
  need(!roll.all_dice || same(roll.dice, all.filter((die) => !("reserve" in die))), "a roll's two lists of dice disagree");
  for (const { source, seq = of.seq, reserve, k, sides, face } of all) {
    if (source === "physical") continue;
    const name = reserve === undefined ? OWN : `reserve:${reserve}`;
    const draw = entries[seq]?.draws.get(name), die = { sides, face, roll: roll.amends ?? roll.id };
    need(draw && Number.isInteger(k), "a roll shows a die that was never drawn");
    need(!places.has(`${seq} ${name} ${k}`), "a roll shows one die twice");
    places.add(`${seq} ${name} ${k}`);
    if (!draw.shown.has(k)) draw.shown.set(k, die);
    need(same(draw.shown.get(k), die) && agrees(draw, k, die), "a die has changed");
  }
}

// `own` are the entry's bodies, and `revealed` holds an [entry, body] for each that it brings of an earlier one.
async function checkDice(entries, own, revealed, used) {
  const entry = entries.at(-1), bodies = [...own.map((body) => [entry, body]), ...revealed];
  for (const [of, { rolls = [] }] of bodies) for (const roll of rolls) noteDice(entries, of, roll);
  for (const [of, { draw, reserve_draw: reserve }] of bodies) {
    if (draw) await prove(of.draws.get(OWN), draw, used);
    if (reserve) await prove(of.draws.get(reserve.member), reserve, used);
  }
  const drawer = own.find((body) => body.draw)?.draw.member;
  need(!drawer || own.every(({ by = drawer }) => by === drawer), "its dice are not from the sender's secret");
  // A void entry has no rolls, and none of its dice count.
  const hasRolls = own.some((body) => body.rolls);
  for (const [name, { dice, shown }] of entry.draws) {
    need(dice || entry.sealed || !shown.size, "it shows dice, and no draw");
    need(dice || entry.sealed || !hasRolls || name === OWN, "it spends a reserve, and shows no draw for it");
    need(!dice || !hasRolls || shown.size === dice.length, "a drawn die is not shown");
  }
}

// The pieces' bodies by their hashes, and the index that vouches for them in one of its `lists`.
async function readPieces(header, { index: given, pieces = [] }, lists) {
  need(given && (await pieceHash(given)) === header?.pieces, "an index of pieces is altered");
  const index = JSON.parse(given.body), listed = new Set(lists.flatMap((list) => index[list])), bodies = new Map();
  for (const piece of pieces) {
    const hash = await pieceHash(piece);
    need(listed.has(hash), "a piece is altered");
    bodies.set(hash, JSON.parse(piece.body));
  }
  return { index, bodies };
}

// An [index, body] for each sealed part that a disclosure has opened.
async function readOpened(header, opened) {
  const parts = [];
  // Release 0.1.0 cut no pieces, so its parts are opened whole.
  for (const part of opened.parts ?? []) {
    need((await partHash(part)) === header.parts[part.index]?.hash, "an opened part is altered");
    parts.push([part.index, JSON.parse(part.body)]);
  }
  if (!opened.index && !opened.pieces) return parts;
  const { index, bodies } = await readPieces(header, opened, ["game", "notes"]);
  // The first piece has all the rolls and draws. The others are changes and notes.
  const first = bodies.get(index.game[0])?.parts;
  if (!first) return parts;
  const sealed = [...header.parts.keys()].filter((at) => header.parts[at].audience !== "table");
  need(same(first.map(([at]) => at), sealed), "what is opened is not its sealed parts");
  return [...parts, ...first];
}

async function readRevealed(entries, bodies) {
  const revealed = [];
  for (const part of bodies.flatMap((body) => body.reveal ?? [])) {
    need((await partHash(part)) === entries[part.seq]?.header.parts[part.index]?.hash, "a revealed part is altered");
    revealed.push([entries[part.seq], JSON.parse(part.body)]);
  }
  for (const given of bodies.flatMap((body) => body.reveal_pieces ?? [])) {
    const pieces = await readPieces(entries[given.seq]?.header, given, ["rolls"]);
    for (const body of pieces.bodies.values()) revealed.push([entries[given.seq], body]);
  }
  return revealed;
}

// `unseen` has the seq of each draw that is out of sight, and `disclosed` is how far everything has been disclosed.
function verdictOf({ seq, proved, signatureUnchecked }, unseen, disclosed, keyWasKnown) {
  const cure = unseen.some((at) => at <= disclosed)
    ? "Download the export again from the start, or ask the GM to disclose everything with notes."
    : "Ask the GM to reveal the rolls, or to disclose everything.";
  return [
    `No sign of tampering in the chain of ${counted(seq, "entry", "entries")}${signatureUnchecked ? "" : ", its signature,"}`,
    `or ${counted(proved, "draw", "draws")} of dice.`,
    unseen.length && `${counted(unseen.length, "draw", "draws")} out of your sight cannot be proved. ${cure}`,
    signatureUnchecked && "The signature was not checked, since there is no Ed25519 here.",
    !signatureUnchecked && !keyWasKnown && "The signing key was not compared with one that you knew beforehand.",
    "No rules were checked: rollbook verify does that.",
  ].filter(Boolean).join(" ");
}

/**
 * Resolves to {sound: true, campaign, seq, hash, publicKey, proved, unproved, sealed, byHand, verdict}, or
 * {sound: false, line, reason, verdict}. `proved` and `unproved` count draws, and `verdict` is for people.
 * `sealed` counts entries with a part out of sight, and `byHand` rolls with physical dice. Where Web Crypto has no
 * Ed25519, the first has `signatureUnchecked: true`.
 * The second has `unreadable: true` if there is other text around the export, which is no sign of tampering.
 * `saved` is a {seq, hash} seen earlier, or a list of them. `onDie` gets each proved die of a sound log.
 */
export async function verify(text, { publicKey, saved = [], onDie = () => {} } = {}) {
  saved = [saved].flat();
  const entries = [null], pending = new Map(), used = new Set(), held = new Set(["table"]), withheld = new Set();
  const byHand = new Set(), checksSignature = await hasEd25519();
  let head = "0".repeat(64), campaign, checkpoint, line = 0, disclosed = 0;
  try {
    for (const content of text.split(/\r\n?|\n/)) {
      line++;
      if (!content.trim()) continue;
      if ((entries.length === 1 || checkpoint) && isForeign(content.trim())) {
        const reason = `it is not a Rollbook export alone: line ${line} is other text`;
        return { sound: false, unreadable: true, line, reason, verdict: `The file cannot be read: ${reason}.` };
      }
      const found = JSON.parse(content.trim()), seq = entries.length;
      if ((checkpoint = found.checkpoint)) {
        if (!checksSignature) continue;
        const key = await subtle.importKey("raw", bytes(checkpoint.public_key), "Ed25519", false, ["verify"]);
        const message = utf8(`rollbook-checkpoint-1\n${campaign}\n${seq - 1}\n${head}\n`);
        need(await subtle.verify("Ed25519", key, bytes(checkpoint.signature), message), "the checkpoint does not sign this log");
        continue;
      }
      const header = JSON.parse(found.header), given = new Map(found.parts.map((part) => [part.index, part]));
      campaign ??= header.campaign;
      need(header.format === 1 && header.campaign === campaign && header.seq === seq, `entry ${seq} is not here`);
      need(header.prev === head, "it does not link to the entry before it");
      head = await sha256(Uint8Array.of(1), utf8(found.header));
      need(saved.every((old) => old.seq !== seq || old.hash === head), "history differs from the saved checkpoint");
      for (const [index, part] of given) need((await partHash(part)) === header.parts[index]?.hash, `part ${index} is altered`);
      header.parts.forEach(({ audience }, index) => (given.has(index) ? held : withheld).add(audience));
      need(![...withheld].some((audience) => held.has(audience) || held.has("gm")), "a part is withheld");

      const bodies = new Map([...given].map(([index, part]) => [index, JSON.parse(part.body)]));
      const revealed = await readRevealed(entries, [...bodies.values()]);
      if ([...bodies.values()].some((body) => body.discloses?.everything)) disclosed = seq;
      for (const [index, body] of await readOpened(header, found.opened ?? {})) if (!bodies.has(index)) bodies.set(index, body);
      entries.push({ seq, header, draws: drawsOf(header, pending), sealed: bodies.size < header.parts.length });
      await checkDice(entries, [...bodies.values()], revealed, used);
      for (const { rolls = [] } of [...bodies.values(), ...revealed.map(([, body]) => body)]) {
        for (const roll of rolls) if (roll.dice.some(({ source }) => source === "physical")) byHand.add(roll.amends ?? roll.id);
      }
    }
    need(checkpoint, "the file is cut short");
    need(saved.every((old) => old.seq < entries.length), "the log ends before the saved checkpoint");
    need(!publicKey || publicKey.toLowerCase() === checkpoint.public_key, "the checkpoint is signed by another key");
  } catch (error) {
    return { sound: false, line, reason: error.message, verdict: `Altered at line ${line}: ${error.message}.` };
  }
  const draws = entries.slice(1).flatMap((entry) => [...entry.draws.values()].map(({ dice }) => ({ entry, dice })));
  const proved = draws.filter(({ dice }) => dice);
  // With no sealed part to hold a draw, the commitment was only renewed.
  const unseen = draws.filter(({ entry, dice }) => !dice && entry.sealed).map(({ entry }) => entry.seq);
  for (const { dice } of proved) for (const die of dice) onDie(die);
  const log = { campaign, seq: entries.length - 1, hash: head, publicKey: checkpoint.public_key };
  const gaps = { unproved: unseen.length, sealed: entries.filter((entry) => entry?.sealed).length, byHand: byHand.size };
  const report = { sound: true, ...log, proved: proved.length, ...gaps, ...(!checksSignature && { signatureUnchecked: true }) };
  return { ...report, verdict: verdictOf(report, unseen, disclosed, Boolean(publicKey)) };
}

if (globalThis.process?.argv[1]?.endsWith("verify.mjs")) {
  const { readFile } = await import("node:fs/promises");
  const report = await verify(await readFile(process.argv[2], "utf8"), { publicKey: process.argv[3] });
  console.log(JSON.stringify(report));
  process.exitCode = report.sound ? 0 : report.unreadable ? 2 : 1;
}
