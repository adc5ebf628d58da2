import pytest

from tests.games.sol_fracta.party import TOTAL, blade, d10, gun, item, roll_of


def cast(table, encounter, by=None):
    return {p["character"]: p["statuses"] for p in table.read("encounter", encounter, by)["participants"]}


def test_characters_join_and_leave_and_there_is_no_initiative(table, refused):
    bo, raider = table.pc(), table.npc()
    wreck = table.encounter(bo)
    table.do("join_encounter", on=wreck, character=raider)
    with refused(409, "already_in_encounter"):
        table.encounter(raider)
    table.do("leave_encounter", on=wreck, character=bo)
    shown = table.read("encounter", wreck)
    assert (shown["status"], shown["participants"]) == ("active", [{"character": raider, "statuses": []}])
    assert "current" not in shown


def test_an_ended_encounter_frees_its_cast_and_takes_no_more(table, refused):
    bo = table.pc()
    wreck = table.encounter(bo)
    table.do("end_encounter", on=wreck)
    with refused(409, "encounter_ended"):
        table.declare(wreck, bo)
    assert list(cast(table, table.encounter(bo))) == [bo]


def test_a_group_from_one_sheet_joins_in_one_call_and_each_is_hurt_alone(table):
    wreck = table.encounter()
    sheet = {"name": "Raider", "kind": "npc", "max_ev": 6, "gear": [item("armor", 2)]}
    group = table.do("create_group", count=4, encounter=wreck, **sheet)["characters"]
    assert [raider["name"] for raider in group] == ["Raider 1", "Raider 2", "Raider 3", "Raider 4"]
    table.do("damage", character=group[0]["id"], amount=3)
    assert [(table.ev(id), table.nds(id)) for id in cast(table, wreck)] == [(5, [0])] + [(6, [2])] * 3


def test_an_attack_takes_its_own_range_then_the_pairs_then_the_sides(table):
    bo, near, far = table.pc(), table.npc(), table.npc()
    wreck = table.encounter(bo, near, far, range="medium")
    table.do("set_range", on=wreck, range="short", between=[near, bo])
    assert [table.edge("attack", bo, target=target) for target in (near, far)] == [-1, -2]
    assert table.edge("attack", bo, target=near, range="melee") == 0
    table.do("set_range", on=wreck, between=[bo, near])
    table.do("set_range", on=wreck, range="long")
    assert table.edge("attack", bo, target=near) == -3


def test_an_encounter_lists_the_pairs_that_the_reader_sees_in_their_language(table):
    bo, raider, stalker = table.pc(), table.npc(), table.npc(visibility="hidden")
    wreck = table.encounter(bo, raider, stalker)
    table.do("set_range", on=wreck, range="melee", between=[stalker, bo])
    assert "pairs" not in table.read("encounter", wreck, table.ana)
    table.do("set_range", on=wreck, range="short", between=[raider, bo])
    seen = {"characters": sorted([bo, raider]), "detail": "Range: short"}
    assert table.read("encounter", wreck, table.ana)["pairs"] == [seen]
    assert table.read("encounter", wreck)["pairs"] == [
        {"characters": sorted([bo, stalker]), "detail": "Range: melee"},
        seen,
    ]
    table.language = "fr"
    assert table.read("encounter", wreck, table.ana)["pairs"] == [seen | {"detail": "Portée courte"}]
    assert table.audit().sound
    assert table.audit(table.ana).sound
    table.do("set_range", on=wreck, between=[raider, bo])
    assert "pairs" not in table.read("encounter", wreck, table.ana)


def test_the_range_between_sides_does_not_part_two_pcs(table):
    bo, cy = table.pc(), table.pc("Cy")
    table.encounter(bo, cy, range="far")
    assert table.edge("attack", bo, target=cy) == 0


@pytest.fixture
def fight(table):
    bo, cy, raider = table.pc(), table.pc("Cy", ev=2), table.npc(ev=5)
    return table.encounter(bo, cy, raider), bo, cy, raider


def test_declaring_rolls_and_spends_nothing_until_the_gm_resolves(table, fight):
    wreck, bo, cy, _ = fight
    table.declare(wreck, bo, command="heal", target=cy, spend_ev=1, script=[], by=table.ana)
    table.declare(wreck, cy, by=table.ana)
    assert (table.ev(bo), cast(table, wreck)[bo]) == (10, ["declared"])
    rolls = table.do("resolve", on=wreck, script=d10(1, 1))["rolls"]
    assert [(roll["kind"], roll["outcome"]) for roll in rolls] == [("heal", TOTAL), ("check", TOTAL)]
    assert (table.ev(bo), table.ev(cy), cast(table, wreck)[bo]) == (9, 4, [])
    assert table.read("encounter", wreck)["round"] == 2


def test_an_npc_dropped_in_the_exchange_still_strikes_back(table, fight):
    wreck, bo, cy, raider = fight
    table.declare(wreck, bo, target=raider)
    table.declare(wreck, cy, target=raider)
    table.do("resolve", on=wreck, script=d10(1, 9, 8, 1))
    assert (table.ev(raider), table.ev(cy)) == (0, 1)


