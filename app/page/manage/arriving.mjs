// What joining, creating and importing have in common: each is answered with a token, and only once.
import { newKey } from "../rollbook.mjs";
import { seatLink } from "../table/server.mjs";

/** Gives the same request the same key, so that pressing again collects an answer that was lost. */
export function keysByRequest() {
  const keys = new Map();
  return (request) => {
    const text = JSON.stringify(request);
    if (!keys.has(text)) keys.set(text, newKey());
    return keys.get(text);
  };
}

/** In place of the lobby, so that Back does not lead to a code that has been spent. */
export function goToSeatLink(fragment) {
  history.replaceState(null, "", location.pathname + fragment);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export const goTo = (seat) => goToSeatLink(seatLink(seat));
