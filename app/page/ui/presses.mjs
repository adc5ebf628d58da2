// Makes a double press count once, even if another control has taken the first one's place meanwhile.

// A slow double click is 400 ms apart, and a thumb lands less exactly than a mouse.
const DOUBLE_MS = 550;
const NEAR_PX = 32;

let last, settling;

function repeats({ detail, clientX, clientY, timeStamp, target }) {
  if (!last || timeStamp - last.timeStamp > DOUBLE_MS) return false;
  if (detail === 0) return last.detail === 0 && Boolean(target.closest("button, summary, a"));
  return last.detail > 0 && Math.hypot(clientX - last.clientX, clientY - last.clientY) < NEAR_PX;
}

function onClick(event) {
  if (repeats(event)) {
    event.preventDefault();
    return event.stopImmediatePropagation();
  }
  if (!event.target.closest("button")) return;
  const { detail, clientX, clientY, timeStamp } = event;
  last = { detail, clientX, clientY, timeStamp };
  // For scripts that drive the page, which press faster than people do.
  document.documentElement.toggleAttribute("data-settling", true);
  clearTimeout(settling);
  settling = setTimeout(() => document.documentElement.removeAttribute("data-settling"), DOUBLE_MS);
}

function onKey(event) {
  if (!["Enter", " "].includes(event.key)) last = undefined;
  else if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
}

export function guardPresses() {
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
}

/** Ignores the pointer for a moment, since a press that soon was meant for what stood there before. */
export function arriving(node) {
  node.classList.add("arriving");
  setTimeout(() => node.classList.remove("arriving"), DOUBLE_MS);
  return node;
}