def test_a_pc_dropped_in_the_exchange_still_acts(table, fight):
    wreck, bo, cy, raider = fight
    table.declare(wreck, bo, target=cy)
    table.declare(wreck, cy, target=raider)
    table.do("resolve", on=wreck, script=d10(1, 9, 1, 3))
    assert (table.vitals(cy), table.ev(raider)) == ((0, 9), 2)


def test_a_pc_dropped_since_declaring_acts_fatigued_and_with_no_ev_to_spend(table, fight):
    wreck, _, cy, _ = fight
    table.do("impose_fatigue", character=cy)
    table.declare(wreck, cy, spend_ev=1)
    table.hurt(cy)
    assert roll_of(table.do("resolve", on=wreck, script=d10(2, 4)))["total"] == 4


def test_each_player_still_chooses_their_own_spend_and_throws_their_own_dice(table, fight):
    wreck, bo, cy, _ = fight
    table.declare(wreck, bo, pause="if_useful", by=table.ana)
    table.declare(wreck, cy, physical_dice=True, by=table.ana)
    spend, throw = table.do("resolve", on=wreck, script=d10(6))["decisions"]
    assert roll_of(table.answer(throw, dice={"action": [1]}, by=table.ana))["outcome"] == TOTAL
    table.answer(spend, "spend_ev_1", by=table.ana)
    assert table.ev(bo) == 9


def test_acting_without_declaring_stays_possible(table, fight):
    _, bo, _, raider = fight
    table.attack(bo, raider, [1], [3], by=table.ana)
    assert table.ev(raider) == 2


def test_declaring_again_replaces(table, fight):
    wreck, bo, _, raider = fight
    table.declare(wreck, bo, target=raider)
    table.declare(wreck, bo)
    assert roll_of(table.do("resolve", on=wreck))["kind"] == "check"


@pytest.mark.parametrize("how", ["withdraw", "leave_encounter"])
def test_a_declaration_goes_when_withdrawn_or_when_its_target_leaves(table, refused, fight, how):
    wreck, bo, _, raider = fight
    table.declare(wreck, bo, target=raider)
    table.do(how, on=wreck, **({"actor": bo} if how == "withdraw" else {"character": raider}))
    with refused(409, "nothing_declared"):
        table.do("resolve", on=wreck)


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ({"spend_ev": 10}, 409, "cannot_afford"),
        ({"command": "attack"}, 422, "invalid_request"),
        ({"dice": {"action": [1]}}, 422, "invalid_request"),
        ({"visibility": "private"}, 422, "invalid_request"),
        ({"advantage": 1}, 403, "gm_judgment"),
    ],
)
def test_a_declaration_must_be_a_legal_public_action(table, refused, fight, body, status, code):
    wreck, bo, _, _ = fight
    with refused(status, code):
        table.declare(wreck, bo, by=table.ana, **body)


def test_only_the_able_declare_and_only_within_the_encounter(table, refused, fight):
    wreck, bo, cy, _ = fight
    outsider = table.npc()
    table.hurt(cy)
    with refused(409, "out_of_action"):
        table.declare(wreck, cy)
    with refused(409, "not_in_encounter"):
        table.declare(wreck, bo, target=outsider)


def test_a_declared_weapon_since_destroyed_stops_the_exchange_before_any_die(table, refused):
    cy, bo, raider = table.pc("Cy"), table.pc(gear=[blade(2), gun("short")]), table.npc()
    wreck = table.encounter(bo, cy, raider)
    table.declare(wreck, cy)
    table.declare(wreck, bo, target=raider, weapons=["blade"])
    table.do("degrade", character=bo, item="blade")
    with refused(409, "stale_declaration"):
        table.do("resolve", on=wreck)


def test_a_declaration_carries_a_roll_requests_judgments(table, fight):
    wreck, bo, _, raider = fight
    (asked,) = table.do("request_roll", characters=[bo], command="attack", difficulty=2, surprise=True)["decisions"]
    table.declare(wreck, bo, target=raider, request=asked["request"], by=table.ana)
    assert roll_of(table.do("resolve", on=wreck, script=d10(1)))["target_number"] == 7
    assert table.ev(raider) == 0


def test_each_prompt_for_an_exchanges_faces_names_who_throws(table):
    bo, cy = table.pc(), table.pc("Cy")
    encounter = table.encounter(bo, cy)
    for actor in (bo, cy):
        table.declare(encounter, actor, advantage=1, physical_dice=True)
    prompts = [decision["prompt"] for decision in table.do("resolve", on=encounter)["decisions"]]
    assert prompts == ["Bo must throw 2d10 for action.", "Cy must throw 2d10 for action."]


def test_a_roll_whose_ev_the_same_exchange_takes_resolves_with_it(table):
    bo, cy = table.pc(ev=2), table.pc("Cy")
    encounter = table.encounter(bo, cy)
    table.declare(encounter, bo, pause="if_useful")
    table.declare(encounter, cy, target=bo)
    receipt = table.do("resolve", on=encounter, script=d10(6, 1, 9))
    assert [roll["status"] for roll in receipt["rolls"]] == ["resolved", "resolved"]
    assert (table.ev(bo), table.waiting("spend_ev"), receipt["summary"].count("rolls 6")) == (0, [], 1)
