"""Seeded properties of undo, amend and the filter, over random games."""

import json
import random
from collections import Counter

import pytest

from app.engine.model.refusals import Refusal
from app.sdk.testing import Table
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, MARKER, any_move, game_move

SEEDS = range(3)


def state_of(table):
    """Every view. Versions are left out: they only ever rise."""
    return {
        (key, view): {field: value for field, value in doc.items() if field != "version"}
        for key, record in table.state().items()
        for view, doc in record.views().items()
    }


def statuses_of(table):
    rolls = (record for record in table.source.everything.values() if record.kind == "roll")
    return {roll.id: roll.full["status"] for roll in rolls if roll.full["status"] != "undone"}


def assert_everyones_audit_is_sound(table):
    for member in table.listed("member"):
        report = table.audit(member["id"])
        assert report.sound, (member["name"], report.failure)
    assert table.audit().rules.unchecked == table.audit().dice.unchecked == 0


@pytest.mark.soak(but={"game": "surge-d20", "seed": 0})
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", GAMES)
def test_undo_after_any_game_command_gives_back_the_state_before_it(game, seed):
    rng, table, undone = random.Random(seed), Table(GAMES[game]), Counter()
    for _ in range(220):
        move = any_move(game, rng, sight_of(table), table.seq)
        before = state_of(table), statuses_of(table)
        try:
            receipt = play(table, move)
        except Refusal:
            continue
        if move.command in ("add_member", "undo", "reveal") or "unchanged" in receipt:
            continue
        entry = table.log(since=table.seq - 1)[0]
        resumed = [roll for roll in entry["rolls"] if roll["id"] in entry.get("follows", ())]
        if resumed:
            # An answer takes its whole roll with it: test_undo.py has that.
            continue
        assert table.do("undo", seq=table.seq)["undoes"] == [table.seq - 1]
        assert (state_of(table), statuses_of(table)) == before, move
        undone[move.command] += 1
        try:
            play(table, move)
        except Refusal as refusal:
            pytest.fail(f"{move} was allowed before its undo, and not after: {refusal}")
    assert len(undone) >= 12
    assert_everyones_audit_is_sound(table)


@pytest.mark.soak(but={"game": "freeform", "seed": 0})
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", GAMES)
def test_undoing_everything_in_reverse_passes_through_the_same_states(game, seed):
    rng, table, states = random.Random(seed), Table(GAMES[game]), {}
    for _ in range(120):
        states[table.seq] = state_of(table)
        try:
            play(table, game_move(game, rng, sight_of(table)))
        except Refusal:
            continue
    standing = {entry["seq"] for entry in table.log() if entry["type"] not in ("create_campaign", "add_member")}
    earliest, compared = table.seq, 0
    while standing:
        undoes = table.do("undo", seq=max(standing), cascade=True)["undoes"]
        standing -= set(undoes)
        earliest = min(earliest, *undoes)
        # Rolls overlap, so for a while an entry may stand that is later than one already undone.
        if standing and max(standing) < earliest:
            assert state_of(table) == states[earliest - 1]
            compared += 1
    assert compared > 20
    assert not table.listed("character")


@pytest.mark.soak(but={"game": "sol-fracta", "seed": 0})
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", GAMES)
def test_no_secret_reaches_a_player_and_their_exports_verify(game, seed):
    rng, table = random.Random(100 + seed), Table(GAMES[game])
    for _ in range(300):
        move = any_move(game, rng, sight_of(table), table.seq)
        try:
            told = json.dumps(play(table, move))
        except Refusal as refusal:
            told = refusal.detail
        assert table.viewer(move.by).is_gm or MARKER not in told, move
    assert MARKER.encode() in table.export()
    standing = [table.read("roll", id) for id in statuses_of(table)]
    drawn = Counter(
        (die["seq"], die.get("reserve"), die["k"]) for roll in standing for die in roll["dice"] if "k" in die
    )
    assert set(drawn.values()) == {1}, "a die counts in two rolls"
    for member in table.listed("member"):
        if member["role"] != "gm":
            leaks = [line for line in table.export(member["id"]).splitlines() if MARKER.encode() in line]
            assert not leaks
    assert_everyones_audit_is_sound(table)


@pytest.mark.soak
@pytest.mark.parametrize("game", GAMES)
def test_random_play_has_rolls_judged_and_characters_approved(game):
    rng, table, answered = random.Random(0), Table(GAMES[game]), Counter()
    wanted = {("judgment", "accept"), ("judgment", "refuse"), ("judgment", "withdraw")}
    wanted |= {("approval", "accept"), ("approval", "reject")}
    while table.seq < 300 or (table.seq < 1_500 and not answered.keys() >= wanted):
        sight = sight_of(table)
        move, unapproved = (
            any_move(game, rng, sight, table.seq),
            {c["id"] for c in sight.characters if "unapproved" in c},
        )
        try:
            rolls = play(table, move)["rolls"]
        except Refusal:
            continue
        begun = [roll for roll in rolls if roll["seq"] == table.seq]
        assert table.viewer(move.by).is_gm or not unapproved & {roll.get("actor") for roll in begun}, move
        answered.update((d["kind"], move.body.get("option")) for d in sight.decisions if d["id"] == move.on)
    assert answered.keys() >= wanted
    assert_everyones_audit_is_sound(table)
