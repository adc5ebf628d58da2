"""The ways in which a turn changes hands. A game adds its own refusals, and then calls these."""

from collections.abc import Callable
from typing import Any, TypeVar

from app.engine.facts.phrases import say
from app.engine.game import Game
from app.engine.model.fields import OTHER_CHARACTER, SOME_CHARACTER, Flag, Model
from app.engine.model.references import CharacterId, TurnId
from app.engine.model.refusals import Illegal
from app.engine.state.entities import ACTIVE, Character
from app.sdk.kits import roster
from app.sdk.kits.turns.encounter import AnyEncounter, AnyGame
from app.sdk.kits.turns.facts import Delayed, SeemsDelayed, TurnEnded, TurnSet
from app.sdk.kits.turns.flow import passing

E = TypeVar("E", bound=AnyEncounter)


class EndTurn(Model):
    turn: TurnId
    """The encounter's `turn`, as last seen. A stale one is refused, so a double tap skips nobody."""
    force: Flag = False
    """For the GM: first accept every choice that is still open."""
    group: Flag = False
    """For the GM: also end the turns of the NPCs who follow on the same count."""

    gm_fields = ("force", "group")
    example = {"turn": "turn_5c1d0a7be342"}


class Delay(Model):
    actor: CharacterId
    after: CharacterId
    """A participant whose turn is still to come in this round."""

    example = {"actor": SOME_CHARACTER, "after": OTHER_CHARACTER}


def running(game: Game[Any, Any, Any, E]) -> E:
    """The encounter in the path, which must have begun."""
    encounter = roster.in_path(game)
    if encounter.status != ACTIVE:
        raise Illegal("not_started", say("not_started", encounter=encounter))
    return encounter


def not_your_turn(actor: Character) -> Illegal:
    return Illegal("not_your_turn", say("not_your_turn", actor=actor), field="actor")


def _require_settled(game: AnyGame, encounter: AnyEncounter) -> None:
    if blocking := game.decisions.blocking(list(encounter.cast)):
        seen = [
            encounter.open_choice(blocker.kind, game.characters[blocker.character])
            for blocker in blocking
            if blocker.is_visible and blocker.character
        ]
        raise Illegal("decisions_open", say("choices_still_open", choices=seen))


def end_turn(game: AnyGame, request: EndTurn, pass_over: Callable[[Any, Any, Any], bool] = lambda *_: True) -> None:
    """With `group`, each further NPC gets `pass_over(game, encounter, npc)` in place of the ruleset's `at_turn_start`.

    If that returns False, the NPC keeps its turn.
    """
    encounter = running(game)
    known = encounter if game.caller.is_gm else encounter.as_players_see_it()
    if known.current is None or request.turn != known.turn:
        raise Illegal("stale_turn", say("stale_turn"), field="turn")
    acting = game.actor(known.current, "turn")
    if known.current != encounter.current:
        raise not_your_turn(acting)
    if request.force or request.group:
        game.require_gm(say("force_a_turn_to_end"), "force" if request.force else "group")
    if request.force:
        game.decisions.accept_all(list(encounter.cast))
    else:
        _require_settled(game, encounter)
    round, count = encounter.round, encounter.seat(acting.id).count
    game.record(TurnEnded(acting))
    with passing(game, encounter):
        encounter.advance()
        while request.group and encounter.round == round and encounter.current:
            if encounter.seat(encounter.current).count != count:
                break
            groupmate = game.characters[encounter.current]
            if groupmate.is_pc or not pass_over(game, encounter, groupmate):
                break
            encounter.advance()


def delay(game: AnyGame, fight: AnyEncounter, after: str) -> None:
    """The current turn, until that of the participant whom the request names as `after`."""
    actor = game.characters[fight.current or ""]
    _require_settled(game, fight)
    other = roster.participant(game, fight, after, "after")
    if fight.seat(other.id).passed or not fight.seat(other.id).takes_turns:
        raise Illegal("no_turn_left", say("no_turn_to_wait_for", character=other), field="after")
    game.record(Delayed(actor, other))
    if other.is_hidden:
        game.record_apart(gm=[], players=[SeemsDelayed(actor)])
    with passing(game, fight):
        fight.delay(other.id)


def set_turn(game: AnyGame, fight: AnyEncounter, character: Character) -> None:
    if fight.seat(character.id).count is None:
        raise Illegal("no_initiative", say("has_no_initiative", character=character), field="character")
    if fight.current == character.id:
        raise Illegal("already_acting", say("already_acting", character=character), field="character")
    game.record(TurnSet(game.caller, character))
    with passing(game, fight):
        fight.set_turn(character.id)
