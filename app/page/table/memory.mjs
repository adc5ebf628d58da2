// What this browser keeps: its seats, and the heads of the logs that it has seen.

// Where storage is refused or full, things last as long as the tab.
const unsaved = new Map();

export function recall(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(`rollbook.${key}`)) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(`rollbook.${key}`, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

export const seats = () => recall("seats") ?? [];
const others = ({ campaign, member }) => seats().filter((seat) => seat.campaign !== campaign || seat.member !== member);
export const keepSeat = (seat) => remember("seats", [seat, ...others(seat)]);
export const forgetSeat = (seat) => remember("seats", others(seat));
