// An invite as people pass it on: a code to read out, a QR code to scan and a link to send.
import { ROOT } from "../table/server.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { fill, h } from "../ui/dom.mjs";
import { date, t } from "../ui/language.mjs";
import { caution, copyable, everyOne, loader } from "./parts.mjs";

// A scanner needs this many light squares around the code.
const QUIET_ZONE = 4;
const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1?\]|0\.0\.0\.0)$/;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Dark on white in both themes, since many scanners read nothing else.
function qrCode(rows) {
  const size = rows.length + 2 * QUIET_ZONE;
  const squares = rows.flatMap((cells, y) => [...cells].map((cell, x) => (cell === "1" ? `M${x + QUIET_ZONE} ${y + QUIET_ZONE}h1v1h-1z` : "")));
  return svg("svg", { class: "qr", viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": t("QR code of the link"), "shape-rendering": "crispEdges" },
    svg("rect", { width: size, height: size, fill: "#fff" }), svg("path", { d: squares.join(""), fill: "#000" }));
}

export const movingNote = () =>
  h("small", t("The new address will not know this browser. So first save a recovery link from My devices, and paste it there as your invite code."));

export const loopbackWarning = () => LOOPBACK.test(location.hostname) &&
  caution(t("No phone can open this address"),
    t("It works only on this computer. To play on your home network, start the server like this, and open the address that it prints:"),
    " ", h("code", "scripts/serve --lan --https"),
    movingNote());

/** Makes an invite. One that adds a device says so in its link, so that the newcomer is not asked for a name. */
export const makeInvite = (table, body) =>
  table.run({ method: "POST", path: "invites" }, { ...body, page: body.member ? `${ROOT}?device` : ROOT });

export function showInvite(table, invite, title, note) {
  const [status, problem] = [h("p.verdict.good.arrivals", { role: "status" }), h("p.problem", { role: "alert" })];
  const look = loader(() => everyOne(table, "invites"), (open) => {
    const left = open.find(({ id }) => id === invite.id)?.uses_left ?? 0;
    if (left < invite.uses_left) fill(status, left ? t("The code has been used. Places left: {left}.", { left }) : t("The code has been used. You can close this."));
  }, problem);

  dialog(title, (close, closed) => {
    table.on("state", (entry) => ["add_member", "add_token"].includes(entry?.type) && look(), closed);
    return [
      status, problem, loopbackWarning(),
      h("div.invite", qrCode(invite.qr), h("div.stack",
        h("p", t("Scan this with a phone's camera. Or open {address} and type the code:", { address: ROOT.replace(/\/$/, "") })),
        h("p.code", { translate: false }, invite.code))),
      copyable(t("Invitation link"), invite.link, t("Copy link")),
      h("p.note", note, " ", t("It works until {date}, and is shown only now.", { date: date(invite.expires_at) })),
    ];
  });
}
