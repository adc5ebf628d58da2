"""Seeded random play, held to rules that are tracked here from the moves and the GM's view alone."""

import json
import os
import random
from collections import Counter

import pytest

from app.engine.commands.registry import commands_of
from app.engine.model.refusals import Refusal
from app.games.surge_d20 import RULESET
from app.sdk.testing import Table
from tests.games.surge_d20.random_play import MARK, is_out, next_move
from tests.support.moves import play, sight_of

SEEDS = range(int(os.environ.get("SURGE_SEEDS", "5")))
MOVES = 300
SLOT_OF = {"move": "move", "minor": "minor", "reload": "minor"} | dict.fromkeys(
    ["attack", "group_attack", "sprint", "stabilize", "stabilize_in_encounter"], "main"
)
OF_THE_CAMPAIGN = {
    *("create_campaign", "edit_campaign", "edit_member", "revoke_member"),
    *("rotate_token", "add_token", "revoke_token"),
}


def check_pools(character):
    assert all(0 <= bar["current"] <= bar.get("max", bar["current"]) for bar in character["resources"])
    fallen = {"downed", "dead", "defeated"} & set(character["statuses"])
    assert len(fallen) == (character["vitality"] == 0)


class Referee:
    """Follows one encounter."""

    def __init__(self):
        self.scene = {"participants": [], "effects": []}
        # Who has had a turn this round, and who has been there and alive all through it.
        self.acted, self.owed = set(), set()
        self.spent, self.granted, self.refreshes = Counter(), Counter(), Counter()
        self.last_round_of = {}
        self.rounds = 0

    def follow(self, move, scene, characters):
        self.count_slots(move, characters)
        if move.command == "end_turn" and move.body.get("group"):
            # The turns that it ended along the way were never the current one in any view.
            ended = {id for id in self.owed - self.acted if characters[id]["kind"] == "npc"}
            self.owed -= ended
            self.refreshes.update(id for id in characters if characters[id]["kind"] == "npc")
        if move.command in ("delay", "reroll") and scene.get("turn") != self.scene.get("turn"):
            self.acted.discard(self.scene.get("current"))
        if move.command == "set_turn":
            # The GM's word replaces the round's accounts.
            self.acted, self.owed, self.spent = set(), set(), Counter()
        if scene["status"] == "active":
            self.count_turns(scene, characters)
        self.time_effects(move, scene)
        self.scene = scene

    def count_turns(self, scene, characters):
        living = {
            seat["character"]
            for seat in scene["participants"]
            if "initiative" in seat and not is_out(characters[seat["character"]])
        }
        self.owed &= living
        if scene.get("round") != self.scene.get("round"):
            assert self.owed <= self.acted, "someone had no turn"
            surprised = {seat["character"] for seat in scene["participants"] if "surprised" in seat["statuses"]}
            self.acted, self.owed = set(), living - surprised
            self.rounds += 1
        if "turn" in scene and scene["turn"] != self.scene.get("turn"):
            assert scene["current"] in living
            assert scene["current"] not in self.acted, "someone had two turns"
            self.acted.add(scene["current"])
            self.refreshes[scene["current"]] += 1
        assert "current" in scene or not living

    def count_slots(self, move, characters):
        body = move.body
        if move.command == "grant_slot":
            self.granted[body["character"], body["slot"]] += 1
        if move.command == "join_encounter":
            self.refreshes[body["character"]] += 1
        if "round" not in self.scene or "waive_slot" in body or "request" in body:
            return
        seated = {seat["character"] for seat in self.scene["participants"]}
        for actor in seated & {blow.get("actor", blow.get("character")) for blow in body.get("attacks", [body])}:
            slot = SLOT_OF.get(move.command)
            if move.command == "power":
                slot = next(power["slot"] for power in characters[actor]["powers"] if power["id"] == body["power"])
            if move.command == "use_ability":
                slot = body.get("slot") if actor == self.scene.get("current") else "minor"
            if slot:
                period = actor, slot, self.refreshes[actor] if slot == "minor" else self.scene["round"]
                self.spent[period] += 1
                self.granted[actor, slot] -= self.spent[period] > 1
                assert self.granted[actor, slot] >= 0, "a slot was spent twice"

    def time_effects(self, move, scene):
        for effect in scene["effects"]:
            if "for the encounter" in effect["detail"] or scene["status"] == "preparing":
                continue
            last = scene.get("round", 0) + (2 if "2 rounds" in effect["detail"] else 1)
            if move.command == "set_turn" or (move.command == "join_encounter" and "next turn" in effect["detail"]):
                # Its source may have been jumped over, or have come back on a count that has passed.
                last += move.command == "set_turn"
                self.last_round_of[effect["id"]] = last
            assert scene.get("round", 0) <= self.last_round_of.setdefault(effect["id"], last), "an effect lives on"
        assert scene["status"] != "ended" or not scene["effects"]


