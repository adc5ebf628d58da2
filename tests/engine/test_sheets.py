"""Sheets that come back as they were read, or as a form sends them."""

import random

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from app.engine.model.refusals import MAX_FAULTS, Refusal
from app.sdk.testing import Table
from tests.support.cast import BO, KIRA, OGRE, RAIDER
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, any_move
from tests.third_game import RULESET as TUG

SURGE, SOL = GAMES["surge-d20"], GAMES["sol-fracta"]
# What belongs to a character's place in its campaign, and not to its sheet.
PLACE = ("id", "version", "encounter", "effects", "unapproved")


def portable(sheet):
    kept = {field: value for field, value in sheet.items() if field not in PLACE}
    resources = [bar | {"character": ""} for bar in sheet["resources"]]
    return kept | {"resources": resources, "statuses": [s for s in sheet["statuses"] if s != "unapproved"]}


def assert_it_round_trips(table, id):
    sheet = table.sheet(id)
    for by in (table.gm, sheet.get("owner", table.gm)):
        before = table.seq, table.state()
        assert table.do("edit_character", table.sheet(id, by), by=by, on=id)["unchanged"]
        assert (table.seq, table.state()) == before
    elsewhere, unowned = Table(table.rules), {field: value for field, value in sheet.items() if field != "owner"}
    copies = [elsewhere.do("create_character", unowned), elsewhere.do("import_characters", characters=[unowned])]
    for copy in (character["id"] for receipt in copies for character in receipt["characters"]):
        assert portable(elsewhere.sheet(copy)) == portable(unowned)


@pytest.mark.soak(but={"seed": 0})
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("game", GAMES)
def test_any_sheet_that_play_leaves_round_trips(game, seed):
    rng, table, tried = random.Random(seed), Table(GAMES[game]), 0
    for _ in range(200):
        try:
            changed = play(table, any_move(game, rng, sight_of(table), table.seq))["characters"]
        except Refusal:
            continue
        for character in changed[:1]:
            assert_it_round_trips(table, character["id"])
            tried += 1
    assert tried > 30


NAMES = st.text(st.characters(categories=["L", "N"]) | st.sampled_from(" -'/~."), min_size=1, max_size=12)
NAMES = NAMES.filter(str.strip) | st.sampled_from(["12", "true", "Concentration", "Agilité", "armour", "metadata"])
SMALL = st.integers(0, 30)
COMMON = {
    "external_id": NAMES,
    "notes": NAMES,
    "metadata": st.dictionaries(st.text(min_size=1, max_size=5), st.text(max_size=5), max_size=3),
    "counters": st.lists(st.fixed_dictionaries({"key": NAMES, "current": SMALL}), max_size=2),
    "inventory": st.lists(st.fixed_dictionaries({"name": NAMES}, optional={"detail": NAMES}), max_size=2),
}
WEAPONS = st.fixed_dictionaries(
    {"name": NAMES, "kind": st.just("ranged"), "damage": SMALL}, optional={"capacity": st.integers(1, 6)}
)
GEAR = st.fixed_dictionaries(
    {"name": NAMES, "kind": st.just("armor"), "nd": st.sampled_from([0, 2, 10])}, optional={"worn": st.booleans()}
)
SCORES = st.dictionaries(NAMES, SMALL, max_size=3)
OWN = {
    SURGE: {"attributes": SCORES, "weapons": st.lists(WEAPONS, max_size=2), "vitality": st.integers(0, 1)},
    SOL: {"skills": SCORES, "gear": st.lists(GEAR, max_size=2), "ev": st.integers(0, 3), "wounds": SMALL},
}
WHO = [{"kind": "pc"}, {"kind": "pc", "journal": "Day one"}, {"kind": "npc"}, {"kind": "npc", "visibility": "hidden"}]


@pytest.mark.parametrize("rules", [SURGE, SOL, TUG], ids=lambda rules: rules.id)
@settings(max_examples=60)
@given(data=st.data())
def test_any_sheet_that_can_be_written_round_trips(rules, data):
    known = {field: values for field, values in COMMON.items() if field in rules.character.model_fields}
    drawn = data.draw(st.fixed_dictionaries({"name": NAMES}, optional=known | OWN.get(rules, {})))
    table = Table(rules)
    try:
        id = table.character(**rules.sheet.example | data.draw(st.sampled_from(WHO)) | drawn)
    except Refusal:
        reject()
    assert_it_round_trips(table, id)


def test_only_the_field_that_changes_needs_a_right():
    table = Table(SOL)
    ana = table.member()
    bo = table.character(**BO, owner=ana, notes="Cursed")
    sheet = table.sheet(bo, ana)
    assert table.do("edit_character", sheet | {"name": "Bold Bo"}, by=ana, on=bo)["summary"].endswith(": name.")
    for field, value, code in (("max_ev", 11, "gm_judgment"), ("flashback_advantages", 2, "gm_only")):
        refusal = table.refusal("edit_character", sheet | {field: value}, by=ana, on=bo)
        assert (refusal.code, refusal.field) == (code, field)
    assert table.sheet(bo)["notes"] == "Cursed"


