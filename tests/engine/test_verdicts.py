"""A character's commands, brought up to date by the shortcuts, must be what trying every one in full gives."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from app.engine.model.refusals import Refusal
from app.engine.play import availability as trying
from app.engine.play.availability import Trials, availability
from app.engine.play.reopening import ResolvedRoll
from app.engine.state.records import Viewer
from app.engine.state.world import Moment
from app.sdk.testing import Table
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, any_move

SEEDS = range(2)


def states(game, seed, moves):
    rng, table = random.Random(seed), Table(GAMES[game])
    for _ in range(moves):
        with suppress(Refusal):
            play(table, any_move(game, rng, sight_of(table), table.seq))
            yield table


def questions(table):
    """The oldest characters and the last to roll: for the owner, the GM, and the GM in the table's view."""
    characters = list(table.source.live("character"))
    rolled = [roll.get("actor") for roll in table.log(since=table.seq - 1)[0]["rolls"]]
    for place, record in enumerate(characters):
        if place < 2 or record.id in rolled:
            moment = Moment(table.campaign, table.seq + 1, table.gm)
            yield moment, record.id
            if "sheet" in (record.shown or {}):
                yield moment._replace(onlooker=Viewer("", is_gm=False)), record.id
            if table.source.get(f"member:{record.full.get('owner')}") and record.shown:
                yield moment._replace(by=record.full["owner"]), record.id


@pytest.mark.soak(but={"seed": 0})
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", GAMES)
def test_kept_verdicts_give_what_fresh_trials_give(game, seed, monkeypatch):
    rng, kept, reused = random.Random(seed), {}, 0
    for table in states(game, seed, 150):
        # Most states are passed over, so that several writes fall between two reads.
        for moment, id in (asked for asked in questions(table) if rng.random() < 0.4):
            key = moment.by, moment.onlooker, id
            trials, earlier = Trials(table.rules, table.source, moment, id, ["en"]), kept.get(key)
            kept[key] = trials.verdicts(earlier)
            reused += earlier is not None and earlier.setting == kept[key].setting
            with monkeypatch.context() as plain:
                plain.setattr(ResolvedRoll, "passes_trial", lambda _: False)
                expected = availability(table.rules, table.source, moment, id, ["en"])
            assert trials.listed(kept[key]) == expected, (table.seq, key)
    assert reused > 30


@pytest.mark.soak(but={"seed": 0})
@pytest.mark.parametrize("seed", SEEDS)
def test_a_reroll_that_passes_without_a_replay_would_pass_with_one(seed, monkeypatch):
    passes_trial, seen = ResolvedRoll.passes_trial, Counter()

    def counted(roll):
        seen[passed := passes_trial(roll)] += 1
        return passed

    def rerolls(table, asked, shortcut):
        monkeypatch.setattr(ResolvedRoll, "passes_trial", shortcut)
        return [availability(table.rules, table.source, moment, id) for moment, id in asked]

    forms = [form for form in trying._forms(GAMES["surge-d20"]) if form.command.name == "reroll"]
    monkeypatch.setattr(trying, "_forms", lambda _: forms)
    for table in states("surge-d20", 100 + seed, 250):
        moment = Moment(table.campaign, table.seq + 1, table.gm)
        heroes = [record for record in table.source.live("character") if record.full["kind"] == "pc"]
        asked = [(moment, record.id) for record in heroes]
        asked += [(moment._replace(by=r.full["owner"]), r.id) for r in heroes if r.shown and "owner" in r.full]
        assert rerolls(table, asked, counted) == rerolls(table, asked, lambda _: False), table.seq
    assert min(seen[True], seen[False]) > 5, seen
