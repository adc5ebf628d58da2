import json

import pytest

from app.sdk.testing import check_events, check_translations
from tests.games.sol_fracta.party import Party, d10, item, roll_of


@pytest.fixture
def table():
    party = Party(ea_per_cycle=3)
    party.do("end_cycle")
    party.bo, party.cy, party.raider = party.pc(), party.pc("Cy"), party.npc()
    return party


def deja_vu(table, **more):
    return table.astral("deja_vu", table.bo, **more)


def refusal(table, **more):
    return table.refusal("spend_astral_essence", by=table.ana, use="deja_vu", character=table.bo, **more)


def preview(table, by=None, **more):
    return table.preview("spend_astral_essence", by=by or table.ana, use="deja_vu", character=table.bo, **more)


def hit(table, actor, damage, **more):
    return table.attack(actor, table.raider, [1], [damage], **more)


def test_it_takes_back_direct_damage_and_never_free_dice(table):
    dealt = table.hurt(table.bo, 4)
    free = roll_of(table.do("roll_dice", by=table.ana, actor=table.bo, notation="d6"))
    receipt = deja_vu(table)
    assert (table.ev(table.bo), table.read("roll", free["id"])["status"]) == (10, "resolved")
    assert receipt["summary"] == "Bo spends 1 EA on Déjà vu. Undone: Bo is hit for 4. Bo loses 4 EV (now 6/10)."
    assert {"type": "taken_back", "entry": dealt["seq"]} in receipt["events"]
    assert refusal(table).code == "no_roll"


def test_it_takes_back_the_wound_of_direct_damage_though_the_player_kept_it(table):
    table.answer(table.hurt(table.bo), by=table.ana)
    deja_vu(table)
    assert (table.vitals(table.bo), table.listed("decision")) == ((10, 10), [])


def test_a_second_one_takes_back_the_thing_before(table):
    table.hurt(table.bo, 4)
    table.check(table.bo, [1, 2], spend_ev=1)
    assert [deja_vu(table)["characters"][0]["resources"][0]["current"] for _ in range(2)] == [6, 10]
    assert table.ea() == 1


def test_it_never_takes_anything_from_an_earlier_cycle(table):
    table.hurt(table.bo, 4)
    table.check(table.bo, [1])
    ended = table.do("end_cycle")
    assert refusal(table).code == "no_roll"
    table.do("undo", seq=ended["seq"])
    assert roll_of(deja_vu(table))["status"] == "undone"


def test_a_cascade_never_reaches_a_roll_that_began_in_an_earlier_cycle(table):
    waiting = table.attack(table.cy, table.raider, [6], pause="always")
    table.do("end_cycle")
    hit(table, table.bo, 4)
    table.answer(waiting, "spend_ev_1")
    assert "began too long ago" in refusal(table, cascade=True).detail


def test_the_refusal_lists_what_stands_in_the_way_and_a_cascade_takes_it_too(table):
    first, second = hit(table, table.bo, 4), hit(table, table.cy, 5)
    table.hurt(table.pc("Di"), 1)
    refused = refusal(table)
    assert (refused.code, refused.entries) == ("changed_since", [second["seq"]])
    assert "Cy hits Raider for 5" in refused.detail

    foreseen = preview(table, cascade=True)
    assert [entry["seq"] for entry in foreseen["takes_back"]] == [first["seq"], second["seq"]]
    assert (foreseen["costs"], table.ev(table.raider)) == ([{"resource": "ea", "amount": 1}], 41)

    receipt = deja_vu(table, cascade=True)
    assert all(entry["summary"] in receipt["summary"] for entry in foreseen["takes_back"])
    assert [roll["status"] for roll in receipt["rolls"]] == ["undone", "undone"]
    assert (table.ev(table.raider), table.ea()) == (50, 2)
    table.do("undo", seq=receipt["seq"])
    assert (table.ev(table.raider), table.ea()) == (41, 3)
    check_events(table)
    check_translations(table)


def test_an_allys_hit_that_was_itself_taken_back_is_not_in_the_way(table):
    hit(table, table.bo, 4)
    hit(table, table.cy, 5)
    table.astral("deja_vu", table.cy)
    assert "Cy" not in deja_vu(table)["summary"]
    assert (table.ev(table.raider), table.ea()) == (50, 1)


