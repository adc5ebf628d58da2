// Fields for the faces of dice thrown by hand: one for each purpose that the server names.
import { h, labelled } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { redraw } from "../ui/redraw.mjs";
import { diceText } from "./odds.mjs";

function field(labels, { id, needs }) {
  const pattern = "[\\s,]*(-?\\d+([\\s,]+|$))*";
  const input = h("input", { "data-purpose": id, pattern, title: t("Type numbers, with spaces between."), autocomplete: "off" });
  const dice = needs.map((need) => (need.who ? t("{dice} for {name}", { dice: diceText(need), name: need.who }) : diceText(need)));
  return labelled(t("{label}: {text}", { label: labels.term("purpose", id), text: dice.join(", ") }), input, id);
}

/** Returns `{node, read, want, clear}`. `want` takes a `dice_needed`, whose items may say `who` throws. */
export function faceFields(labels) {
  const list = h("div.fields");
  const node = h("fieldset.wide", { hidden: true, "data-field": "dice" }, h("legend", t("Dice thrown by hand")), list,
    h("small.hint", t("Type the faces in order, such as 3 7. Left empty, the server rolls.")));
  const inputs = () => [...list.querySelectorAll("input")];

  function read() {
    const typed = inputs().map(({ dataset, value }) => [dataset.purpose, value.match(/-?\d+/g)?.map(Number)]);
    const given = typed.filter(([, faces]) => faces);
    return given.length ? Object.fromEntries(given) : undefined;
  }

  function want(needed) {
    const before = read();
    const purposes = [...new Set(needed.map(({ purpose }) => purpose))];
    node.hidden = !needed.length;
    redraw(list, purposes.map((id) => ({ id, needs: needed.filter(({ purpose }) => purpose === id) })), (item) => field(labels, item));
    // Faces that were dropped in silence would be replaced by the server's dice.
    for (const input of inputs()) input.value ||= before?.[input.dataset.purpose]?.join(" ") ?? "";
  }

  return { node, read, want, clear: () => inputs().forEach((input) => (input.value = "")) };
}
