"""Setting up an encounter: who is in it, and how far apart they are."""

from typing import Annotated

from pydantic import Field

from app.games.sol_fracta import facts
from app.games.sol_fracta.effect_terms import Duration
from app.games.sol_fracta.effects import run_out
from app.games.sol_fracta.encounter import Encounter, PairRange
from app.games.sol_fracta.game import Game
from app.games.sol_fracta.ranges import Zone
from app.games.sol_fracta.sheet import Character
from app.sdk import (
    OTHER_CHARACTER,
    SOME_CHARACTER,
    CharacterId,
    Malformed,
    Model,
    OneCharacter,
    command,
    say,
)
from app.sdk.kits import roster


class NewEncounter(roster.NewEncounter):
    participants: Annotated[list[roster.Entrant], Field(max_length=roster.MAX_PARTICIPANTS)] = []
    range: Zone | None = None
    """Between the PCs and the NPCs."""

    example = {
        "name": "The wreck",
        "participants": [{"character": SOME_CHARACTER}, {"character": OTHER_CHARACTER}],
        "range": "short",
    }


class NewRange(Model):
    range: Zone | None = None
    """Left out, it is unset."""
    between: Annotated[list[CharacterId], Field(min_length=2, max_length=2)] | None = None
    """Two participants, for whom this is an exception. Left out, it is the range between the sides."""

    example = {"range": "melee", "between": [SOME_CHARACTER, OTHER_CHARACTER]}


@command("POST encounters", who="gm", creates="encounter")
def create_encounter(game: Game, request: NewEncounter) -> None:
    """Create an encounter

    It is active at once: there is no initiative, and NPCs take no turns.
    """
    encounter = Encounter(id=game.new_id("encounter"), **request.identity(), range=request.range)
    roster.create(game, encounter, request.participants)
    game.record(facts.EncounterBegins(encounter, request.range))


@command("POST encounters/{encounter_id}/join", who="gm")
def join_encounter(game: Game, request: OneCharacter) -> None:
    """Add a character to an encounter"""
    encounter, character = roster.in_path(game), game.character(request.character)
    roster.join(game, encounter, [character])


@command("POST encounters/{encounter_id}/leave", who="gm")
def leave_encounter(game: Game, request: OneCharacter) -> None:
    """Take a character out of an encounter

    Declarations by it, or against it, are dropped.
    """
    roster.leave(game, request.character)


def after_leaving(game: Game, encounter: Encounter, character: Character) -> None:
    encounter.forget([character.id])
    run_out(game, [character], Duration.ENCOUNTER)


@command("POST encounters/{encounter_id}/range", who="gm", in_the_open=True)
def set_range(game: Game, request: NewRange) -> None:
    """Set the range

    Between the sides, or as an exception for one pair. Attacks use it unless they give their own.
    """
    encounter = roster.in_path(game)
    if request.between is None:
        encounter.range = request.range
        game.record(facts.RangeSet(encounter, request.range))
        return
    one, other = (roster.participant(game, encounter, id, "between") for id in request.between)
    if one is other:
        raise Malformed("between", say("name_two_characters"))
    pair = sorted([one.id, other.id])
    encounter.pair_ranges = [kept for kept in encounter.pair_ranges if kept.between != pair]
    if request.range:
        encounter.pair_ranges.append(PairRange(between=pair, range=request.range, listed=game.revision >= 3 or None))
    game.record(facts.PairRangeSet(one, other, request.range))


@command("POST encounters/{encounter_id}/end", who="gm")
def end_encounter(game: Game, request: roster.Ending) -> None:
    """End an encounter

    Declarations that were never resolved are dropped.
    """
    encounter = roster.in_path(game)
    encounter.declared = {}
    roster.end(game, encounter, request)
    run_out(game, (game.characters[id] for id in sorted(encounter.cast)), Duration.ENCOUNTER)