@pytest.mark.parametrize("how", ["edit", "override", "remove"])
def test_a_cascade_never_reaches_past_the_gms_edit_of_a_sheet(table, how):
    hit(table, table.bo, 4)
    match how:
        case "edit":
            table.do("edit_character", on=table.raider, max_ev=77)
        case "override":
            table.do("override", character=table.raider, ev=7, reason="A slip")
        case "remove":
            table.do("remove_character", on=table.raider)
    for refused in (refusal(table), refusal(table, cascade=True)):
        assert (refused.code, dict(refused.extras)) == ("changed_since", {})
        assert "only the GM can undo" in refused.detail


def test_the_gms_note_is_not_in_the_way_and_stays(table):
    hit(table, table.bo, 4)
    table.do("edit_character", on=table.raider, notes="A coward")
    deja_vu(table)
    assert (table.ev(table.raider), table.sheet(table.raider)["notes"]) == (50, "A coward")


def test_the_refusal_the_preview_and_the_entry_neither_show_nor_count_secrets(table):
    stranger = table.pc("Secret agent", owner=table.member("Ben"))
    own, ally = hit(table, table.bo, 4), hit(table, table.cy, 5)

    def told():
        refused = refusal(table)
        return refused.detail, refused.faults, refused.extras, preview(table, cascade=True)

    without_secrets = told()
    unseen = [hit(table, stranger, 1, visibility=visibility)["seq"] for visibility in ("gm", "private")]
    assert told() == without_secrets
    assert "/50" not in json.dumps(without_secrets)
    for_gm = preview(table, table.gm, cascade=True)["takes_back"]
    assert [entry["seq"] for entry in for_gm] == [own["seq"], ally["seq"], *unseen]

    receipt = deja_vu(table, cascade=True)
    assert [event["entry"] for event in receipt["events"] if "entry" in event] == [own["seq"], ally["seq"]]
    assert "Secret" not in receipt["summary"]
    assert table.ev(table.raider) == 50
    assert table.audit(table.ana).sound
    table.do("disclose", everything=True)
    assert [table.audit(member).complete for member in (table.gm, table.ana)] == [True, True]


def test_the_refusal_does_not_tell_whether_unseen_armor_stopped_a_hit(table):
    table.raider = table.npc(gear=[item("armor", 10)])
    hit(table, table.bo, 2)
    later = hit(table, table.cy, 3)
    assert (table.ev(table.raider), refusal(table).entries) == (50, [later["seq"]])


def test_a_private_roll_is_named_to_its_roller_alone(table):
    ben = table.member("Ben")
    table.check(table.bo, [1], by=table.ana, visibility="private", label="Eavesdrop")
    assert "Eavesdrop" in deja_vu(table)["summary"]
    assert b"Eavesdrop" not in table.export(ben)


def test_in_an_exchange_a_cascade_takes_only_the_rolls_that_shared_a_character(table):
    di, other = table.pc("Di"), table.npc("Drone")
    wreck = table.encounter(table.bo, table.cy, di, table.raider, other)
    for actor, target in ((table.bo, table.raider), (table.cy, table.raider), (di, other)):
        table.declare(wreck, actor, target=target)
    table.do("resolve", on=wreck, script=d10(1, 6) * 3)
    table.declare(wreck, di, target=other)
    detail = refusal(table).detail
    assert ("Cy hits" in detail, "Bo hits" in detail, "Di hits" in detail) == (True, False, False)
    assert "Di" not in deja_vu(table, cascade=True)["summary"]
    assert (table.ev(table.raider), table.ev(other)) == (50, 44)
    assert list(table.read("encounter", wreck)["state"]["declared"]) == [di]


def test_a_long_cascade_quotes_its_first_entries_and_counts_the_rest(table):
    hit(table, table.bo, 1)
    for _ in range(22):
        table.hurt(table.raider, 1)
    summary = deja_vu(table, cascade=True)["summary"]
    assert (summary.count("Undone:"), summary.endswith("3 more entries are undone.")) == (20, True)


def test_no_other_use_takes_a_cascade(table):
    assert table.refusal("spend_astral_essence", use="planning", cascade=True).field == "cascade"


def test_a_cascade_over_an_amendment_does_not_bring_back_the_roll_that_it_replaced(table):
    other = table.npc("Drone")
    wrong = roll_of(table.attack(table.cy, other, [1], [5]))
    hit(table, table.bo, 4)
    table.do("amend", on=wrong["id"], target=table.raider)
    deja_vu(table, cascade=True)
    assert (table.ev(table.raider), table.ev(other), table.read("roll", wrong["id"])["status"]) == (50, 50, "undone")


