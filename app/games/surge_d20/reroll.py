"""The Reroll of a d20 that has already resolved. While a roll is open, it is one of that roll's options."""

from app.games.surge_d20.attacks import AttackRoll
from app.games.surge_d20.d20 import REROLL, D20Test
from app.games.surge_d20.game import Game, Roll
from app.games.surge_d20.initiative import InitiativeRoll
from app.games.surge_d20.luck import require_luck
from app.games.surge_d20.sheet import Character
from app.games.surge_d20.targets import require_able, require_alive, require_in_play
from app.sdk import SOME_CHARACTER, Faces, Illegal, OneCharacter, command, say
from app.sdk.kits import rerolls
from app.sdk.kits.roster import PREPARING
from app.sdk.kits.turns import passing


class Reroll(OneCharacter):
    dice: Faces | None = None
    """The face of a physical die, as `d20`."""

    example = {"character": SOME_CHARACTER}


class NewInitiative(InitiativeRoll):
    """It moves a count that the character already has, so that the others' rolls since then can stand."""

    def apply(self, roll: Roll, game: Game, result: int) -> None:
        encounter = game.encounters[roll.encounter or ""]
        own = encounter.seat(roll.actor.id)
        for seat in [seat for seat in encounter.group_of(own) if seat.initiative == own.initiative]:
            encounter.place(seat, result, seat.modifier)
        first = next((seat for seat in encounter.seats if seat.takes_turns and not seat.surprised), None)
        if encounter.current and first and first.character != encounter.current:
            with passing(game, encounter):
                encounter.give_turn_back()
                encounter.advance()


def _count_is_unused(game: Game, character: Character, latest: rerolls.ResolvedRoll) -> bool:
    """Whether the roll gave the count that the character has, and nobody has yet acted in that order."""
    if latest.kind != InitiativeRoll.kind or not character.encounter or character.encounter != latest.encounter:
        return False
    encounter = game.encounters[character.encounter]
    own = encounter.seat(character.id)
    if not own.initiative == own.count == latest.total:
        return False
    if encounter.status == PREPARING:
        return True
    if encounter.round != 1 or encounter.current is None:
        return False
    acting = encounter.seat(encounter.current)
    reached = (seat for seat in encounter.seats if seat.passed and seat.takes_turns and not seat.surprised)
    return acting.has_whole_turn and all(seat is acting for seat in reached)


def _require_no_new_fight(game: Game, roll: Roll) -> None:
    """Or a miss from before an encounter would be an attack outside its order."""
    if game.house_rules.strict_turns and roll.targets and not game.caller.is_gm:
        for character in (roll.actor, *roll.targets):
            if character.encounter not in (None, roll.encounter):
                encounter = game.encounters[character.encounter or ""]
                raise Illegal("not_your_turn", say("needs_a_turn_in", actor=roll.actor, encounter=encounter))


def _all_stand(game: Game, latest: rerolls.ResolvedRoll) -> bool:
    """If so, they also stood before the roll, so that none of the checks after `reopen` can refuse."""
    involved = (game.characters[id] for id in latest.involved)
    return all(c.vitality and not c.is_dead and c.encounter in (None, latest.encounter) for c in involved)


@command("POST resources/reroll", preview=True)
def reroll(game: Game, request: Reroll) -> None:
    """Reroll the latest d20

    For 1 Luck, though the roll has resolved. What the first die caused is taken back, and its costs and its Surge
    die stay. It works once a roll, while nothing that the roll changed has changed again and nobody has rolled
    against it. The old roll becomes `undone`, and the new one `amends` it.
    """
    character = game.actor(request.character, "character")
    require_luck(character)
    latest = rerolls.latest(game, character)
    thrown = [die for die in latest.dice if die.purpose == "d20"]
    if not thrown:
        raise Illegal("no_roll", say("no_d20_to_reroll", character=character))
    if len(thrown) > 1:
        raise Illegal("already_rerolled", say("already_rerolled", character=character))
    if latest.passes_trial() and _all_stand(game, latest):
        return
    moves_count = _count_is_unused(game, character, latest)
    roll = latest.reopen(REROLL, take_back=not moves_count)
    # Only now, since the roll may be what killed them.
    require_alive(roll.actor, "character")
    if roll.targets:
        # A miss changes nobody, so either side may have fallen since.
        require_able(roll.actor, "character")
    if isinstance(roll.procedure, AttackRoll):
        require_in_play(roll.targets[0], "character")
    _require_no_new_fight(game, roll)
    test: D20Test = vars(roll.procedure)["test"]
    test.surge_face = next((die.face for die in latest.dice if die.purpose == "surge"), 0)
    if moves_count:
        roll.procedure = NewInitiative(test=test)
