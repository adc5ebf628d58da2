"""What the GM does directly. Each goes through the same rules as a roll's effects."""

from typing import Annotated

from pydantic import Field

from app.games.sol_fracta import facts
from app.games.sol_fracta.action import Difficulty
from app.games.sol_fracta.consequences import wear_down
from app.games.sol_fracta.effect_terms import Count, DamageDice
from app.games.sol_fracta.exchanges import RollKind
from app.games.sol_fracta.game import Game
from app.games.sol_fracta.gear import GearName
from app.games.sol_fracta.preparation import require_roller
from app.games.sol_fracta.ranges import Zone
from app.games.sol_fracta.sheet import Essence, FatigueRuling
from app.games.sol_fracta.vital_energy import lose_ev, regain_ev
from app.games.sol_fracta.wear import item_of, take_hit
from app.sdk import (
    SOME_CHARACTER,
    Amount,
    CharacterId,
    Flag,
    Illegal,
    Name,
    OneCharacter,
    command,
    find_name,
    refers_to,
    say,
)
from app.sdk.kits import roll_requests


class RollRequest(roll_requests.RollRequest):
    """What is left out is the player's to choose."""

    command: RollKind = RollKind.CHECK
    essence: Essence | None = None
    skill: Annotated[Name, refers_to("sheet/skills")] | None = None
    """A character who lacks it counts it as 0."""
    difficulty: Difficulty | None = None
    advantage: Count | None = None
    disadvantage: Count | None = None
    target: CharacterId | None = None
    range: Zone | None = None
    surprise: Flag | None = None
    helpless: Flag | None = None
    damage_dice: DamageDice | None = None
    has_resource: Flag | None = None

    example = {"characters": [SOME_CHARACTER], "essence": "biological", "difficulty": -1, "label": "Climb the wreck"}


class Restore(OneCharacter):
    amount: Amount

    judged_by_handler = ("amount",)
    example = {"character": SOME_CHARACTER, "amount": 3}


class Damage(Restore):
    ignore_armor: Flag = False
    """Straight to EV, past shield and armor."""
    surprise: Flag = False
    """An ambush: past shields and bypassable armor. Nothing is rolled, so send the maximum as `amount`."""


class GearChange(OneCharacter):
    item: GearName
    """Its id or name."""
    amount: Annotated[int, Field(strict=True, ge=1, le=5)] = 1
    """How many steps: D6 to D4 is one."""

    example = {"character": SOME_CHARACTER, "item": "blade"}


class Fatigue(OneCharacter):
    ruling: FatigueRuling = FatigueRuling.STANDING

    example = {"character": SOME_CHARACTER, "ruling": "once"}


@command("POST roll-requests", who="gm")
def request_roll(game: Game, request: RollRequest) -> None:
    """Ask characters for a roll

    Each gets a decision that carries the GM's judgments. The player sends its `request` with the roll.
    """
    for id in request.characters:
        character = game.character(id, "characters")
        require_roller(character, "characters")
        if request.skill and game.revision >= 2:
            # If it could be either of two Skills, only the GM can say which.
            find_name(request.skill, character.skills, "skill")
    roll_requests.send(game, request)


@command("POST resources/damage")
def damage(game: Game, request: Damage) -> None:
    """Deal damage

    Shields and armor stop what they can, and the rest can Wound. For the GM and trusted players.
    """
    character = roll_requests.character_to_change(game, request.character, say("deal_damage_directly"))
    game.record(facts.HitDirectly(character, request.amount, request.surprise))
    if request.ignore_armor:
        lose_ev(game, character, request.amount)
    else:
        take_hit(game, character, request.amount, surprised=request.surprise)


@command("POST resources/restore")
def restore(game: Game, request: Restore) -> None:
    """Restore EV

    Up to the current maximum. For the GM and trusted players.
    """
    character = roll_requests.character_to_change(game, request.character, say("restore_ev_directly"))
    game.record(facts.RestoredDirectly(game.caller, character))
    regain_ev(game, character, request.amount)


@command("POST resources/degrade", who="gm")
def degrade(game: Game, request: GearChange) -> None:
    """Wear an item down

    Below D2 it is destroyed.
    """
    wear_down(game, game.character(request.character), request.item, request.amount)


@command("POST resources/repair", who="gm")
def repair(game: Game, request: GearChange) -> None:
    """Repair an item

    A step at a time, from destroyed up to D10, or D20 for a vehicle.
    """
    owner = game.character(request.character)
    item = item_of(owner, request.item)
    if item.nd == item.scale[-1]:
        raise Illegal("top_of_scale", say("top_of_scale", item=item, nd=item.nd, vehicle=item.vehicle), field="item")
    was, moved = item.nd, item.move(request.amount)
    game.record(facts.GearRepaired(owner, item, before=was, after=item.nd, amount=moved))


@command("POST resources/impose-fatigue", who="gm")
def impose_fatigue(game: Game, request: Fatigue) -> None:
    """Rule on a character's fatigue

    At 2 EV or less they roll at a disadvantage: `once`, or as a `standing` ruling. `none` lifts it.
    """
    character = game.character(request.character)
    require_roller(character, "character")
    if request.ruling is FatigueRuling.ONCE and not character.is_fatigued:
        raise Illegal("not_fatigued", say("not_fatigued", character=character), field="character")
    character.fatigue_ruling = request.ruling
    game.record(facts.FatigueRuled(character, request.ruling))
