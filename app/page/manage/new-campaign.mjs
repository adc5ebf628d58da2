// Starting a campaign, with the house rules that suit a table of strangers.
import { createCampaign } from "../rollbook-client.mjs";
import { labelsOf } from "../table/labels.mjs";
import { keepSeat } from "../table/memory.mjs";
import { HEADERS, ROOT, ask, below, commandNamed, seatAt } from "../table/server.mjs";
import { form } from "../ui/controls.mjs";
import { fill, h, labelled, toast } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { adminKeyField } from "./admin-key.mjs";
import { goTo, keysByRequest } from "./arriving.mjs";
import { dialectField } from "./dialects.mjs";
import { checkbox, loader, nameInput, ticked } from "./parts.mjs";

const SAFEGUARDS = {
  approve_characters: () => t("You approve each character that a player makes."),
  strict_turns: () => t("In a fight, players keep to the order of play."),
};

const safeguardsOf = (game) => Object.keys(SAFEGUARDS).filter((rule) => game.house_rules.some(({ name }) => name === rule));

function safeguardsNote(game) {
  const rules = safeguardsOf(game);
  return rules.length > 0 && h("div.aside",
    h("strong", t("To begin with")), h("ul.points", rules.map((rule) => h("li", SAFEGUARDS[rule]()))),
    h("small", t("These are house rules, which you can turn off at the table.")));
}

async function furnish(seat, game, samples) {
  function send(name, body) {
    const { method, path } = commandNamed(game, name);
    return seatAt(seat).send(method, below(path), body);
  }
  const rules = safeguardsOf(game);
  if (rules.length) await send("edit_house_rules", Object.fromEntries(rules.map((rule) => [rule, true])));
  for (const sheet of samples) await send("create_character", sheet);
}

export function newCampaignForm(games) {
  const name = nameInput({ placeholder: t("The Long Night") });
  const samples = checkbox(true);
  const [admin, keyFor] = [adminKeyField(), keysByRequest()];
  const [particulars, problem] = [h("div.stack"), h("p.problem", { role: "alert" })];
  const known = new Map();
  let dialect;

  async function chosenGame() {
    const id = choices.querySelector(":checked").value;
    if (!known.has(id)) known.set(id, await ask(`v1/games/${id}`));
    return known.get(id);
  }

  const describe = loader(chosenGame, (game) => {
    dialect = dialectField(game, labelsOf(game));
    fill(particulars, dialect?.node, safeguardsNote(game));
  }, problem);

  function onchange() {
    dialect?.node.remove();
    dialect = undefined;
    describe();
  }

  const choices = h("fieldset.stack.choices", { onchange }, h("legend", t("Game")), games.map((game, n) =>
    h("label.choice", h("input", { type: "radio", name: "game", value: game.id, checked: n === 0 }),
      h("span", h("strong", game.name), h("small", game.labels?.["game.description"] ?? game.description)))));

  async function create() {
    const game = await chosenGame();
    const metadata = dialect?.input.value ? { dialect: dialect.input.value } : undefined;
    const body = { name: name.value.trim(), game: game.id, gm_name: t("GM"), metadata };
    const made = await admin.withKey((token) => createCampaign(ROOT, body, { token, key: keyFor(body), headers: HEADERS }));
    const seat = { campaign: made.id, token: made.token, member: made.member, name: body.name, game: game.name, who: body.gm_name };
    // Before anything else can fail, since the token is shown only once.
    keepSeat(seat);
    await furnish(seat, game, samples.checked ? game.samples : [])
      .catch(() => toast(t("The campaign was made, but not fully set up. Look over its house rules and characters.")));
    goTo(seat);
  }

  describe();
  return form(t("Create campaign"), create, labelled(t("Campaign name"), name, "name"), choices, problem, particulars,
    ticked(t("Start with sample characters"), samples), admin.node);
}