def test_a_maximum_lowered_in_a_whole_sheet_takes_its_bar_down():
    table = Table(SURGE)
    kira = table.character(**KIRA)
    table.do("edit_character", table.sheet(kira) | {"max_vitality": 5}, on=kira)
    assert table.sheet(kira)["vitality"] == 5


def test_a_new_sheet_cannot_be_stable_in_advance():
    table = Table(SURGE)
    assert not table.sheet(table.character(**KIRA, stable=True, by=table.member()))["stable"]


@pytest.mark.parametrize("notes", [{}, {"notes": "Cursed"}])
def test_an_edit_tells_a_player_nothing_of_the_notes(notes):
    table = Table(SOL)
    ana = table.member()
    bo = table.character(**BO, owner=ana, **notes)
    for guess in ({"notes": "Cursed"}, {"clear": ["notes"]}, {"clear": ["Notés."]}):
        assert table.refusal("edit_character", guess, by=ana, on=bo).code == "gm_only"
    assert table.do("edit_character", notes="", by=ana, on=bo)["unchanged"]
    assert table.sheet(bo).get("notes") == notes.get("notes")


def test_a_refusal_lists_every_field_at_fault_up_to_a_bound():
    table = Table(SURGE)
    sheet = {"name": "Rat", "hp": 3, "ac": 12, "defense": "high", "weapons": [{"name": "Bite", "dmg": 1, "to_hit": 2}]}
    faults = table.refusal("create_character", sheet).faults
    weapon = {f"weapons.0.{field}" for field in ("dmg", "to_hit", "kind", "damage")}
    assert {fault.field for fault in faults} == {"hp", "ac", "kind", "defense", "max_vitality", *weapon}
    assert len(table.refusal("create_character", {f"x{n}": 1 for n in range(5_000)}).faults) == MAX_FAULTS


def test_an_imports_refusal_lists_the_faults_of_several_sheets_up_to_a_bound():
    table, bad = Table(SURGE), OGRE | {"defense": "high"}
    faults = table.refusal("import_characters", characters=[OGRE, bad] * 100).faults
    assert [fault.field for fault in faults] == [f"characters.{n}.defense" for n in range(1, 2 * MAX_FAULTS, 2)]
    assert table.refusal("import_characters", characters=[OGRE] * 201).field == "characters"


@pytest.mark.parametrize(
    ("typed", "number"), [("12", 12), (" +12 ", 12), ("12.0", 12), ("12,00", 12), ("\u22123", -3), ("1\u202f000", 1000)]
)
def test_a_number_may_come_as_text(typed, number):
    table = Table(SURGE)
    assert table.sheet(table.character(**OGRE | {"defense": typed}))["defense"] == number


@pytest.mark.parametrize("typed", ["1,000", "1.000", "12.5", "1e2", "1_0", "12 3", "", "12 AC", True])
def test_a_number_with_no_single_meaning_is_refused(typed):
    assert Table(SURGE).refusal("create_character", OGRE | {"defense": typed}).field == "defense"


def test_a_forms_sheet_equals_a_programs():
    table = Table(SURGE)
    bow = {"id": "", "name": "Bow", "kind": "à distance", "damage": "4", "precise": "FALSE", "capacity": " "}
    typed = {"attributes": {"Agilité": "2", "force": ""}, "pc_rules": "oui", "external_id": 17, "weapons": [bow]}
    typed |= {"notes": "", "speed": "", "soak": "jamais", "visibility": "", "powers": {}}
    bow = {"name": "Bow", "kind": "ranged", "damage": 4, "precise": False}
    plain = {"attributes": {"agility": 2}, "pc_rules": True, "external_id": "17", "weapons": [bow], "soak": "never"}
    form, program = (portable(table.sheet(table.character(**OGRE | sheet))) for sheet in (typed, plain))
    assert form == program


def test_a_blank_in_an_edit_unsets_what_can_be_absent_and_leaves_the_rest():
    table = Table(SURGE)
    ogre = table.character(**OGRE, visibility="hidden", notes="Asleep", speed=4, vitality=3)
    table.do("edit_character", dict.fromkeys(("notes", "speed", "vitality", "visibility", "name"), ""), on=ogre)
    sheet = table.sheet(ogre)
    assert sheet.keys().isdisjoint(("notes", "speed"))
    assert (sheet["vitality"], sheet["visibility"], sheet["name"]) == (3, "hidden", "Ogre")


def test_a_name_that_is_shown_in_french_is_taken_back():
    table = Table(SOL)
    gear = [{"name": "Arc", "kind": "Arme", "nd": 6, "range": "extrême"}]
    bo = table.character(**BO | {"essences": {"Biologique": "4"}, "gear": gear})
    sheet = table.sheet(bo)
    assert (sheet["essences"]["biological"], sheet["gear"][0]["kind"], sheet["gear"][0]["range"]) == (
        4,
        "weapon",
        "far",
    )
    assert table.preview("check", actor=bo, essence="biologique")["target_number"] == 4
    assert table.refusal("create_character", BO | {"essences": {"biologique": 1, "EB": 2}}).field.startswith("essences")


