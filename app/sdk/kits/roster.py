"""Who is in which encounter. What happens there is the game's."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from app.engine.commands import roster
from app.engine.commands.encounters import NewEncounter
from app.engine.commands.roster import MAX_PARTICIPANTS, Ending, Entrant, note_visibility, require_participant
from app.engine.game import Game, run_of
from app.engine.model.references import EffectId, TurnId
from app.engine.model.views import NpcVisibility, Participant
from app.engine.state.entities import ACTIVE, ENDED, PREPARING, Character, Effect, Encounter, Pair, Scene

__all__ = [
    "ACTIVE",
    "ENDED",
    "MAX_PARTICIPANTS",
    "PREPARING",
    "Effect",
    "EffectId",
    "Encounter",
    "Ending",
    "Entrant",
    "NewEncounter",
    "NpcVisibility",
    "Pair",
    "Participant",
    "Scene",
    "TurnId",
    "create",
    "end",
    "in_path",
    "join",
    "leave",
    "new_group",
    "note_visibility",
    "participant",
    "require_participant",
    "start_turn",
]

C = TypeVar("C", bound=Character)
E = TypeVar("E", bound=Encounter)


def in_path(game: Game[Any, Any, Any, E]) -> E:
    """The encounter that the route's `{encounter_id}` names. It is refused if it has ended."""
    run = run_of(game)
    return cast(E, roster.unfinished(run, run.subject))


def create(game: Game[C, Any, Any, E], encounter: E, entrants: Sequence[Entrant]) -> list[C]:
    """Returns the entrants' characters."""
    return cast(list[C], roster.create(run_of(game), encounter, entrants))


def join(game: Game[C, Any, Any, E], encounter: E, characters: Sequence[C]) -> None:
    roster.join(run_of(game), encounter, characters)


def participant(game: Game[C, Any, Any, E], encounter: E, id: str, field: str) -> C:
    """A character that the request names, who must be in the encounter."""
    return cast(C, roster.participant(run_of(game), encounter, id, field))


def leave(game: Game[Any, Any, Any, Any], id: str) -> None:
    """From the encounter in the path. The ruleset's `after_leaving` follows."""
    roster.leave(run_of(game), id)


def start_turn(game: Game[C, Any, Any, E], encounter: E, character: C) -> None:
    """Calls the ruleset's `at_turn_start`, so that the order need not import the rules of harm, which import it."""
    run_of(game).rules.at_turn_start(game, encounter, character)


def end(game: Game[Any, Any, Any, E], encounter: E, request: Ending | None = None) -> None:
    roster.end(run_of(game), encounter, disclose=bool(request and request.disclose))


def new_group(game: Game[Any, Any, Any, Any]) -> str:
    """A label for those who join in this request. Labels that users type have no spaces, so it is none of theirs."""
    return f"group of entry {run_of(game).moment.seq}"
