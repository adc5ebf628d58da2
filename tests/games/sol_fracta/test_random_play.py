"""What must hold after any sequence of commands, legal or not."""

import os
import random
from collections import Counter

import pytest

from app.engine.log.receipts import read_parts
from app.engine.model.refusals import Refusal
from app.engine.state.changes import fold
from app.games.sol_fracta import RULESET
from app.sdk.testing import Table
from tests.games.sol_fracta.random_play import MARKER, next_move
from tests.support.moves import play, sight_of

SEEDS = int(os.environ.get("SOL_FRACTA_SEEDS", "4"))
MOVES = 250
EDITS = ("edit_character", "override")


def play_one(seed):
    """Returns the commands that succeeded, with the refusals and Wounds that there were."""
    rng, table, happened = random.Random(seed), Table(RULESET), Counter()
    sight = sight_of(table)
    for _ in range(MOVES):
        move, state, seq = next_move(rng, sight), table.state(), table.seq
        try:
            play(table, move)
        except Refusal:
            # The table has already seen that no die was drawn.
            assert (table.state(), table.seq) == (state, seq), (seed, move)
            happened["refusal"] += 1
            continue
        happened[move.command] += 1
        before, sight = {c["id"]: c for c in sight.characters}, sight_of(table)
        for now in sight.characters:
            assert 0 <= now["ev"] <= now["max_ev"], (seed, move)
            assert {item["nd"] for item in now["gear"]} <= {0, 2, 4, 6, 8, 10, 12, 20}, (seed, move)
            was = before.get(now["id"], now)
            assert now.get("fresh_wounds", 0) <= now["wounds"], (seed, move)
            # A cascade can take back a trusted player's edit.
            if move.command not in EDITS and not move.body.get("cascade"):
                assert was["max_ev"] - now["max_ev"] == now["wounds"] - was["wounds"], (seed, move)
                assert now["max_ev"] >= was["max_ev"] or now["kind"] == "pc", (seed, move)
                happened["wound"] += now["max_ev"] < was["max_ev"]
        (ea,) = table.read("table")["resources"]
        assert 0 <= ea["current"] <= ea["max"], (seed, move)
    check_log(table, seed)
    return happened


def check_log(table, seed):
    folded = {}
    for entry in table.entries:
        for change in read_parts(entry.bodies(), table.viewer())["changes"]:
            fold(folded, change)
    assert folded == {key: record.full for key, record in table.state().items()}, seed
    for member in table.listed("member"):
        report = table.audit(member["id"])
        assert report.sound, (seed, member["name"], report.failure)
        if member["role"] == "gm":
            assert report.rules.unchecked == 0, seed
        else:
            assert MARKER.encode() not in table.export(member["id"]), (seed, member["name"])


@pytest.mark.soak
def test_random_play_keeps_every_invariant_and_a_sound_log():
    happened = sum(map(play_one, range(SEEDS)), Counter())
    own = {command.name for command in RULESET.commands}
    shared = {*EDITS, "create_character", "create_group", "remove_character", "edit_house_rules", "answer_decision"}
    assert own | shared | {"wound", "refusal"} <= happened.keys()
    assert happened["refusal"] < SEEDS * MOVES / 2
