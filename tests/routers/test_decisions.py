"""Open rolls, decisions and physical dice, which are the same in every game."""

import pytest

from tests.support.cast import check_by, party
from tests.support.client import resource


@pytest.fixture
def p(server):
    return party(server)


def miss(p, **more):
    return p.ana.post("G/rolls/attack", actor=p.hero, target=p.friend, dice={"d20": [2]}, **more)


def test_one_open_roll_for_an_actor_and_everyone_else_plays_on(p):
    miss(p)
    assert p.ana.refused("POST", "G/rolls/check", check_by(p.hero))["code"] == "roll_open"
    assert p.ben.post("G/rolls/check", **check_by(p.friend))["rolls"][0]["status"] == "resolved"


def test_a_decision_is_its_players_or_the_gms_and_is_answered_once(p):
    (decision,) = miss(p)["decisions"]
    path = f"decisions/{decision['id']}"
    assert (decision["waits_for"], decision["blocking"]) == (p.ana.id, True)
    assert p.ana.get("decisions")["items"] == p.gm.get("decisions")["items"] == [decision] == [p.ben.get(path)]
    assert p.ben.get("decisions")["items"] == p.gm.get("decisions", waits_for="gm")["items"] == []
    assert p.ben.refused("POST", path, {"option": "accept"})["code"] == "not_your_decision"
    unknown = p.ana.refused("POST", path, {"option": "cheat"})
    assert (unknown["status"], unknown["known"]) == (422, ["accept", "reroll"])
    assert p.ana.refused("POST", path, {"option": "accept", "amount": 3})["errors"][0]["field"] == "amount"

    p.gm.answer(decision)
    assert "GM answers for Ana" in p.ben.get("log")["items"][-1]["summary"]
    assert p.ana.refused("POST", path, {"option": "reroll"})["code"] == "already_decided"


def test_options_follow_the_state_while_a_roll_is_open(p):
    (decision,) = miss(p)["decisions"]
    (repriced,) = p.gm.patch(f"G/characters/{p.hero}", luck=0)["decisions"]
    assert (repriced["id"], [option["id"] for option in repriced["options"]]) == (decision["id"], ["accept"])
    assert p.ana.refused("POST", f"decisions/{decision['id']}", {"option": "reroll"})["code"] == "option_lapsed"
    p.gm.patch(f"G/characters/{p.hero}", owner=p.ben.id)
    assert p.ben.answer(p.ben.get("decisions")["items"][0])["rolls"][0]["outcome"] == "miss"


def test_effects_land_on_the_state_as_it_is_at_the_last_choice(p):
    hit = p.ana.post("G/rolls/attack", actor=p.hero, target=p.friend, dice={"d20": [15]})
    p.gm.patch(f"G/characters/{p.friend}", vitality=9, attributes={"warding": 5})
    assert resource(p.ben.answer(hit)["characters"][0], "vitality") == 9 - (8 - 5)


@pytest.mark.parametrize(
    ("face", "pause", "waits"),
    [
        (2, "if_useful", "reroll"),
        (15, "if_useful", "soak"),
        (2, "never", None),
        (15, "never", "soak"),
        (15, "always", "reroll"),
    ],
)
def test_pause_waives_only_the_actors_own_choices(p, face, pause, waits):
    receipt = p.ana.post("G/rolls/attack", actor=p.hero, target=p.friend, dice={"d20": [face]}, pause=pause)
    assert [decision["kind"] for decision in receipt["decisions"]] == ([waits] if waits else [])


def test_missing_physical_dice_are_asked_for_and_then_left_to_the_server(p):
    opened = p.ana.post("G/rolls/check", actor=p.hero, attribute="force", surge=True, dice={"d20": [9]})
    needed = opened["decisions"][0]["options"][0]["dice_needed"]
    assert [(need["purpose"], need["sides"], need["count"]) for need in needed] == [("surge", 6, 1), ("stress", 4, 1)]
    again = p.ana.answer(opened, dice={"surge": [6]})
    (roll,) = p.ana.answer(again)["rolls"]
    assert (roll["total"], [die["source"] for die in roll["dice"]]) == (18, ["physical", "physical", "server"])
    (roll,) = p.ana.post("G/rolls/check", **check_by(p.hero, surge=True, dice={"d20": [9]}))["rolls"]
    assert [die["source"] for die in roll["dice"]] == ["physical", "server", "server"]
    assert p.ana.get("log/audit")["dice"] == {"passed": 2, "unchecked": 0}


def test_faces_for_a_later_stage_waive_the_choice_before_it(server):
    p = party(server, "sol-fracta")
    attack = {"actor": p.hero, "target": p.foe, "essence": "eb"}
    (roll,) = p.ana.post("G/rolls/attack", **attack, dice={"action": [9, 8], "damage": [1]})["rolls"]
    assert (roll["status"], roll["outcome"]) == ("resolved", "failure")
    short = p.ana.post("G/rolls/attack", **attack, dice={"action": [3, 8], "damage": [4]})
    assert short["decisions"][0]["options"][0]["dice_needed"] == [{"purpose": "damage", "sides": 10, "count": 1}]


@pytest.mark.parametrize(
    ("dice", "field"),
    [
        ({"action": [5]}, "dice.action"),
        ({"action": [5, 6, 7]}, "dice.action"),
        ({"action": [0, 6]}, "dice.action"),
        ({"action": [5, 11]}, "dice.action"),
        ({"action": []}, "dice.action"),
        ({"damage": [5]}, "dice.damage"),
        ({"action": [9, 8], "damage": [5, 5]}, "dice.damage"),
        ({"action": [9, 8], "damage": [11]}, "dice.damage"),
        ({"action": [9, 8], "luck": [1]}, "dice.luck"),
        ({"action": [9, 8], "ACTION": [1, 2]}, "dice.ACTION"),
    ],
)
def test_wrong_faces_are_refused_before_any_server_die(server, dice, field):
    p = party(server, "sol-fracta")
    p.gm.patch(f"G/characters/{p.foe}", visibility="public")
    body = {"actor": p.hero, "target": p.foe, "essence": "eb", "pause": "never", "dice": dice}
    problem = p.ana.refused("POST", "G/rolls/attack", body)
    assert (problem["status"], problem["errors"][0]["field"]) == (422, field)


def test_a_roll_request_carries_the_gms_judgment_once(p):
    asked = p.gm.post("G/roll-requests", characters=[p.hero, p.friend], attribute="force", target_number=12)
    (mine,), (theirs,) = p.ana.get("decisions")["items"], p.ben.get("decisions")["items"]
    assert asked["decisions"] == [mine, theirs]
    body = check_by(p.hero, request=mine["request"])
    assert p.ana.refused("POST", "G/rolls/check", body | {"target_number": 2})["code"] == "request_conflict"
    assert p.ana.refused("POST", "G/rolls/resistance", body)["code"] == "request_conflict"
    assert p.ana.post("G/rolls/check", **body)["rolls"][0]["target_number"] == 12
    assert p.ana.refused("POST", "G/rolls/check", body)["errors"][0]["field"] == "request"
    assert p.ben.answer(theirs)["rolls"][0]["target_number"] == 12
