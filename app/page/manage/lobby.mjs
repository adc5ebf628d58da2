// The first screen: this browser's tables, and a new campaign.
import { createCampaign } from "../rollbook-client.mjs";
import { forgetSeat, keepSeat, seats } from "../table/memory.mjs";
import { ROOT, ask, below, commandNamed, seatAt, seatLink } from "../table/server.mjs";
import { button, form } from "../ui/controls.mjs";
import { dialog } from "../ui/dialogs.mjs";
import { card, fill, h, labelled } from "../ui/dom.mjs";
import { explain } from "../ui/problems.mjs";

function seatRow(seat) {
  const forget = () =>
    dialog(`Forget ${seat.name}?`, (close) =>
      form("Forget it", () => (forgetSeat(seat), row.remove(), close()),
        h("p", "The campaign stays on the server, but you will need your link to come back to it.")));
  const row = h("li.row",
    h("a.grow", { href: seatLink(seat) }, h("strong", seat.name), h("small", `${seat.game} · as ${seat.who}`)),
    button("Forget", forget, "quiet", { "aria-label": `Forget ${seat.name}` }));
  return row;
}

function newCampaign(games) {
  const name = h("input", { required: true, maxLength: 100, placeholder: "The Long Night" });
  const samples = h("input", { type: "checkbox", checked: true });
  const key = h("input", { type: "password", autocomplete: "off" });
  const keyField = Object.assign(labelled("Admin key", key), { hidden: true });
  const choices = games.map((game, n) =>
    h("label.choice", h("input", { type: "radio", name: "game", value: game.id, checked: n === 0 }),
      h("span", h("strong", game.name), h("small", game.description))));

  function wantKey(error) {
    if (![401, 403].includes(error.problem?.status)) throw error;
    keyField.hidden = false;
    key.focus();
    throw new Error(key.value ? "That is not this server's admin key." : "This server needs its admin key for that.");
  }

  async function create() {
    const game = await ask(`v1/games/${node.elements.game.value}`);
    const body = { name: name.value, game: game.id };
    const { id, token, member } = await createCampaign(ROOT, body, { token: key.value.trim() }).catch(wantKey);
    const seat = { campaign: id, token, member, name: body.name, game: game.name, who: "GM" };
    // Before anything else can fail, since the token is shown only once.
    keepSeat(seat);
    const path = below(commandNamed(game, "create_character").path);
    for (const sheet of samples.checked ? game.samples : []) await seatAt(seat).send("POST", path, sheet);
    location.hash = seatLink(seat);
  }

  const node = form("Create campaign", create, labelled("Campaign name", name),
    h("fieldset.stack", h("legend", "Game"), choices),
    h("label.check", samples, "Start with sample characters"), keyField);
  return node;
}

export function lobby(notice) {
  const start = h("div");
  ask("v1/games").then(
    ({ items }) => fill(start, newCampaign(items)),
    (error) => fill(start, h("p.problem", { role: "alert" }, explain(error))),
  );
  return h("main.lobby.stack",
    h("header", h("img", { src: "page/icon.svg", alt: "" }), h("h1", "Rollbook"),
      h("p", "A shared table that does the rules, with dice that every player can check.")),
    notice && h("p.banner", { role: "alert" }, notice),
    seats().length > 0 && card("Your tables", null, h("ul.rows", seats().map(seatRow))),
    card("New campaign", null, start),
    h("footer", "Joining a game? Open the link that your GM sent. ", h("a", { href: "docs" }, "API documentation")));
}