@pytest.mark.parametrize("visibility", ["gm", "private"])
@pytest.mark.parametrize(
    "later", ["+open +secret", "+secret +open -secret", "+open -open +secret", "+secret +open -open -secret"]
)
def test_a_secret_effect_is_not_in_the_way_of_a_cascade_over_an_open_one(table, later, visibility):
    table.hurt(table.bo, 4)
    for step in later.split():
        if step[0] == "+":
            secrecy = {"visibility": visibility} if step == "+secret" else {}
            table.do("start_effect", name=step[1:], target=table.bo, duration="until_ended", **secrecy)
        else:
            (id,) = (effect["id"] for effect in table.sheet(table.bo)["effects"] if effect["name"] == step[1:])
            table.do("remove_effect", on=id)
    deja_vu(table, cascade=True)
    left = [effect["name"] for effect in table.sheet(table.bo)["effects"]]
    assert (table.ev(table.bo), left) == (10, [] if "-secret" in later else ["secret"])
    assert ("state" in table.read("character", table.bo)) == bool(left)
    assert table.audit().complete
    assert table.audit(table.ana).sound


def test_a_cascade_never_takes_back_a_change_of_house_rules(table):
    table.do("edit_house_rules", approve_characters=True)
    newcomer = table.pc("Di", by=table.ana)
    table.do("give", to=table.bo, item="Rope")
    table.hurt(table.bo, 4)
    table.do("give", {"from": table.bo}, to=newcomer, item="Rope")
    table.do("edit_house_rules", approve_characters=False, strict_turns=True)
    assert refusal(table, cascade=True).code == "changed_since"


@pytest.mark.parametrize("visibility", ["public", "private"])
def test_an_open_roll_that_the_gms_undo_brings_back_is_priced_for_the_ev_that_is_left(table, visibility):
    roll = roll_of(table.check(table.bo, [9], by=table.ana, pause="if_useful", visibility=visibility))
    taken_back = deja_vu(table)
    table.hurt(table.bo, 8)
    undone = table.do("undo", seq=taken_back["seq"])
    (decision,) = table.waiting("spend_ev")
    assert "spend_ev_4" not in [option["id"] for option in decision["options"]]
    for read in (roll_of(undone), table.read("roll", roll["id"]), roll_of(table.log()[-1])):
        assert (read["status"], len(read["decisions"][0]["options"])) == ("open", len(decision["options"]))
        assert read["decisions"][0]["options"][-1]["id"] == decision["options"][-1]["id"]
    table.answer(decision, by=table.ana)
    assert table.audit().complete
    assert table.audit(table.ana).sound


def test_a_request_that_it_brings_back_waits_for_whoever_plays_the_character_now(table):
    (asked,) = table.do("request_roll", characters=[table.bo], command="check")["decisions"]
    table.check(table.bo, [1], by=table.ana, request=asked["request"])
    table.do("revoke_member", on=table.ana)
    heir = table.member("Dee", characters=[table.bo])
    table.do("spend_astral_essence", by=heir, use="deja_vu", character=table.bo)
    assert [decision["waits_for"] for decision in table.listed("decision")] == [heir]
    assert table.audit().complete
    assert table.audit(heir).sound


def test_it_takes_back_only_what_its_preview_showed(table):
    table.hurt(table.bo, 1)
    shown = [entry["seq"] for entry in preview(table, cascade=True)["takes_back"]]
    later = table.do("restore", character=table.bo, amount=1)["seq"]
    refused = refusal(table, cascade=True, undoes=shown)
    assert (refused.code, refused.extras["entries"]) == ("changed_since", [later])
    deja_vu(table, cascade=True, undoes=[*shown, later])
    assert b'"undoes"' not in table.export().splitlines()[-2]
    assert table.audit(table.ana).sound


def test_an_entry_that_the_player_cannot_see_does_not_count_as_a_change(table):
    table.hurt(table.bo, 5)
    shown = [entry["seq"] for entry in preview(table, cascade=True)["takes_back"]]
    table.heal(table.pc("Di", owner=None), table.bo, [1], visibility="gm", has_resource=True)
    assert len(preview(table, by=table.gm, cascade=True)["takes_back"]) > len(shown)
    deja_vu(table, cascade=True, undoes=shown)
    assert table.ev(table.bo) == 10
