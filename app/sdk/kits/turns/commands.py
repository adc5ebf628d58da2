"""Whole commands, for a game that adds nothing to them."""

from typing import Annotated

from pydantic import Field

from app.engine.facts.phrases import say
from app.engine.model.fields import OTHER_CHARACTER, SOME_CHARACTER, Model, Nothing
from app.engine.model.references import CharacterId, OneCharacter
from app.engine.model.refusals import Illegal, Malformed
from app.engine.state.ruleset import command
from app.sdk.kits import effects, roster
from app.sdk.kits.turns import handover, seating, timers
from app.sdk.kits.turns.encounter import AnyGame
from app.sdk.kits.turns.facts import OrderChanged
from app.sdk.kits.turns.flow import passing


class NewOrder(Model):
    order: Annotated[list[CharacterId], Field(max_length=roster.MAX_PARTICIPANTS)]
    """Every participant, first to last."""

    example = {"order": [OTHER_CHARACTER, SOME_CHARACTER]}


@command("POST encounters/{encounter_id}/initiative")
def enter_initiative(game: AnyGame, request: seating.EnteredInitiative) -> None:
    """Enter an initiative

    For the GM and trusted players. A new count gives nobody a second turn in a round, and takes none away.
    """
    seating.enter_count(game, request)


@command("POST encounters/{encounter_id}/reorder", who="gm")
def reorder(game: AnyGame, request: NewOrder) -> None:
    """Reorder the turns

    Whoever is acting goes on acting, and everyone still has one turn this round.
    """
    encounter = roster.in_path(game)
    if sorted(request.order) != sorted(encounter.cast):
        raise Malformed("order", say("list_each_participant", names=[game.characters[id] for id in encounter.cast]))
    if any(encounter.seat(id).count is None for id in request.order):
        raise Illegal("no_initiative", say("initiative_comes_first"), field="order")
    known = [seat.character for seat in encounter.as_players_see_it().seats]
    with passing(game, encounter):
        encounter.reorder(request.order)
        game.record(OrderChanged(players_can_tell=known != [id for id in request.order if id in known]))


@command("POST encounters/{encounter_id}/end-turn", in_the_open=True)
def end_turn(game: AnyGame, request: handover.EndTurn) -> None:
    """End the current turn

    By whoever plays the character, or the GM. It is refused while a participant's roll is open.
    """
    handover.end_turn(game, request)


@command("POST encounters/{encounter_id}/delay", in_the_open=True)
def delay(game: AnyGame, request: handover.Delay) -> None:
    """Delay a turn

    It is taken after that of `after`, and the new place stays. Effects that would have ended with the turn end now.
    """
    fight, actor = handover.running(game), game.actor(request.actor)
    roster.require_participant(fight, actor, "actor")
    if fight.current != actor.id:
        raise handover.not_your_turn(actor)
    handover.delay(game, fight, request.after)


@command("POST encounters/{encounter_id}/set-turn", who="gm", in_the_open=True)
def set_turn(game: AnyGame, request: OneCharacter) -> None:
    """Give a participant the turn

    A correction within the round, from which play goes on down the order. No effect ends.
    """
    fight = handover.running(game)
    handover.set_turn(game, fight, roster.participant(game, fight, request.character, "character"))


@command("POST encounters/{encounter_id}/end", who="gm")
def end_encounter(game: AnyGame, request: roster.Ending) -> None:
    """End an encounter

    Its timed effects end with it.
    """
    encounter = roster.in_path(game)
    seating.wind_down(game, encounter)
    roster.end(game, encounter, request)


@command("DELETE effects/{effect_id}")
def remove_effect(game: AnyGame, request: Nothing) -> None:
    """End an effect

    The GM may end any, and a player those whose source they play.
    """
    target, effect = effects.find(game, effects.id_in_path(game))
    effects.require_may_end(game, effect)
    timers.take_away(game, target, effect)
