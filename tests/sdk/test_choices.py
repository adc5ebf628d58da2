"""Decisions with no free option, or that take several at once."""

import pytest

from app.sdk.testing import Table, check_everything
from tests.sdk.heist import LOOT, RULESET
from tests.support.server import Server


@pytest.fixture
def table():
    return Table(RULESET)


@pytest.fixture
def vik(table):
    return table.character(name="Vik", kind="pc")


def test_it_passes_what_every_game_must():
    check_everything(RULESET)


@pytest.mark.parametrize("waiver", [{}, {"pause": "never"}, {"visibility": "gm"}])
def test_a_compulsory_choice_has_no_accept_and_cannot_be_waived(table, vik, waiver):
    (decision,) = table.do("grab", actor=vik, stake=1, **waiver)["decisions"]
    assert [option["id"] for option in decision["options"]] == list(LOOT)
    assert "min_choices" not in decision
    assert table.refusal("answer_decision", on=decision["id"], option="accept").code == "unknown_name"
    assert table.answer(decision, "wine")["summary"] == "Vik takes wine."


def test_an_answer_picks_two_of_five_and_pays_for_each(table, vik):
    (decision,) = table.do("grab", actor=vik)["decisions"]
    assert (decision["min_choices"], decision["max_choices"]) == (2, 2)
    answered = table.answer(decision, ["Seal", "gold"])
    assert answered["summary"] == "Vik takes gold, seal."
    assert answered["events"] == [{"type": "spend", "actor": vik, "resource": "nerve", "amount": 1}]


@pytest.mark.parametrize(
    ("body", "field", "says"),
    [
        ({"option": "gold"}, "option", "takes 2 options"),
        ({"options": []}, "options", "takes 2 options"),
        ({"options": list(LOOT[:3])}, "options", "takes 2 options"),
        ({"options": ["gold", "Gold"]}, "options", "twice"),
        ({"options": ["gold", "pearls"]}, "options", "pearls"),
        ({"option": "gold", "options": ["gold", "maps"]}, "options", "does not go with"),
        ({}, "option", "required"),
    ],
)
def test_a_wrong_pick_is_refused_and_the_decision_stays(table, vik, body, field, says):
    (decision,) = table.do("grab", actor=vik)["decisions"]
    refusal = table.refusal("answer_decision", on=decision["id"], **body)
    assert (refusal.status, refusal.field) == (422, field)
    assert says in refusal.detail
    assert table.listed("decision") == [decision]


def test_with_no_more_on_offer_than_it_takes_nobody_is_asked(table, vik):
    assert table.do("grab", actor=vik, stake=9)["summary"] == "Vik takes gold, maps, keys, wine, seal."


def test_what_cannot_be_paid_for_is_neither_offered_nor_taken(table):
    shaken = table.character(name="Lu", kind="pc", nerve=0)
    assert table.do("grab", actor=shaken, stake=5)["summary"] == "Lu takes gold, maps, keys, wine."
    assert "seal" not in [option["id"] for option in table.do("grab", actor=shaken)["decisions"][0]["options"]]


def test_a_question_takes_several_too(table, vik):
    assert table.answer(table.do("talk", actor=vik), ["maps", "keys"])["summary"] == "Vik gives up maps and keys."


def test_forcing_takes_the_first_on_offer(table, vik):
    table.do("talk", actor=vik)
    table.do("grab", actor=vik)
    assert table.do("hurry", character=vik)["summary"] == "Vik takes gold, maps. Vik gives up gold."


def test_an_amended_roll_keeps_its_picks_if_they_still_fit(table, vik):
    roll = table.answer(table.do("grab", actor=vik), ["wine", "keys"])["rolls"][0]
    again = table.do("amend", on=roll["id"], label="Quietly")["rolls"][0]
    assert again["summary"] == "[Quietly] Vik takes keys, wine."
    assert table.do("amend", on=again["id"], stake=3)["decisions"][0]["min_choices"] == 3


def test_two_commands_may_give_one_name_two_types(table, vik):
    talked = table.do("talk", actor=vik)["rolls"][0]["id"]
    assert table.refusal("amend", on=talked, stake=3).field == "stake"
    assert table.do("amend", on=talked, stake="a horse")["rolls"][0]["summary"] == "Vik promises a horse."
    grabbed = table.do("grab", actor=vik, stake=5)["rolls"][0]["id"]
    assert table.refusal("amend", on=grabbed, stake="a horse").field == "stake"


def test_a_player_picks_several_over_http(tmp_path):
    with Server(tmp_path / "rollbook.db", extra_games="tests.sdk.heist") as server:
        made = server.http.post("/v1/campaigns", json={"name": "Vault", "game": "heist"}).json()

        def post(path, token, **body):
            url, bearer = f"/v1/campaigns/{made['id']}/{path}", {"Authorization": f"Bearer {token}"}
            return server.http.post(url, json=body, headers=bearer).raise_for_status().json()

        ana = post("members", made["token"], name="Ana", role="player")["token"]
        vik = post("heist/characters", ana, name="Vik", kind="pc")["id"]
        (decision,) = post("heist/rolls/grab", ana, actor=vik)["decisions"]
        assert post(f"decisions/{decision['id']}", ana, options=["maps", "wine"])["summary"] == "Vik takes maps, wine."