def concerns_only_a_hidden_npc(move, sight):
    hidden = {c["id"] for c in sight.characters if c.get("visibility") == "hidden"}
    if move.command == "end_turn" and move.body.keys() == {"turn"}:
        return any(e["id"] == move.on and e.get("current") in hidden for e in sight.encounters)
    theirs = ("join_encounter", "leave_encounter", "remove_character", "move", "sprint", "minor", "use_ability")
    return move.command in theirs and (move.body.get("character") or move.body.get("actor") or move.on) in hidden


def play_a_campaign(seed):
    """Returns the commands that succeeded, and the most rounds that one encounter ran."""
    rng, table, referees, succeeded = random.Random(seed), Table(RULESET, f"cmp_{seed}"), {}, Counter()
    sight = sight_of(table)
    for _ in range(MOVES):
        move, before = next_move(rng, sight), table.state()
        try:
            receipt = play(table, move)
        except Refusal as refusal:
            told = "" if move.by == table.gm else refusal.detail
        else:
            told = None
        if told is not None:
            # The table itself has seen that no die was drawn.
            assert (table.state(), MARK in told) == (before, False)
            continue
        succeeded[move.command] += 1
        # What lands as the next turn starts is a result, and shows.
        if concerns_only_a_hidden_npc(move, sight) and " acts on " not in receipt["summary"]:
            for key, was in before.items():
                # With nobody in sight to take a turn, all that players can see pass is the rounds.
                if was.kind == "encounter" and "current" in was.shown and "group" not in move.body:
                    assert table.state()[key].shown == was.shown, (seed, move)
                    for seen in (f"character:{seat['character']}" for seat in was.shown["participants"]):
                        assert table.state()[seen].shown == before[seen].shown, (seed, move)
        sight = sight_of(table)
        characters = {character["id"]: character for character in sight.characters}
        for character in sight.characters:
            check_pools(character)
        for scene in sight.encounters:
            referee = referees.setdefault(scene["id"], Referee())
            if referee.scene.get("status") != "ended":
                referee.follow(move, scene, characters)
    check_the_log(table, sight.members)
    return succeeded, max(referee.rounds for referee in referees.values())


def check_the_log(table, members):
    """An audit folds the changes, compares them with the stored state, and replays the rules."""
    for member in members:
        report = table.audit(member["id"])
        assert report.sound, (table.campaign, member["name"], report.failure)
        if member["role"] == "gm":
            assert report.rules.unchecked == 0
        else:
            assert MARK not in json.dumps(table.log(member["id"]))


@pytest.mark.soak
def test_random_encounters_keep_every_invariant_and_reach_nearly_every_command():
    results = [play_a_campaign(seed) for seed in SEEDS]
    succeeded = sum((commands for commands, _ in results), Counter())
    never = commands_of(RULESET).keys() - OF_THE_CAMPAIGN - succeeded.keys()
    assert len(never & {command.name for command in RULESET.commands}) <= 2, never
    assert succeeded.total() > 0.7 * MOVES * len(SEEDS)
    assert max(rounds for _, rounds in results) >= 4
