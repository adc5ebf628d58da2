import json

import pytest

from app.engine.log.size import MAX_ENTRY_BYTES
from app.engine.play.vocabulary import event_types
from app.sdk.testing import check_audits, check_translations
from tests.support.random_games import GAMES
from tests.support.refusals import refused


def counts(t, by=None):
    return [(p.get("initiative"), p.get("exact_initiative")) for p in t.scene(by)["participants"]]


def test_initiative_is_a_d20_unless_set_and_a_fixed_one_is_not_rolled(t):
    t.prepare(t.mira, {"character": t.tobin, "initiative": 12})
    started = t.in_fight("start_encounter", script=[(20, 7)])
    assert (t.order(), counts(t)) == ([t.tobin, t.mira], [(12, None), (7, None)])
    assert started["events"][-1] == {"type": "turn_started", "actor": t.tobin, "encounter": t.fight, "round": 1}


def test_decimals_break_a_tie_and_the_whole_initiative_is_rounded_down(t):
    t.prepare(t.tobin, t.mira, {"character": t.witch, "initiative": -0.5}, initiative="1d20+@dex*1.01")
    t.in_fight("start_encounter", dice={"dice": [12, 10]})
    assert (t.order(), counts(t)) == ([t.mira, t.tobin, t.witch], [(13, 13.03), (13, 13.01), (-1, -0.5)])
    assert t.scene(t.ana)["detail"] == "Initiative: 1d20+@dex*1.01"
    check_audits(t)


def test_the_formula_is_read_in_its_dialect(t):
    t.prepare(t.mira, initiative="floor((1d20+@dex)/2)", dialect="foundry")
    t.in_fight("start_encounter", dice={"dice": [10]})
    assert counts(t) == [(6, None)]


def test_a_formula_needs_no_dice(t):
    t.prepare(t.tobin, t.mira, initiative="@dex")
    t.in_fight("start_encounter", script=[])
    assert counts(t) == [(3, None), (1, None)]


def test_on_equal_counts_pcs_go_first_and_then_who_joined_first(t):
    t.prepare(*({"character": id, "initiative": 5.0} for id in (t.witch, t.tobin, t.mira)))
    assert t.order() == [t.tobin, t.mira, t.witch]


def test_a_player_rolls_their_own_initiative_once(t):
    t.prepare(t.mira, t.tobin, initiative="1d20+@dex")
    assert t.preview("initiative", by=t.ana, actor=t.mira)["dice_needed"][0]["sides"] == 20
    assert t.do("initiative", by=t.ana, actor=t.mira, dice={"dice": [9]})["rolls"][0]["total"] == 12
    assert refused(t.do, "initiative", by=t.ana, actor=t.mira)[1] == "already_rolled"
    assert refused(t.in_fight, "enter_initiative", by=t.ben, character=t.tobin, initiative=30)[1] == "gm_judgment"
    assert (
        t.in_fight("enter_initiative", character=t.tobin, initiative=12.5)["summary"] == "Tobin's initiative is 12.5."
    )
    assert t.in_fight("start_encounter", script=[])["encounters"][0]["current"] == t.tobin


def test_when_the_gms_faces_run_out_the_rest_wait_for_theirs(t):
    t.prepare(t.witch, t.mira)
    waiting = t.in_fight("start_encounter", dice={"dice": [3]})
    assert t.scene()["status"] == "preparing"
    assert t.answer(waiting, by=t.ana, dice={"dice": [8]})["encounters"][0]["current"] == t.mira


def test_an_entrant_who_lacks_a_stat_is_refused_before_any_die(t):
    formula = "1d20+@force_mentale"
    refusal = t.refusal("create_encounter", name="Ambush", participants=[t.mira, t.tobin], initiative=formula)
    assert (refusal.status, refusal.field, "Tobin" in refusal.detail) == (422, "initiative", True)
    t.prepare(t.mira, {"character": t.tobin, "initiative": 3}, initiative=formula)
    assert refused(t.in_fight, "join_encounter", character=t.witch)[0] == 422
    assert refused(t.do, "create_group", name="Rat", kind="npc", count=2, encounter=t.fight)[0] == 422
    t.in_fight("join_encounter", character=(rat := t.npc("Rat", stats={"force_mentale": 0})))
    t.do("edit_character", on=rat, clear=["stats"])
    assert "Rat" in t.refusal("start_encounter", on=t.fight).detail