def test_a_sheets_own_attribute_comes_before_a_french_name():
    table = Table(SURGE)
    own = table.character(**KIRA | {"attributes": {"focus": 1, "Concentration": 4}})
    french = table.character(**KIRA | {"attributes": {"Concentration": 2, "Carrure": 1}})
    table.do("edit_character", attributes={"concentration": 5}, on=own)
    rolled = [table.preview("check", actor=id, attribute="Concentration")["modifiers"][0] for id in (own, french)]
    assert rolled == [{"label": "Concentration", "value": 5}, {"label": "Focus", "value": 2}]


def test_a_second_group_goes_on_from_the_last_number_that_its_readers_know():
    table = Table(SOL)
    ana = table.member()

    def names(**more):
        return [
            rat["name"] for rat in table.do("create_group", RAIDER | {"name": "Rat", "count": 2} | more)["characters"]
        ]

    assert names() + names(name="rat") == ["Rat 1", "Rat 2", "rat 3", "rat 4"]
    assert names(visibility="hidden") + names(visibility="hidden") == ["Rat 5", "Rat 6", "Rat 7", "Rat 8"]
    assert names(visibility="public") == ["Rat 5", "Rat 6"]
    assert names(start=20) == ["Rat 20", "Rat 21"]
    table.do("disclose", everything=True)
    assert table.audit(ana).complete


def test_a_french_name_that_is_english_too_overwrites_no_attribute():
    table = Table(SURGE)
    kira = table.character(**KIRA | {"attributes": {"focus": 3, "Protection": 1}})
    receipt = table.do("edit_character", attributes={"Concentration": 9}, on=kira)
    scores = table.sheet(kira)["attributes"]
    assert [scores[name] for name in ("focus", "Concentration", "warding", "Protection")] == [3, 9, 0, 1]
    assert "focus" in receipt["warnings"][0]


def test_an_item_whose_id_differs_by_an_accent_is_another():
    table = Table(SOL)
    bo = table.character(**BO | {"inventory": [{"name": "Pêche", "quantity": 4}]})
    assert table.refusal("delete_inventory_item", on=f"{bo}/péché").status == 404
    table.do("put_inventory_item", name="Péché", on=f"{bo}/péché")
    assert [(item["name"], item["quantity"]) for item in table.sheet(bo)["inventory"]] == [("Pêche", 4), ("Péché", 1)]


def test_what_an_item_holds_falls_with_its_cap_and_is_not_refilled_by_a_blank():
    table = Table(SURGE)
    bow = {"name": "Bow", "kind": "ranged", "damage": 3, "capacity": 6, "loaded": 4}
    kira = table.character(**KIRA | {"weapons": [bow], "counters": [{"key": "xp", "current": 9, "max": 9}]})
    for change, loaded in (({"loaded": ""}, 4), ({"capacity": 2}, 2), ({"capacity": ""}, None)):
        table.do("put_weapon", change, on=f"{kira}/bow")
        assert table.sheet(kira)["weapons"][0].get("loaded") == loaded
    for cap in (5, ""):
        table.do("put_counter", max=cap, on=f"{kira}/xp")
        assert table.sheet(kira)["counters"][0]["current"] == 5
    assert table.refusal("put_counter", current=7, max=6, on=f"{kira}/xp").field == "current"


@pytest.mark.parametrize("unknown", [{}, {"hp": 3}])
def test_a_refusal_lists_every_bad_key_of_an_object(unknown):
    table = Table(SOL)
    bad = {"skills": {"Lore": "high", "Aim": 2, "Wit": -1}, "metadata": {"a": 1, "b": 2}} | unknown
    fields = [fault.field for fault in table.refusal("create_character", BO | bad).faults]
    assert sorted(fields) == [*unknown, "metadata.a", "metadata.b", "skills.Lore", "skills.Wit"]
    many = {"skills": {f"s{n}": "x" for n in range(5_000)}}
    assert len(table.refusal("create_character", BO | many).faults) == MAX_FAULTS


def test_an_empty_list_for_one_that_a_sheet_leaves_out_changes_nothing():
    table = Table(SURGE)
    ana = table.member()
    kira = table.character(**KIRA, by=ana)
    assert table.do("edit_character", counters=[], inventory=[], metadata=[], by=ana, on=kira)["unchanged"]


def test_a_players_new_sheet_may_be_wounded_and_cannot_hold_what_the_gm_grants():
    table = Table(SOL)
    ana = table.member()
    refusal = table.refusal("create_character", BO, flashback_advantages=99, by=ana)
    assert (refusal.code, refusal.field) == ("gm_only", "flashback_advantages")
    assert table.sheet(table.character(**BO, flashback_advantages=0, wounds=1, by=ana))["wounds"] == 1
