// A double click by the browser's own mouse, which stays where it is, whatever moves under it.
import { setTimeout as sleep } from "node:timers/promises";

const SLACK_MS = 100;

// Runs in the page, ahead of its scripts. A second click that a busy machine has delayed would rightly count as a new
// press, so the page is not given it.
export function timeClicks() {
  addEventListener("pointerup", ({ timeStamp }) => window.doubleClick?.times.push(timeStamp), true);
  addEventListener("click", (event) => {
    const { times: [first, second] = [], longest } = window.doubleClick ?? {};
    if (!(second - first > longest)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);
}

/** Says whether the browser saw the clicks about `gap` ms apart. If not, only the first counted: try again. */
export async function doubleClick(node, gap) {
  const page = node.page();
  await node.hover();
  await page.evaluate((longest) => void (window.doubleClick = { times: [], longest }), gap + SLACK_MS);
  const click = (clickCount) => Promise.all([page.mouse.down({ clickCount }), page.mouse.up({ clickCount })]);
  await Promise.all([click(1), sleep(gap).then(() => click(2))]);
  const [first, second] = await page.evaluate(() => {
    const { times } = window.doubleClick;
    delete window.doubleClick;
    return times;
  });
  return Math.abs(second - first - gap) <= SLACK_MS;
}
