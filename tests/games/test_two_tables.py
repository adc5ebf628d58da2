"""Two tables that differ only in their secrets refuse and preview a player's every request alike."""

import copy
import random
from contextlib import suppress

import pytest

from app.dice.draw import CommittedDraw
from app.engine.commands.registry import commands_of
from app.engine.model.edits import checked
from app.engine.model.refusals import Refusal
from app.engine.play.availability import availability
from app.engine.play.executing import Call, execute
from app.engine.rolls.dealer import Dealer
from app.engine.state.world import Moment
from app.sdk.testing import Table
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, game_move

SECRETS = {
    "freeform": ({"clear": ["stats", "counters", "inventory"]}, {"stats": {"dex": 40.5, "Lore": 2, "Wits": 1}}),
    "sol-fracta": (
        {"gear": [{"name": "Rifle", "kind": "weapon", "nd": 10, "range": "far"}]},
        {"gear": [{"name": "Stump", "kind": "weapon", "nd": 0}, {"name": "Plate", "kind": "armor", "nd": 10}]},
    ),
    "surge-d20": (
        {"defense": 1, "attributes": {"warding": 0}, "soak": "never", "weapons": [], "powers": []},
        {"defense": 40, "attributes": {"warding": 9, "Lore": 2}, "soak": "ask", "max_vitality": 99, "speed": 1},
    ),
}
# How often faces are sent for each purpose.
PURPOSES = {
    "freeform": {"dice": 0.9, "d20": 0.1},
    "sol-fracta": {"action": 0.8, "damage": 0.6, "luck": 0.1},
    "surge-d20": {"d20": 0.8, "surge": 0.6, "stress": 0.1},
}


def twin(table, secrets, lurkers):
    """A copy in which every name-only NPC has these numbers, and with more hidden NPCs."""
    other = copy.deepcopy(table, {id(table.rules): table.rules} | {id(entry): entry for entry in table.entries})
    for npc in other.listed("character"):
        if npc.get("visibility") == "name_only":
            other.do("edit_character", on=npc["id"], **secrets)
    hidden = table.rules.samples[-1] | {"visibility": "hidden", "count": lurkers}
    other.do("create_group", **hidden)
    return other


def answer_to(table, move):
    """The refusal or None, and the preview. Nothing is logged."""
    command = commands_of(table.rules)[move.command]
    found = []
    for attempt in (_execute, _preview) if command.has_preview else (_execute,):
        try:
            found.append(attempt(table, command, move))
        except Refusal as refusal:
            found.append((refusal.status, refusal.code, refusal.field, refusal.detail))
    return found


def _execute(table, command, move):
    call = Call(command, checked(command.request, move.body), move.on)
    execute(table.rules, table.source, _moment(table, move.by), call, Dealer(CommittedDraw(bytes(32), "")))


def _preview(table, command, move):
    return table.preview(command.name, by=move.by, on=move.on, **move.body)


def _moment(table, by):
    return Moment(table.campaign, table.seq + 1, by)


def commands_for(table, player):
    seen = table.listed("character", player)
    return [availability(table.rules, table.source, _moment(table, player), known["id"]) for known in seen]


def with_any_faces(game, rng, move):
    purposes = [purpose for purpose, chance in PURPOSES[game].items() if rng.random() < chance]
    faces = {purpose: rng.choices([1, 4, 6, 9, 10, 10, 11], k=rng.choice([1, 1, 2, 3])) for purpose in purposes}
    return move._replace(body=move.body | {"dice": faces})


def compare(game, seed, *, stops, tries):
    rng, table, compared = random.Random(seed), Table(GAMES[game]), 0
    for _ in range(stops):
        for _ in range(25):
            with suppress(Refusal):
                play(table, game_move(game, rng, sight_of(table)))
        sight = sight_of(table)
        players = [member["id"] for member in sight.members if member["role"] == "player"]
        for player in players:
            table.do("edit_member", on=player, physical_dice=True)
        one, other = (twin(table, secrets, count) for secrets, count in zip(SECRETS[game], (2, 6), strict=True))
        assert commands_for(one, players[1]) == commands_for(other, players[1])
        for _ in range(tries):
            move = game_move(game, rng, sight)
            if move.by not in players:
                continue
            takes_faces = "dice" in commands_of(table.rules)[move.command].request.model_fields
            for sent in (move, *(with_any_faces(game, rng, move) for _ in range(3 * takes_faces))):
                assert answer_to(one, sent) == answer_to(other, sent), sent
                compared += 1
    return compared


@pytest.mark.soak(but={"game": "freeform"})
@pytest.mark.parametrize("game", SECRETS)
def test_random_requests_are_refused_and_previewed_alike(game):
    assert compare(game, seed=1, stops=4, tries=100) > 50
