// A stretch of the log, newest first: its live end, or what a search finds.

const PAGE = 40;

export class Entries {
  hasEarlier = false;
  #table;
  #filter;
  #held = new Map();
  #room = PAGE;

  /** `filter` holds the log's query parameters. */
  constructor(table, filter = {}) {
    this.#table = table;
    this.#filter = filter;
  }

  /** Each roll is with the last entry that it was in, and an entry knows whether it has been `undone`. */
  get rows() {
    const newestFirst = [...this.#held.values()].sort((a, b) => b.seq - a.seq);
    const undone = new Set(newestFirst.flatMap(({ undoes = [] }) => undoes));
    const drawn = new Set();
    const isNew = ({ id, status }) => status !== "undone" && !drawn.has(id) && drawn.add(id);
    return newestFirst.map(({ seq, at, type, summary, by, command, undoes, rolls }) =>
      ({ id: seq, seq, at, type, summary, by, command, undoes, rolls: rolls.filter(isNew), undone: undone.has(seq) }));
  }

  add(entry) {
    this.#held.set(entry.seq, entry);
    if (this.#held.size <= this.#room) return;
    this.#held.delete(Math.min(...this.#held.keys()));
    this.hasEarlier = true;
  }

  async loadLatest() {
    const { next } = await this.#load();
    if (this.#held.size <= PAGE) this.hasEarlier = Boolean(next);
  }

  async loadEarlier() {
    this.#room += PAGE;
    this.hasEarlier = Boolean((await this.#load(Math.min(...this.#held.keys()))).next);
  }

  async #load(before) {
    const page = await this.#table.get("log", { ...this.#filter, order: "desc", limit: PAGE, before });
    for (const entry of page.items) this.#held.set(entry.seq, entry);
    return page;
  }
}

/** Keeps the log's live end in `table.log`, and sends the event `log` when it changes. */
export function followLog(table) {
  function changed() {
    table.recentRolls = table.log.rows.filter(({ undone }) => !undone).flatMap(({ rolls }) => rolls);
    table.emit("log");
  }
  table.log = new Entries(table);
  table.on("snapshot", () => {
    table.log = new Entries(table);
    table.log.loadLatest().then(changed, (error) => table.emit("problem", error));
  });
  table.on("state", (entry) => entry && (table.log.add(entry), changed()));
}
