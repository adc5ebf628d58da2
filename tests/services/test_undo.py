"""Undo and amend over HTTP. tests/engine/test_random_play.py has their properties."""

import pytest

from app.engine.undo import selecting
from app.sdk.testing import Table
from tests.support.cast import KIRA, OGRE, check_by, party
from tests.support.client import resource
from tests.support.random_games import GAMES


@pytest.fixture
def p(server):
    return party(server)


def sheet(p, id):
    return {key: value for key, value in p.gm.get(f"G/characters/{id}").items() if key != "version"}


def test_any_entry_of_a_roll_takes_the_whole_roll_and_its_dice_stay_marked(p):
    before = [sheet(p, id) for id in (p.hero, p.friend)]
    first = p.ana.post("G/rolls/attack", actor=p.hero, target=p.friend, dice={"d20": [2]})
    second = p.ana.answer(first, "reroll", dice={"d20": [20]})
    third = p.ben.answer(second, "soak")
    assert p.ana.refused("POST", "undo", {"seq": second["seq"]})["code"] == "gm_only"

    receipt = p.gm.post("undo", seq=second["seq"])
    assert receipt["undoes"] == [first["seq"], second["seq"], third["seq"]] == p.ben.get("log")["items"][-1]["undoes"]
    assert [sheet(p, id) for id in (p.hero, p.friend)] == before
    assert all(character["version"] == 3 for character in receipt["characters"])
    assert (
        receipt["rolls"] == p.ben.get("rolls", status="undone")["items"] == [third["rolls"][0] | {"status": "undone"}]
    )
    assert p.gm.refused("POST", "undo", {"seq": first["seq"]})["code"] == "already_undone"
    assert p.ben.get("log/audit")["sound"]


def test_the_next_roll_has_fresh_dice(p):
    rolled = p.gm.post("G/rolls/check", **check_by(p.hero))
    assert p.gm.post("undo", seq=rolled["seq"])["commitment"] == rolled["commitment"]
    p.gm.post("G/rolls/check", **check_by(p.hero))
    report = p.ana.verify()
    assert (report.sound, report.dice.passed) == (True, 2)


def test_later_changes_to_the_same_things_are_named_or_cascaded(p):
    hits = [p.gm.post("G/resources/damage", character=p.foe, amount=5)["seq"] for _ in range(2)]
    p.ana.patch(f"G/characters/{p.hero}", name="Unrelated")
    problem = p.gm.refused("POST", "undo", {"seq": hits[0]})
    assert (problem["status"], problem["code"], problem["entries"]) == (409, "changed_since", hits[1:])

    snapshot = p.gm.get("snapshot")
    trial = p.gm.post("undo", seq=hits[0], cascade=True, dry_run=True)
    assert (trial["dry_run"], trial["undoes"], trial["seq"], p.gm.get("snapshot")) == (
        True,
        hits,
        snapshot["seq"],
        snapshot,
    )
    assert p.gm.post("undo", seq=hits[0], cascade=True)["characters"] == trial["characters"]
    assert (sheet(p, p.foe)["vitality"], sheet(p, p.hero)["name"]) == (40, "Unrelated")


def test_a_creation_is_not_undone_from_under_a_roll_and_a_removal_comes_back(p):
    created = p.gm.get("")["seq"]
    rolled = p.gm.post("G/rolls/check", **check_by(p.foe))["seq"]
    assert p.gm.refused("POST", "undo", {"seq": created})["entries"] == [rolled]
    before = sheet(p, p.hero)
    p.gm.post("undo", seq=p.ana.delete(f"G/characters/{p.hero}")["seq"])
    assert (sheet(p, p.hero), p.ana.get(f"characters/{p.hero}")["version"]) == (before, 2)


def test_membership_and_undos_stay(p):
    rotated = p.gm.post(f"members/{p.ben.id}/rotate")["seq"]
    undone = p.gm.post("undo", seq=p.gm.patch("G/house-rules", psyche_track="stress")["seq"])
    assert undone["house_rules"]["psyche_track"] == "vitality"
    for seq in (1, 2, rotated, undone["seq"]):
        assert p.gm.refused("POST", "undo", {"seq": seq})["code"] == "cannot_undo"
    assert p.gm.refused("POST", "undo", {"seq": undone["seq"] + 1})["status"] == 404


def test_it_restores_wounds_wear_and_a_waived_consequence(server):
    p = party(server, "sol-fracta")
    p.gm.patch(f"G/characters/{p.hero}", ev=3)
    before = [sheet(p, id) for id in (p.hero, p.foe)]
    attack = {"actor": p.hero, "target": p.foe, "essence": "eb", "dice": {"action": [2, 9], "damage": [9, 8]}}
    seq = p.ana.post("G/rolls/attack", **attack)["seq"]
    assert (sheet(p, p.hero)["max_ev"], sheet(p, p.hero)["gear"][0]["nd"]) == (9, 4)
    p.gm.post("undo", seq=seq)
    assert ([sheet(p, id) for id in (p.hero, p.foe)], p.gm.get("decisions")["items"]) == (before, [])

    failed = p.ana.post("G/rolls/check", actor=p.hero, essence="eb", pause="never", dice={"action": [9]})
    owed = p.gm.get("decisions")["items"]
    assert p.gm.post("undo", seq=p.gm.answer(failed)["seq"])["decisions"] == owed
    assert p.ana.get(f"rolls/{failed['rolls'][0]['id']}") == failed["rolls"][0]


