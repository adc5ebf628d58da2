// The heads of a log that this browser has seen and verified. A rewrite of history shows against them.
import { recall, remember } from "./memory.mjs";

export class Heads {
  /** The remembered head that the server's log no longer has. */
  changed;
  #key;
  #agreed = false;

  constructor(campaign) {
    this.#key = `heads.${campaign}`;
  }

  /** `{seen, verified, publicKey}`, each once there is one. */
  get kept() {
    return recall(this.#key) ?? {};
  }

  async compare(hashAt) {
    this.#agreed = false;
    const { seen } = this.kept;
    const hash = seen && (await hashAt(seen.seq).catch((error) => {
      if (error.problem?.code !== "ahead_of_log") throw error;
    }));
    this.changed = hash === seen?.hash ? undefined : seen;
    this.#agreed = !this.changed;
  }

  // Only along a history that agrees, or the evidence would be overwritten.
  see({ seq, hash }) {
    if (this.#agreed && seq > (this.kept.seen?.seq ?? 0)) remember(this.#key, { ...this.kept, seen: { seq, hash } });
  }

  verified({ seq, hash, publicKey }) {
    remember(this.#key, { ...this.kept, verified: { seq, hash }, publicKey });
  }

  startOver({ seq, hash }) {
    remember(this.#key, { seen: { seq, hash } });
    this.changed = undefined;
    this.#agreed = true;
  }
}
