"""No id and no field name is in a text that people read."""

import ast
import random
import re
from pathlib import Path

import pytest

import app
from app.engine.commands.registry import commands_of
from app.engine.model.refusals import Refusal
from app.engine.play.availability import availability
from app.engine.state.world import Moment
from app.sdk.testing import Table
from app.text.catalog import catalog_in
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, any_move

CODE = re.compile(r"`|\w_\w|[a-z]\.[a-z0-9]+\.[a-z]|<phrase")
# These quote dice notation, a header or a game's id, to whoever typed one.
QUOTING = {
    *("name_needs_braces", "d66_is_one_die", "sign_is_not_advantage", "comment_does_not_count"),
    *("division_rounds_down", "send_header", "unknown_member", "not_viewable", "wrong_game", "game_not_installed"),
}
READ = ("summary", "prompt", "text", "detail", "label", "warnings", "reason")
MOVES = 250

games = pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
languages = pytest.mark.parametrize("language", ["en", "fr"])


def calls_of(name):
    for path in sorted(Path(app.__file__).parent.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == name:
                yield f"{path.name}:{node.lineno}", node


def texts_in(value, read=False):
    if isinstance(value, dict):
        yield from (text for key, inner in value.items() if key != "changes" for text in texts_in(inner, key in READ))
    elif isinstance(value, list):
        yield from (text for inner in value for text in texts_in(inner, read))
    elif read and isinstance(value, str):
        yield value


def said_by(refusal):
    assert refusal.status != 422 or len(refusal.texts) == len(refusal.faults)
    return [] if "notation" in refusal.code else [refusal.detail, *refusal.texts]


@pytest.mark.parametrize("package", ["app", *(rules.text for rules in GAMES.values())])
def test_no_sentence_holds_code(package):
    assert {
        key
        for sentences in catalog_in(package).languages.values()
        for key, variants in sentences.items()
        for variant in variants
        for form in variant.forms
        if any(CODE.search(piece.text) for piece in form)
    } - QUOTING == set()


def test_no_sentence_is_given_a_field_name_or_an_id():
    def is_raw(key, value):
        if value.arg in ("field", "purpose"):
            return not isinstance(value.value, ast.Call)
        # An external id is what somebody typed.
        is_id = value.arg in ("id", "ids") or getattr(value.value, "attr", None) == "id"
        return is_id and "external_id" not in ast.unparse(key)

    assert [place for place, call in calls_of("say") if any(is_raw(call.args[0], v) for v in call.keywords)] == []


def test_every_validator_has_words_for_people():
    assert [place for place, call in calls_of("invalid") if len(call.args) < 3] == []


@games
@languages
def test_random_play_reads_plainly(rules, language):
    rng, table, read = random.Random(language), Table(rules), set()
    table.language = language
    for turn in range(MOVES):
        sight = sight_of(table)
        try:
            read.update(texts_in(play(table, any_move(rules.id, rng, sight, table.seq))))
        except Refusal as refusal:
            refusal.languages = [language]
            read.update(said_by(refusal))
        if turn % 50 == 49 and sight.characters and table.sheet(id := sight_of(table).characters[-1]["id"]):
            moment = Moment(table.campaign, table.seq + 1, table.gm)
            read.update(texts_in(availability(rules, table.source, moment, id, [language])))
    assert len(read) > 100
    assert sorted(filter(CODE.search, read)) == []


@games
@languages
def test_a_wrong_value_in_any_field_is_refused_plainly(rules, language):
    table, read = Table(rules), set()
    for command in commands_of(rules).values():
        for name, field in command.request.model_fields.items():
            for wrong in ("", "two\nlines", -(10**7), [[]], {"": []}):
                try:
                    table.do(command.name, command.request.example | {field.alias or name: wrong})
                except Refusal as refusal:
                    refusal.wording, refusal.languages = rules.wording, [language]
                    read.update(said_by(refusal))
    assert sorted(filter(CODE.search, read)) == []


@pytest.mark.parametrize(
    ("language", "texts", "begins"),
    [
        ("en", ["At least 1.", "This is required.", 'This needs "Shots between reloads" too.'], "Powers 1, Name: "),
        ("fr", ["Au moins 1.", "C’est obligatoire.", "Cela demande aussi"], "Pouvoirs 1, Nom\xa0: "),
    ],
)
def test_each_fault_of_a_body_has_a_text_in_the_requests_language(server, language, texts, begins):
    made = server.http.post("/v1/campaigns", json={"name": "Wreck", "game": "surge-d20"}).json()
    sheet = GAMES["surge-d20"].sheet.example | {"max_vitality": 0, "powers": [{}]}
    sheet["weapons"] = [{"name": "Bow", "kind": "ranged", "damage": 2, "loaded": 1}]
    problem = server.http.post(
        f"/v1/campaigns/{made['id']}/surge-d20/characters",
        json=sheet,
        headers={"Authorization": f"Bearer {made['token']}", "Accept-Language": language},
    ).json()
    found = {error["field"]: error for error in problem["errors"]}
    for field, text in zip(("max_vitality", "powers.0.name", "weapons.0.loaded"), texts, strict=True):
        assert found[field]["text"].startswith(text)
    assert found["powers.0.name"]["message"] == "Field required"
    assert begins + texts[1] in problem["detail"]


def test_an_override_names_what_it_sets_and_clears():
    table = Table(GAMES["sol-fracta"])
    bo = table.character(**table.rules.sheet.example | {"name": "Bo", "skills": {"Stealth": 1}})
    summary = table.do("override", character=bo, reason="A slip", max_ev=12, clear=["skills.Stealth"])["summary"]
    assert "(max ev, skills (Stealth))" in summary


def test_an_unknown_name_lists_names_for_people_and_ids_for_programs():
    table = Table(GAMES["sol-fracta"])
    gear = [{"name": "Old Blade", "kind": "weapon", "nd": 6}]
    bo = table.character(**table.rules.sheet.example | {"name": "Bo", "gear": gear})
    refusal = table.refusal("degrade", character=bo, item="long_bow")
    assert refusal.detail == '"long bow" is not in Bo\'s gear. Known: Old Blade.'
    assert refusal.extras == {"known": ["old_blade"]}