def test_it_restores_slots_expired_effects_and_the_turn(p):
    seats = [{"character": p.hero, "initiative": 20}, {"character": p.foe, "initiative": 10}]
    id = p.gm.post("G/encounters", name="Fight", participants=seats)["id"]

    def fight():
        return {key: value for key, value in p.ana.get(f"encounters/{id}").items() if key != "version"}

    p.gm.post(f"G/encounters/{id}/start")
    p.ana.post(f"G/encounters/{id}/effects", name="Ward", source=p.hero, target=p.hero, duration="one_round")
    before = fight()
    moved = p.ana.post(f"G/encounters/{id}/move", actor=p.hero)["seq"]
    for _ in range(2):
        p.gm.post(f"G/encounters/{id}/end-turn", turn=p.gm.get(f"encounters/{id}")["turn"])
    assert (fight()["round"], fight()["effects"]) == (2, [])
    p.gm.post("undo", seq=moved, cascade=True)
    assert fight() == before
    p.ana.post(f"G/encounters/{id}/move", actor=p.hero)


def test_an_entry_beyond_reach_is_refused(monkeypatch):
    monkeypatch.setattr(selecting, "REACH", 2)
    table = Table(GAMES["surge-d20"])
    for _ in range(3):
        table.character(**KIRA)
    assert table.refusal("undo", seq=2).code == "too_long_ago"
    assert table.do("undo", seq=3)["undoes"] == [3]


def test_amend_moves_an_attack_to_the_right_target_with_the_same_faces_in_one_entry(p):
    other = p.gm.post("G/characters", **OGRE | {"name": "Troll", "defense": 1})["id"]
    p.gm.patch(f"G/characters/{p.foe}", defense=1)
    first = p.ben.post("G/rolls/attack", actor=p.friend, target=p.foe, surge=True)
    (wrong,), dealt = first["rolls"], 40 - sheet(p, p.foe)["vitality"]
    stress = resource(first["characters"][0], "stress")

    receipt = p.gm.post(f"G/rolls/{wrong['id']}/amend", target=other)
    right, undone = sorted(receipt["rolls"], key=lambda roll: roll["status"])
    assert (receipt["seq"], undone["id"], undone["status"]) == (first["seq"] + 1, wrong["id"], "undone")
    assert (right["amends"], right["dice"], right["targets"]) == (wrong["id"], wrong["dice"], [other])
    assert [sheet(p, id)["vitality"] for id in (p.foe, other)] == [40, 40 - dealt]
    assert sheet(p, p.friend)["stress"] == stress
    assert [row["throws"] for row in p.ben.get("dice-statistics", member=p.ben.id)["server"]] == [1, 1, 1]

    again = p.gm.post(f"G/rolls/{right['id']}/amend", label="Twice")
    assert [(roll["dice"], roll["targets"]) for roll in again["rolls"] if roll["status"] == "resolved"] == [
        (wrong["dice"], [other])
    ]
    assert sheet(p, other)["vitality"] == 40 - dealt
    assert p.gm.refused("POST", f"G/rolls/{wrong['id']}/amend", {})["code"] == "already_undone"
    assert p.gm.get("log/audit")["rules"]["unchecked"] == 0
    assert p.ben.get("log/audit")["sound"]


def test_amend_corrects_the_difficulty_that_a_roll_request_gave(server):
    p = party(server, "sol-fracta")
    asked = p.gm.post("G/roll-requests", characters=[p.hero], essence="eb", difficulty=-2)
    opened = p.ana.answer(asked, dice={"action": [4]})
    (failed,) = p.ana.answer(opened)["rolls"]
    assert failed["outcome"] == "failure"
    assert p.gm.refused("POST", f"G/rolls/{failed['id']}/amend", {"surprise": True})["errors"][0]["field"] == "surprise"

    receipt = p.gm.post(f"G/rolls/{failed['id']}/amend", difficulty=2, pause="never")
    (amended,) = (roll for roll in receipt["rolls"] if roll["status"] == "resolved")
    assert (amended["target_number"], amended["outcome"], amended["dice"]) == (5, "partial_success", failed["dice"])
    assert [decision["roll"] for decision in p.gm.get("decisions")["items"]] == [amended["id"]]


def test_an_undo_takes_back_only_what_its_dry_run_showed(p):
    ogre = p.gm.post("G/characters", **OGRE)["id"]
    first = p.gm.post("G/resources/damage", character=ogre, amount=1)["seq"]
    undo = {"seq": first, "cascade": True}
    shown = p.gm.post("undo", **undo, dry_run=True)["undoes"]
    later = p.gm.post("G/resources/damage", character=ogre, amount=1)["seq"]
    problem = p.gm.refused("POST", "undo", undo | {"undoes": shown})
    assert (problem["status"], problem["code"], problem["entries"]) == (409, "changed_since", [later])
    assert p.gm.refused("POST", "undo", undo | {"undoes": [1, first, later]})["entries"] == []
    assert p.gm.post("undo", **undo, undoes=[later, first])["undoes"] == [first, later]
    assert p.gm.verify().sound
