import unicodedata

import pytest

from tests.games.sol_fracta.party import item, roll_of


def asked_for(table, pc, skill):
    asked = table.do("request_roll", characters=[pc], essence="biological", skill=skill)
    roll = roll_of(table.answer(asked, by=table.ana, dice={"action": [1]}))
    return [(part["label"], part["value"]) for part in roll["modifiers"][1:]]


@pytest.mark.parametrize(
    ("on_sheet", "typed"),
    [
        ("Discrétion", "Discretion"),
        ("Discretion", "DISCRÉTION"),
        ("Discrétion", unicodedata.normalize("NFD", "discrétion")),
        ("Tir à l\u2019arc", "tir a l'arc"),
        ("Tir à l'arc", "Tir à l\u00b4arc"),
        ("Manœuvre", "manoeuvre"),
    ],
)
def test_a_skill_matches_whatever_its_accents_or_apostrophes(table, on_sheet, typed):
    bo = table.pc(skills={on_sheet: 2})
    assert asked_for(table, bo, typed) == [(on_sheet, 2)]
    assert roll_of(table.check(bo, [1], skill=typed))["target_number"] == 7


def test_a_mark_that_makes_another_word_is_no_accent(table):
    assert asked_for(table, table.pc(skills={"かぎ": 2}), "かき") == [("かき", 0)]


def test_the_exact_name_wins_when_the_sheet_has_both(table):
    bo = table.pc(skills={"Pêche": 1, "Péché": 3})
    assert asked_for(table, bo, "péché") == [("Péché", 3)]
    assert asked_for(table, bo, "pêche") == [("Pêche", 1)]


def test_a_name_that_could_be_either_of_two_is_refused_with_the_cause(table):
    bo = table.pc(skills={"Pêche": 1, "Péché": 3}, gear=[item("tool", 4, "Pâte"), item("tool", 4, "Pâté")])
    for refusal, names in [
        (table.refusal("check", actor=bo, essence="EB", skill="peche"), "Pêche, Péché"),
        (table.refusal("request_roll", characters=[bo], skill="peche"), "Pêche, Péché"),
        (table.refusal("degrade", character=bo, item="pate"), "Pâte, Pâté"),
    ]:
        assert f"differ only by accents or apostrophes: {names}." in refusal.detail


def test_gear_and_the_games_own_words_match_in_the_same_way(table):
    bo = table.pc(gear=[item("weapon", 6, "Épée d\u2019acier", id="w1", range="Mêlée")])
    assert table.edge("attack", bo, target=table.npc(), weapons=["epee d'acier"]) == 1
    table.do("degrade", character=bo, item="EPEE D'ACIER")
    assert table.nds(bo) == [4]


def test_two_items_of_one_name_are_told_apart_by_id(table):
    bo = table.pc(gear=[item("tool", 4, "Clé", id="a"), item("tool", 4, "Clé", id="b")])
    assert table.refusal("degrade", character=bo, item="cle").extras == {"known": ["a", "b"]}


def test_an_edit_changes_the_skill_that_was_meant_unless_it_names_both(table):
    bo = table.pc(skills={"Discrétion": 1, "Pêche": 1})
    table.do("edit_character", on=bo, skills={"Discretion": 2, "Péché": 3, "Pêche": 1})
    assert table.sheet(bo)["skills"] == {"Discrétion": 2, "Pêche": 1, "Péché": 3}


def test_a_player_may_spell_a_requested_skill_in_their_own_way(table):
    bo = table.pc(skills={"Discrétion": 2})
    (asked,) = table.do("request_roll", characters=[bo], skill="Discretion")["decisions"]
    assert roll_of(table.check(bo, [1], skill="Discrétion", request=asked["request"]))["target_number"] == 7


def test_a_counters_label_matches_whatever_its_accents(table):
    bo = table.pc(counters=[{"key": "cr", "label": "Crédits", "current": 5}])
    table.do("adjust", {"character": bo, "resource": "Credits", "by": 1})
    assert table.sheet(bo)["counters"][0]["current"] == 6


@pytest.mark.parametrize(("held", "left"), [(["Blessé"], ["blesse"]), (["Blessé", "Blesse"], ["Blessé", "blesse"])])
def test_an_effect_replaces_its_like_whatever_the_accents_unless_its_target_has_both(table, held, left):
    terms = {"target": table.pc(), "duration": "until_ended"}
    for name in held:
        table.do("start_effect", name=name, **terms)
    table.do("start_effect", name="blesse", stacks=False, **terms)
    assert [effect["name"] for effect in table.sheet(terms["target"])["effects"]] == left
