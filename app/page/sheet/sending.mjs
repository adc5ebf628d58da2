// The dialog that each of the sheet's forms stands in.
import { form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { toast } from "../ui/dom.mjs";

/** Warnings are not logged, so this is the only place where anyone sees them. */
export function tell(answer, news) {
  const said = [news, ...(answer?.warnings ?? [])].filter(Boolean);
  if (said.length) toast(said.join(" "));
}

/** `send` gives the server's answer, which `done` gets once the dialog has closed. `content` may be a function of `close`. */
export function openForm(title, { command, submit, send, done = tell, style }, content) {
  dialog(title, (close) => {
    async function work(pressed) {
      const answer = await send(pressed);
      close();
      done(answer);
    }
    const node = form(submit, work, typeof content === "function" ? content(close) : content);
    node.dataset.command = command.name;
    return node;
  }, style);
}
