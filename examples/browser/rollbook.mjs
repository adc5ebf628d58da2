// Requests that retry, and a log that is followed. It knows no game's rules.
// The SDK in rollbook-client.mjs is built on this file, which imports nothing so that it can be copied alone:
//   const seat = new Seat(url, campaign, token);
//   seat.follow({ onState: render });
//   await seat.send("POST", `decisions/${id}`, { option: "accept" });

const LISTED = ["member", "character", "encounter", "roll", "decision"];
const ATTEMPTS = 8;
const ANSWER_MS = 90_000;
// The server sends a heartbeat every 15 seconds, so a longer silence is a dead connection.
const SILENCE_MS = 40_000;

export class Refused extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

// A failure that may pass: no connection, a rate limit, or a server that is restarting.
export class Unavailable extends Error {
  constructor(cause, seconds) {
    super("Rollbook cannot be reached.", { cause });
    this.seconds = seconds;
  }
}

const unavailable = (cause) => Promise.reject(new Unavailable(cause));

// Runs `work`, and calls `stop` if `signal` aborts or `ms` pass meanwhile.
async function within(ms, signal, stop, work) {
  const timer = ms && setTimeout(stop, ms);
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  try {
    return await work();
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  }
}

// With jitter, so that a whole table does not come back at the same instant.
function backOff(failures, { seconds } = {}, signal) {
  const wait = seconds ? seconds * 1000 : Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random());
  let wake;
  const woken = new Promise((resolve) => (wake = resolve));
  return within(wait, signal, wake, () => woken);
}

export const hex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

// crypto.randomUUID is missing on plain HTTP off localhost.
export const newKey = () => hex(crypto.getRandomValues(new Uint8Array(16)));

const asJson = async (response) => ([204, 304].includes(response.status) ? undefined : response.json());

async function refusalIn(response) {
  const { status, statusText: title } = response;
  if (status === 429 || status > 500) {
    response.body?.cancel().catch(() => {});
    return new Unavailable(status, Number(response.headers.get("Retry-After")));
  }
  const text = await response.text().catch(unavailable);
  const problem = await new Response(text).json().catch(() => {});
  if (typeof problem?.code === "string" && problem.status === status) return new Refused(problem);
  // A proxy's own error page. With these it may have passed the request on.
  if (status === 500 || status === 408) return new Unavailable(status);
  const detail = `Something other than Rollbook answered ${status}.`;
  return new Refused({ type: "about:blank", title, status, code: "not_rollbook", detail, errors: [] });
}

function attempt(url, { signal, read = asJson, timeout = ANSWER_MS, ...init }) {
  const limit = new AbortController();
  return within(timeout, signal, () => limit.abort(), async () => {
    const response = await fetch(url, { ...init, signal: limit.signal }).catch(unavailable);
    if (!response.ok && response.status !== 304) throw await refusalIn(response);
    return { data: await read(response).catch(unavailable), headers: response.headers };
  });
}

/**
 * Sends `body` as JSON, or a Blob as it is, until there is an answer. Resolves to `{data, headers}`, or rejects with
 * `Refused` or `Unavailable`. All attempts have one key, so it happens once. `read` makes `data` from the response.
 */
export async function request(url, { method = "GET", body, attempts = ATTEMPTS, ...options } = {}) {
  const write = method === "GET" ? {} : { "Content-Type": "application/json", "Idempotency-Key": newKey() };
  const init = { ...options, method, body: body instanceof Blob ? body : JSON.stringify(body), headers: { ...write, ...options.headers } };
  // A header that cannot be sent throws here, where fetch would make it look like a lost connection.
  new Headers(init.headers);
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(url, init);
    } catch (error) {
      options.signal?.throwIfAborted();
      if (!(error instanceof Unavailable) || failures + 1 >= attempts) throw error;
      await backOff(failures, error, options.signal);
    }
  }
}

// A copy with `after` at that path. Undefined removes what is there.
function replaced(value, [step, ...rest], after) {
  if (step === undefined) return after;
  const copy = { ...value, [step]: replaced(value?.[step], rest, after) };
  if (copy[step] === undefined) delete copy[step];
  return copy;
}

function applied(state, { entity, path, after }) {
  const [kind, id] = entity.split(":");
  const steps = path.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (kind === "house_rules") return replaced(state, [kind, ...steps], after);
  if (kind === "table" && path === "/resources") return { ...state, resources: after };
  if (!LISTED.includes(kind)) return state;
  const items = new Map(state[`${kind}s`].map((item) => [item.id, item]));
  items.set(id, replaced(items.get(id), steps, after));
  return { ...state, [`${kind}s`]: [...items.values()].filter(Boolean) };
}

/** The snapshot after a log entry. The one given is not changed. */
export function fold(state, { changes, seq, hash, commitment = state.commitment }) {
  return { ...changes.reduce(applied, state), seq, hash, commitment };
}

// Yields the `data` of each event. EventSource would do this, but it cannot send a token.
async function* events(body, signal) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const hangUp = () => reader.cancel().catch(() => {});
  let unfinished = "";
  try {
    for (;;) {
      const { done, value } = await within(SILENCE_MS, signal, hangUp, () => reader.read().catch(unavailable));
      if (done) return;
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
    }
  } finally {
    hangUp();
  }
}

/** One member of one campaign. `headers` go with every request. */
export class Seat {
  #root;
  #headers;

  constructor(url, campaign, token, headers = {}) {
    this.#root = `${url.replace(/\/$/, "")}/v1/campaigns/${campaign}`;
    this.#headers = { Authorization: `Bearer ${token}`, ...headers };
  }

  /** A `request` to a path below the campaign. */
  send(method, path, body, headers = {}) {
    return request(`${this.#root}/${path}`, { method, body, headers: { ...this.#headers, ...headers } });
  }

  /** Resolves to the text of a download, such as `log/export`. */
  text(path) {
    return this.#get(path, { read: (response) => response.text(), timeout: 0 });
  }

  /**
   * Calls `onState(state, entry)` with the snapshot and then after each entry, and `onLive(boolean)` as the connection
   * comes and goes. Runs until `signal` aborts. Rejects with `Refused` if, say, the token is revoked.
   */
  async follow({ onState, onLive = () => {}, signal }) {
    let state;
    for (let failures = 0; !signal?.aborted; failures++) {
      let failure;
      try {
        if (!state) {
          state = await this.#get("snapshot", { signal });
          onState(state);
        }
        const headers = { "Last-Event-ID": state.seq };
        const stream = await this.#get("log/stream", { signal, headers, read: async ({ body }) => body, timeout: SILENCE_MS });
        failures = 0;
        onLive(true);
        for await (const entry of events(stream, signal)) {
          if (signal?.aborted) break;
          // Another `prev` means that the server has been restored from a backup.
          state = entry.resync || entry.prev !== state.hash ? undefined : fold(state, entry);
          if (!state) break;
          onState(state, entry);
        }
      } catch (error) {
        // The server has been restored from a backup, and lacks entries that we have.
        if (error.problem?.code === "ahead_of_log") state = undefined;
        else if (error instanceof Unavailable) failure = error;
        else throw error;
      } finally {
        onLive(false);
      }
      await backOff(failures, failure, signal);
    }
  }

  async #get(path, options) {
    return (await attempt(`${this.#root}/${path}`, { ...options, headers: { ...this.#headers, ...options.headers } })).data;
  }
}
