"""The words that `GET /v1/games/{game}` gives for forms and buttons."""

import re

import pytest

from app.engine.commands.registry import entry_types
from app.engine.play.labelling import DESCRIPTION, OPEN_KINDS, labels_of, wanted_by
from app.routers.games import describe
from app.text.catalog import catalog_in
from tests.support.random_games import GAMES
from tests.third_game import RULESET as TUG

games = pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
FRENCH = {"Accept-Language": "fr-CA, en;q=0.5"}


def labels(rules, language="en"):
    return labels_of(rules, rules.wording.translators[language])


@pytest.mark.parametrize("rules", [*GAMES.values(), TUG], ids=[*GAMES, "tug"])
def test_all_that_a_games_description_names_has_a_label(rules):
    game = describe(rules, rules.wording.english).doc()
    named = {f"outcome.{id}" for id in game["outcomes"]} | {f"status.{id}" for id in game["statuses"]}
    named |= {f"entry.{id}" for id in game["entry_types"]} | {f"resource.{bar['key']}" for bar in game["resources"]}
    for command in game["commands"]:
        named.add(f"command.{command['name']}")
        for name, schema in (("", command["request_schema"]), *command["request_schema"].get("$defs", {}).items()):
            named |= {f"field.{field}" for field in schema.get("properties", ())}
            named |= {f"value.{name}.{value}" for value in schema.get("enum", ())}
    assert named - game["labels"].keys() == set()


@games
def test_nothing_falls_back_on_english(rules):
    french = rules.wording.translators["fr"].labels
    needed = wanted_by(rules).needed | {key: key for kind in OPEN_KINDS for key in french.keys_of(kind)}
    assert [key for key, term in needed.items() if not french.own(key, term)] == []
    assert [
        name
        for name in entry_types(rules)
        if not french.own(f"entry.{name}", f"command.{name}") and not french.own(f"command.{name}")
    ] == []
    english, translated = labels(rules), labels(rules, "fr")
    assert english.keys() == translated.keys()
    assert [key for key in english if key.startswith(("hint.", "game.")) and english[key] == translated[key]] == []


@games
@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_house_rule_has_a_hint_and_no_label_reads_as_code(rules, language):
    assert {f"hint.{name}" for name in rules.house_rules.model_fields} <= rules.wording.translators[
        language
    ].labels.written.keys()
    assert [text for text in labels(rules, language).values() if re.search("[_`]", text)] == []


def test_every_label_in_a_catalog_is_used():
    def usable(rules):
        needed, optional = wanted_by(rules)
        entries = (f"entry.{name}" for name in entry_types(rules))
        return {DESCRIPTION, *needed, *entries, *(key for sources in optional.values() for key in sources)}

    homes = {rules.text: usable(rules) for rules in GAMES.values()}
    for package, known in (homes | {"app": set().union(*homes.values())}).items():
        written = {key for of_language in catalog_in(package).labels.values() for key in of_language}
        assert {key for key in written - known if key.partition(".")[0] not in OPEN_KINDS} == set()


def test_a_label_for_a_family_reaches_each_of_its_commands():
    surge, sol = labels(GAMES["surge-d20"]), labels(GAMES["sol-fracta"])
    assert surge["value.RollVisibility.gm"] == "Blind"
    assert surge["value.start_effect.visibility.gm"] == surge["value.add_effect.visibility.gm"] == "The GM only"
    assert (
        sol["field.put_gear.range"] == sol["field.GrantedGear.range"] == sol["field.Gear.range"] != sol["field.range"]
    )


def test_a_game_with_no_catalog_has_its_ids_in_words():
    assert (labels(TUG)["command.pull"], labels(TUG)["field.grip"], labels(TUG)["status.fallen"]) == (
        "Pull",
        "Grip",
        "Fallen",
    )


@pytest.mark.parametrize("path", ["/v1/games", "/v1/games/surge-d20"])
def test_only_the_labels_follow_the_requests_language(server, path):
    english, french = server.http.get(path), server.http.get(path, headers=FRENCH)
    assert [answer.headers["Content-Language"] for answer in (english, french)] == ["en", "fr"]
    for held, status in ((english, 200), (french, 304)):
        again = server.http.get(path, headers=FRENCH | {"If-None-Match": held.headers["ETag"]})
        assert (again.status_code, "Accept-Language" in again.headers["Vary"]) == (status, True)
    one, other = (answer.json().get("items", [answer.json()])[0] for answer in (english, french))
    assert one.pop("labels")[DESCRIPTION] == one["description"] != other.pop("labels")[DESCRIPTION]
    assert one == other
