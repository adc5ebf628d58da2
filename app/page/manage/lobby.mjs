// The first screen: this browser's tables, joining one, and starting one.
import { forgetSeat, seats } from "../table/memory.mjs";
import { ask, seatLink } from "../table/server.mjs";
import { button } from "../ui/controls.mjs";
import { confirm } from "../ui/dialogs.mjs";
import { card, fill, h } from "../ui/dom.mjs";
import { languageSwitch, t } from "../ui/language.mjs";
import { openImport } from "./import.mjs";
import { joinForm } from "./join.mjs";
import { newCampaignForm } from "./new-campaign.mjs";
import { loader, rowButton } from "./parts.mjs";

function tablesCard() {
  const list = h("ul.rows");
  const node = card(t("Your tables"), null, list);

  function seatRow(seat) {
    const forget = () => confirm(t("Forget {name}?", { name: seat.name }), t("Forget it"), () => (forgetSeat(seat), draw()),
      h("p", t("The campaign stays on the server, but this browser loses its seat. To come back you need another device, a recovery link or a new invite.")));
    const detail = [seat.game, seat.who && t("as {name}", { name: seat.who })].filter(Boolean).join(" · ");
    return h("li.row", h("a.grow", { href: seatLink(seat) }, h("strong", seat.name), h("small", detail)), rowButton(t("Forget"), seat.name, forget));
  }

  function draw() {
    fill(list, seats().map(seatRow));
    node.hidden = !seats().length;
  }
  draw();
  return node;
}

function startCard() {
  const [start, problem] = [h("div"), h("p.problem", { role: "alert" })];
  loader(() => ask("v1/games"), ({ items }) => fill(start, newCampaignForm(items)), problem)();
  return card(t("New campaign"), button(t("Import a campaign"), openImport, "quiet"), start, problem);
}

const invitedCard = (invite) => card(invite.addsDevice ? t("Add this device to your seat") : t("You are invited"), null, joinForm(invite));

/** Someone who comes with an `invite` is shown nothing else. */
export function lobby(notice, invite) {
  const cards = invite
    ? h("div.stack", invitedCard(invite), tablesCard())
    : h("div.halves", h("div.stack", tablesCard(), card(t("Join a table"), null, joinForm())), startCard());
  return h(invite ? "main.lobby.stack.invited" : "main.lobby.stack",
    h("header", h("img", { src: "page/icon.svg", alt: "" }), h("h1", "Rollbook"),
      h("p", t("A shared table that does the rules, with dice that every player can check."))),
    notice && h("p.banner", { role: "alert" }, notice),
    cards,
    h("footer", languageSwitch(), invite ? h("a", { href: "./" }, t("Start a campaign instead")) : h("a", { href: "docs" }, t("API documentation"))));
}
