// One seat at one table: its state, kept current, and the commands that it can send.
import { Client } from "../rollbook-client.mjs";
import { Heads } from "./heads.mjs";
import { labelsOf } from "./labels.mjs";
import { HEADERS, ROOT, below, commandNamed } from "./server.mjs";

/**
 * Sends the events `state` (with the entry, if there is one), `snapshot`, `live`, `history`, `repeated`, and
 * `answer` with the answer to each of this tab's writes. The page's parts add `log`, `problem`, and `act` with a
 * character's id.
 */
export class Table extends EventTarget {
  /** Those in the part of the log that is shown, newest first. */
  recentRolls = [];
  #attempt;
  #unanswered = new Map();

  constructor(seat, game, state) {
    super();
    Object.assign(this, { seat, game, state, labels: labelsOf(game), heads: new Heads(seat.campaign) });
    this.client = new Client(ROOT, seat.token, state, { headers: HEADERS });
    this.client.on("state", (next, entry) => {
      this.state = next;
      if (entry) this.heads.see(next);
      else this.emit("snapshot");
      this.emit("state", entry);
    });
    this.client.on("live", (live) => {
      if (live) this.#compareHistory(this.#attempt);
      this.emit("live", live);
    });
  }

  get me() {
    return this.state.members.find(({ id }) => id === this.state.member);
  }

  get isGm() {
    return this.me.role === "gm";
  }

  get mayWrite() {
    return this.me.role !== "spectator" && !this.state.archived;
  }

  character = (id) => this.state.characters.find((character) => character.id === id);
  member = (id) => this.state.members.find((member) => member.id === id);
  plays = (character) => this.mayWrite && (this.isGm || character?.owner === this.me.id);
  isOut = (character) => character.statuses.some((status) => this.game.out_statuses?.includes(status));
  command = (name) => commandNamed(this.game, name);
  on = (type, listener, signal) => this.addEventListener(type, ({ detail }) => listener(detail), { signal });
  emit = (type, detail) => this.dispatchEvent(new CustomEvent(type, { detail }));
  get = (path, params) => this.client.get(path, { params });
  preview = (command, body, ids) => this.client.post(below(command.preview_path, ids), body);

  /** Sends a command, or any `{method, path}` below the campaign. With `version`, only if that is still current. */
  async run({ method, path }, body, ids, version) {
    const route = below(path, ids);
    const headers = version === undefined ? {} : { "If-Match": `"${version}"` };
    // After an answer was lost, pressing again repeats that request and does not make a second one.
    const request = JSON.stringify([method, route, body]);
    const resend = this.#unanswered.get(request);
    this.#unanswered.delete(request);
    const seen = this.state.seq;
    try {
      const answer = await this.client.call(method, route, body, { headers, ...resend });
      if (!answer?.dry_run) this.emit("answer", answer);
      // The log had shown it already, so this press may have been meant as a new one.
      if (resend && answer?.seq <= seen) this.emit("repeated");
      return answer;
    } catch (error) {
      if (error.resend) this.#unanswered.set(request, error.resend);
      throw error;
    }
  }

  /** Runs until `signal` aborts, and rejects if the token is refused. */
  async follow(signal) {
    signal.addEventListener("abort", () => this.#attempt?.abort());
    while (!signal.aborted) {
      this.#attempt = new AbortController();
      await this.client.follow(this.#attempt.signal);
    }
  }

  async #compareHistory(attempt) {
    const hashAt = async (seq) => (await this.get("log", { after: seq - 1, limit: 1 })).items[0]?.hash;
    try {
      await this.heads.compare(hashAt);
      this.heads.see(this.state);
    } catch {
      // Not compared, so not to be trusted: connect again.
      return attempt.abort();
    }
    this.emit("history");
  }
}
