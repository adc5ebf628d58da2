// Redraws a list as the table changes, without taking the reader's place in it away.

const drawn = new WeakMap();
const nameOf = (node) => node.ariaLabel ?? node.textContent;

/** The control in `parent` that stands where `gone` stood before a redraw. */
export const twinOf = (gone, parent) =>
  [...parent.querySelectorAll(gone.localName)].find((node) => nameOf(node) === nameOf(gone));

/** Items that have not changed keep their nodes. One that has, and keeps its `id`, keeps its focus and open folds. */
export function redraw(parent, items, draw) {
  const old = new Map([...parent.children].map((node) => [drawn.get(node).id, node]));
  const focused = document.activeElement;
  let refocus;
  const nodes = items.map((item) => {
    const text = JSON.stringify(item);
    const id = item.id ?? text;
    const before = old.get(id);
    if (drawn.get(before)?.text === text) return before;
    const node = draw(item);
    drawn.set(node, { id, text });
    for (const summary of before?.querySelectorAll("[open] > summary") ?? []) {
      twinOf(summary, node)?.parentNode.setAttribute("open", "");
    }
    if (before?.contains(focused)) refocus = twinOf(focused, node);
    return node;
  });
  for (const node of [...parent.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, n) => parent.children[n] === node || parent.insertBefore(node, parent.children[n] ?? null));
  refocus?.focus({ preventScroll: true });
}