@pytest.mark.parametrize("formula", ["1d", "", "1d20+@", "1d1!"])
def test_a_bad_formula_is_refused_even_if_nobody_rolls_it_yet(t, formula):
    assert refused(t.prepare, initiative=formula)[::2] == (422, "initiative")


def test_a_formula_is_not_held_to_any_stat_until_someone_is_to_roll_it(t):
    t.prepare(initiative="(@dex-2)d6+80/(10-@force_mentale)", dialect="foundry")
    t.in_fight("join_encounter", character=t.mira)
    t.in_fight("start_encounter", dice={"dice": [4]})
    assert counts(t) == [(14, None)]


@pytest.mark.soak
@pytest.mark.parametrize(("formula", "rolls"), [("998d1000000", 10), ("+".join(["d1"] * 66), 50), ("48d20", 200)])
def test_the_most_dice_that_a_start_may_throw_fit_in_its_entry_and_more_are_refused(t, formula, rolls):
    sheet = {"name": "Rat", "kind": "npc", "visibility": "public", "count": min(rolls, 50)}
    rats = [rat["id"] for _ in range(-(-rolls // 50)) for rat in t.do("create_group", **sheet)["characters"]]
    assert refused(t.prepare, *rats, initiative=f"{formula}+d4") == (422, "notation_over_limit", "initiative")
    t.prepare(*rats, initiative=formula)
    assert len(t.in_fight("start_encounter")["rolls"]) == rolls
    assert sum(len(part.body) for part in t.entries[-1].parts) < MAX_ENTRY_BYTES


def test_a_group_shares_one_roll_and_can_end_its_turns_at_once(t):
    t.begin(t.mira)
    t.do("create_group", name="Rat", kind="npc", count=3, encounter=t.fight, script=[(20, 4)])
    assert counts(t)[1:] == [(4, None)] * 3
    t.end_turn(t.ana)
    assert t.end_turn(group=True)["summary"] == "Rat 1 ends the turn. Round 2. It is Mira's turn."


def test_only_its_player_or_the_gm_ends_a_turn_and_only_once(t):
    turn = t.begin(t.mira, t.tobin)["encounters"][0]["turn"]
    assert refused(t.end_turn, t.ben)[1] == "not_your_character"
    t.end_turn(t.ana)
    assert refused(t.in_fight, "end_turn", by=t.ana, turn=turn)[1] == "stale_turn"
    t.do("undo", seq=t.seq)
    assert t.scene()["turn"] == turn


def test_a_turn_waits_for_a_roll_that_lacks_dice(t):
    t.begin(t.mira, t.tobin)
    t.check("1d6!", 6, by=t.ana)
    refusal = t.refusal("end_turn", on=t.fight, turn=t.scene()["turn"])
    assert refusal.detail == "Still open: dice for Mira. The GM may force it."
    assert t.end_turn(force=True)["rolls"][0]["status"] == "resolved"


def test_delay_reorder_set_turn_join_and_leave_move_the_order(t):
    t.begin(t.mira, t.tobin, t.witch)
    assert refused(t.in_fight, "delay", by=t.ben, actor=t.tobin, after=t.witch)[1] == "not_your_turn"
    t.in_fight("delay", by=t.ana, actor=t.mira, after=t.tobin)
    assert (t.order(), t.scene()["current"]) == ([t.tobin, t.mira, t.witch], t.tobin)
    t.in_fight("reorder", order=[t.tobin, t.witch, t.mira])
    assert t.in_fight("set_turn", character=t.mira)["encounters"][0]["current"] == t.mira
    t.in_fight("join_encounter", character=(rat := t.npc("Rat")), initiative=25.5)
    assert t.in_fight("leave_encounter", character=t.mira)["summary"].endswith("Round 2. It is Rat's turn.")
    assert t.order() == [rat, t.tobin, t.witch]
    check_audits(t)
    check_translations(t)


def test_a_surprised_entrant_misses_the_first_round(t):
    t.prepare({"character": t.mira, "initiative": 9, "surprised": True}, {"character": t.witch, "initiative": 1})
    (scene,) = t.in_fight("start_encounter")["encounters"]
    assert (scene["current"], scene["participants"][0]["statuses"]) == (t.witch, ["surprised"])


@pytest.mark.parametrize("language", ["en", "fr"])
def test_players_see_an_npcs_place_and_not_its_count(t, language):
    t.language = language
    t.do("edit_character", on=t.witch, stats={"dex": 70.625})
    t.prepare(t.mira, t.witch, initiative="1d20+@dex")
    t.in_fight("start_encounter", dice={"dice": [5, 3]})
    t.in_fight("enter_initiative", character=t.witch, initiative=80.625)
    t.do("start_effect", name="Hex", target=t.mira, duration="one_round")
    assert (t.order(t.ana), counts(t, t.ana)) == ([t.witch, t.mira], [(None, None), (8, None)])
    assert ".625" in t.export().decode()
    assert ".625" not in json.dumps(t.log(t.ana)) + t.export(t.ana).decode()


def test_while_a_hidden_npc_acts_players_are_shown_the_next_turn(t):
    lurker = t.npc("Lurker", visibility="hidden")
    t.begin(lurker, t.mira)
    assert (t.scene()["current"], t.scene(t.ana)["current"], t.order(t.ana)) == (lurker, t.mira, [t.mira])
    assert lurker.encode() not in t.export(t.ana)


def test_with_strict_turns_a_check_out_of_turn_goes_through_the_gm(t):
    t.begin(t.npc("Lurker", visibility="hidden"), t.mira, t.tobin)
    tobins = {"by": t.ben, "actor": t.tobin, "notation": "1d20"}
    assert t.do("check", **tobins)["rolls"]
    t.do("edit_house_rules", strict_turns=True)
    assert refused(t.do, "check", **tobins) == (409, "not_your_turn", "actor")
    assert t.check("1d20", by=t.ana)["status"] == "resolved"
    assert t.answer(t.answer(t.do("check", **tobins, ask_gm=True)), by=t.ben)["rolls"]
    t.in_fight("end_encounter")
    assert t.do("check", **tobins)["rolls"]


@pytest.mark.parametrize(
    ("terms", "turns"),
    [
        ({"duration": "one_round"}, 2),
        ({"duration": "one_round", "rounds": 2}, 4),
        ({"duration": "end_of_next_turn"}, 3),
    ],
)
def test_a_timed_effect_runs_out_with_the_turns(t, terms, turns):
    t.prepare({"character": t.mira, "initiative": 9.2}, {"character": t.tobin, "initiative": 9.1})
    t.in_fight("start_encounter")
    t.do("start_effect", by=t.ana, name="Blessed", source=t.mira, target=t.tobin, **terms)
    for _ in range(turns):
        assert t.effects(t.tobin) == ["Blessed"]
        ended = t.end_turn()
    assert (t.effects(t.tobin), "Blessed on Tobin ends." in ended["summary"]) == ([], True)


def test_an_effect_waits_for_an_encounter_and_only_a_condition_outlasts_it(t):
    t.do("start_effect", name="Brave", target=t.mira, duration="encounter")
    t.do("start_effect", name="Poisoned", target=t.mira, duration="until_ended")
    t.begin(t.mira)
    assert [effect["name"] for effect in t.scene()["effects"]] == ["Brave"]
    t.in_fight("end_encounter")
    (poisoned,) = t.sheet(t.mira)["effects"]
    assert refused(t.do, "remove_effect", by=t.ana, on=poisoned["id"])[1] == "gm_only"
    assert t.do("remove_effect", on=poisoned["id"])["summary"] == "Poisoned on Mira ends."


def test_rounds_and_an_anchor_each_go_with_one_duration(t):
    effect = {"name": "Brave", "target": t.mira, "duration": "encounter"}
    assert refused(t.do, "start_effect", **effect, rounds=2)[::2] == (422, "rounds")
    assert refused(t.do, "start_effect", **effect, anchor=t.tobin)[::2] == (422, "anchor")


def test_only_a_game_with_turns_lists_their_events():
    listing = [id for id, rules in GAMES.items() if {"round_started", "turn_delayed"} & set(event_types(rules))]
    assert listing == ["surge-d20", "freeform"]


def test_an_unseen_npc_does_not_roll_its_stats_for_a_group_whose_count_is_seen(t):
    witch, mira = ({"character": id, "group": "coven"} for id in (t.witch, t.mira))
    assert refused(t.prepare, witch, mira, initiative="1d20+@dex")[:2] == (409, "secret_in_group")
    t.prepare(mira, witch, initiative="1d20+@dex")
    t.in_fight("start_encounter", dice={"dice": [10]})
    assert counts(t) == [(13, None)] * 2


def test_a_formula_with_no_total_is_refused_and_one_that_loses_its_decimals_is_warned_of(t):
    assert refused(t.prepare, t.mira, initiative="3B6", dialect="bcdice")[::2] == (422, "initiative")
    (warning,) = t.do("create_encounter", name="Ambush", initiative="1d20+@dex/100")["warnings"]
    assert "rounds down" in warning
