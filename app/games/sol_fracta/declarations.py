"""Saying what a PC will do in the next exchange."""

from pydantic.json_schema import SkipJsonSchema

from app.games.sol_fracta import facts, judging
from app.games.sol_fracta.combat import Attack
from app.games.sol_fracta.encounter import Declared
from app.games.sol_fracta.exchanges import RollKind, prepare
from app.games.sol_fracta.game import Game
from app.games.sol_fracta.preparation import require_able
from app.games.sol_fracta.wear import item_of
from app.sdk import (
    OTHER_CHARACTER,
    SOME_CHARACTER,
    CharacterId,
    Faces,
    Flag,
    Illegal,
    Malformed,
    Model,
    RollVisibility,
    command,
    quoted,
    say,
)
from app.sdk.kits import roll_requests, roster


class Declaration(Attack):
    """The fields of the roll that is declared."""

    command: RollKind | None = None
    """Unless set, an attack if there is a `target` and otherwise a check."""
    target: CharacterId | None = None  # type: ignore[assignment]
    has_resource: Flag | None = None
    physical_dice: Flag = False
    """When the exchange resolves, the roll waits for the faces."""
    # Not offered, but read, so that the refusal can say what to do instead.
    dice: SkipJsonSchema[Faces | None] = None
    visibility: SkipJsonSchema[RollVisibility | None] = None

    judged_by_handler = ("has_resource",)
    example = {"actor": SOME_CHARACTER, "target": OTHER_CHARACTER, "essence": "biological"}

    def stands_for(self, command: str) -> str:
        return self.command or (RollKind.ATTACK if self.target else RollKind.CHECK)


class Withdrawal(Model):
    actor: CharacterId

    example = {"actor": SOME_CHARACTER}


# It is no roll, as `no_preview` says, but it previews the roll that it declares.
@command("POST encounters/{encounter_id}/declare", no_preview=True, preview=True, in_the_open=True)
def declare(game: Game, request: Declaration) -> None:
    """Declare an action for the next exchange

    Nothing is rolled or spent until the GM resolves. Declaring again replaces it, and keeps the GM's judgments
    if the command and the target are the same. The preview is of the roll, were the exchange to resolve now.
    """
    encounter = roster.in_path(game)
    actor = game.actor(request.actor)
    roster.require_participant(encounter, actor, "actor")
    require_able(actor)
    target = roster.participant(game, encounter, request.target, "target") if request.target else None
    if request.dice:
        raise Malformed("dice", say("dice_come_later"))
    if request.visibility not in (None, RollVisibility.PUBLIC):
        raise Malformed("visibility", say("declared_aloud"))
    if request.physical_dice:
        roll_requests.require_physical_dice(game, "physical_dice")
    own = {"command", "physical_dice", "request", "dice"}
    declared = Declared(
        command=str(request.stands_for("")),
        fields=request.model_dump(mode="json", exclude_none=True, exclude_defaults=True, exclude=own),
        given=sorted(roll_requests.given(game) or ()),
        by_hand=request.physical_dice,
        target_was_up=bool(target and target.is_up),
    )
    # Before, declaring again lost the GM's judgments.
    carried = judging.carry_over(game, encounter.declared.get(actor.id), declared, actor) if game.revision >= 2 else []
    if game.is_preview:
        action, procedure, targets = prepare(game, declared, actor, {})
        # A roll that is still open does not stand in the way of declaring.
        game.roll(procedure, action, actor, targets, owed=True)
        return
    # It must be a legal action now, and cost nothing yet.
    with game.rehearsal(*filter(None, (actor, target))):
        prepare(game, declared, actor, {})
    encounter.declared[actor.id] = declared
    game.record(facts.ActionDeclared(actor, declared.command, target, quoted(request.label)))
    if request.gear and game.revision >= 2:
        # The GM needs it, to judge whether it suits.
        game.record(facts.GearNamed(actor, item_of(actor, request.gear), target))
    for fact in carried:
        game.record(fact)


@command("POST encounters/{encounter_id}/withdraw", in_the_open=True)
def withdraw(game: Game, request: Withdrawal) -> None:
    """Withdraw a declaration"""
    encounter = roster.in_path(game)
    actor = game.actor(request.actor)
    if actor.id not in encounter.without(() if game.caller.is_gm else encounter.hidden).declared:
        raise Illegal("nothing_declared", say("has_declared_nothing", actor=actor))
    declared = encounter.declared.pop(actor.id)
    target = judging.target_of(game, declared)
    game.record(facts.DeclarationWithdrawn(actor, target))
    if declared.judged:
        game.record(facts.JudgmentsDropped(judging.in_words(declared, declared.judged), target))
