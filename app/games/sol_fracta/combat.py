"""An attack: one roll for the action, then one for the damage to both sides."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, ClassVar, NamedTuple

from pydantic import Field

from app.games.sol_fracta import facts
from app.games.sol_fracta.action import ActionRequest, ActionRoll, Graded, finish_action
from app.games.sol_fracta.consequences import Consequence
from app.games.sol_fracta.damage import Blows, DamagePlan, WeaponDie, plan_damage
from app.games.sol_fracta.effect_terms import DamageDice
from app.games.sol_fracta.game import Game, Roll
from app.games.sol_fracta.gear import Gear, GearKind, WeaponName
from app.games.sol_fracta.grading import SIDES, Outcome
from app.games.sol_fracta.preparation import prepare_action, require_able, require_no_exchange
from app.games.sol_fracta.ranges import DirectRange, Zone, is_direct, zones_off
from app.games.sol_fracta.sheet import Character
from app.games.sol_fracta.table import DamageDie
from app.games.sol_fracta.wear import degrade, item_of, take_hit
from app.sdk import (
    OTHER_CHARACTER,
    SOME_CHARACTER,
    DiceNeeded,
    Flag,
    Illegal,
    Malformed,
    Modifier,
    OtherCharacterId,
    Text,
    command,
    say,
)
from app.sdk.kits import effects


class Attack(ActionRequest):
    target: OtherCharacterId
    weapons: Annotated[list[WeaponName], Field(max_length=2)] | None = None
    """Ids or names. The first intact weapon unless set; an empty list is unarmed."""
    range: Zone | None = None
    """The encounter's unless set, and otherwise optimal."""
    surprise: Flag = False
    """The target does not see it coming: maximum damage, past its shield and bypassable armor."""
    helpless: Flag = False
    """The target cannot defend itself: as a surprise, and it deals no return damage."""
    damage_dice: DamageDice | None = None
    """How many dice the first weapon rolls, whatever its own number or an effect says."""

    judgments: ClassVar[Sequence[str]] = (*ActionRequest.judgments, "range", "surprise", "helpless", "damage_dice")
    example = {"actor": SOME_CHARACTER, "target": OTHER_CHARACTER, "essence": "biological", "skill": "Strength"}


class Struck(NamedTuple):
    graded: Graded
    blows: Blows
    strikes_back: bool
    reaches_back: bool


class AttackRoll(ActionRoll[Struck]):
    kind: ClassVar[str] = "attack"
    # Whether the target strikes back goes by the reach of its weapons.
    secret_dice: ClassVar[Sequence[str]] = ("damage",)

    arms: Text
    # Only of the weapons in direct range.
    weapon_dice: list[WeaponDie]
    range: Zone | None = None
    direct_range: DirectRange
    surprise: bool
    helpless: bool
    # In an exchange, a target that is dropped meanwhile still strikes back.
    declared: bool

    def play(self, roll: Roll, game: Game) -> Struck:
        target = roll.targets[0]
        strikes_back = not self.helpless and (self.declared or target.is_up)
        reaches = self._reaches_back(target)

        def plan(outcome: Outcome) -> DamagePlan:
            return plan_damage(
                outcome, self.weapon_dice, surprise=self.surprise, strikes_back=strikes_back, reaches_back=reaches
            )

        if not self.weapon_dice:
            roll.warnings.append(say("hit_will_be_indirect"))
        deed = say("attacks", target=target, arms=self.arms)
        graded = self.action.roll(roll, game, deed, lambda outcome: _needs(plan(outcome)))
        # Once damage dice are asked for, they stay the right ones whatever befalls the target.
        strikes_back, reaches = roll.recall("strikes_back", strikes_back), roll.recall("reaches_back", reaches)
        planned = plan(graded.outcome)
        dice = roll.throw(*_needs(planned)) if planned.sides else []
        return Struck(graded, planned.split([die.face for die in dice]), strikes_back, reaches)

    def apply(self, roll: Roll, game: Game, result: Struck) -> None:
        actor, target, outcome = roll.actor, roll.targets[0], result.graded.outcome
        if result.blows.dealt and result.blows.taken and not self.surprise:
            _show_split(roll, game, result.blows)
        if result.blows.dealt:
            self._deal(game, actor, target, result.blows)
        elif outcome.succeeds:
            _indirect(game, actor, target)
        answered = outcome.owes_consequence and result.strikes_back
        if answered and result.reaches_back:
            faces = result.blows.taken
            game.record(facts.StrikesBack(target, faces, total=sum(faces)))
            # One Wound an action at most.
            take_hit(game, actor, sum(faces), can_wound=not result.graded.spent_all)
        elif answered:
            _indirect(game, actor, actor)
        finish_action(game, actor, result.graded, owed=outcome.owes_consequence and not answered)

    def _deal(self, game: Game, actor: Character, target: Character, blows: Blows) -> None:
        faces = [face for _, face in blows.dealt]
        game.record(facts.Hits(actor, target, faces, total=sum(faces), maximum=self.surprise))
        take_hit(game, target, sum(faces), surprised=self.surprise)
        by_weapon: Counter[str | None] = Counter()
        for weapon, face in blows.dealt:
            by_weapon[weapon] += face
        for item in actor.intact(GearKind.WEAPON):
            if by_weapon[item.key] >= item.nd:
                degrade(game, actor, item, 1)

    def _reaches_back(self, target: Character) -> bool:
        if not target.is_pc and not any(item.kind is GearKind.WEAPON for item in target.gear):
            return True
        zones = [weapon.optimal for weapon in target.intact(GearKind.WEAPON)] or [Zone.MELEE]
        return any(is_direct(zone, self.range, self.direct_range) for zone in zones)


def _needs(plan: DamagePlan) -> list[DiceNeeded]:
    return [DiceNeeded(purpose="damage", sides=sides) for sides in plan.sides]


def _show_split(roll: Roll, game: Game, blows: Blows) -> None:
    thrown = [die.face for die in roll.dice if die.purpose == "damage"]
    cut = sum(thrown) - sum(blows.taken) - sum(face for _, face in blows.dealt)
    game.record(facts.DamageSplit(roll.actor, thrown, last=thrown[-1], held_to=thrown[-1] - cut if cut else None))


def _indirect(game: Game, actor: Character, victim: Character) -> None:
    game.record(facts.HitFromAfar(victim))
    game.ask(Consequence(cause=say("indirect_hit"), victim=victim.id), actor)


def prepare_attack(
    game: Game, actor: Character, target: Character, request: Attack, *, target_was_up: bool | None = None
) -> AttackRoll:
    """`target_was_up` is for an attack that was declared earlier, in an exchange."""
    if target is actor:
        raise Illegal("own_target", say("own_target", actor=actor), field="target")
    rules, weapons = game.house_rules, _weapons(actor, request)
    zone = request.range
    if zone is None and actor.encounter and actor.encounter == target.encounter:
        zone = game.encounters[actor.encounter].range_between(actor, target)
    off = max(zones_off(optimal, zone) for optimal in [w.optimal for w in weapons] or [Zone.MELEE])
    helpless = request.helpless or not (target.is_up if target_was_up is None else target_was_up)
    action = prepare_action(
        game,
        actor,
        request,
        weapons=weapons,
        edges=[Modifier(label=say("range"), value=-off)] if off else [],
    )
    return AttackRoll(
        action=action,
        arms=say("arms", weapons=weapons),
        weapon_dice=_weapon_dice(game, weapons, zone, request.damage_dice or _dice_by_effect(game, actor)),
        range=zone,
        direct_range=rules.direct_range,
        surprise=request.surprise or helpless,
        helpless=helpless,
        declared=target_was_up is not None,
    )


def _weapons(actor: Character, request: Attack) -> list[Gear]:
    if request.weapons is None:
        return actor.intact(GearKind.WEAPON)[:1]
    weapons = [item_of(actor, typed, "weapons") for typed in request.weapons]
    if len({weapon.key for weapon in weapons}) < len(weapons):
        raise Malformed("weapons", say("weapon_listed_twice"))
    for weapon in weapons:
        if weapon.kind is not GearKind.WEAPON:
            raise Illegal("not_a_weapon", say("not_a_weapon", item=weapon), field="weapons")
        if not weapon.nd:
            raise Illegal("destroyed", say("weapon_destroyed", item=weapon), field="weapons")
    return weapons


def _dice_by_effect(game: Game, actor: Character) -> int | None:
    for effect in reversed(effects.on(game, actor)):
        if effect.damage_dice:
            effects.applied(game, effect)
            return int(effect.damage_dice)
    return None


def _weapon_dice(game: Game, weapons: list[Gear], zone: Zone | None, first_count: int | None) -> list[WeaponDie]:
    rules = game.house_rules
    if not weapons:
        return [WeaponDie()] * (first_count or 1) if is_direct(Zone.MELEE, zone, rules.direct_range) else []
    dice: list[WeaponDie] = []
    for weapon in weapons:
        if is_direct(weapon.optimal, zone, rules.direct_range):
            sides = weapon.nd if rules.damage_die is DamageDie.WEAPON_ND else SIDES
            count = (first_count if weapon is weapons[0] else None) or weapon.damage_dice or 1
            dice += [WeaponDie(weapon=weapon.key, sides=sides)] * count
    return dice


@command("POST rolls/attack")
def attack(game: Game, request: Attack) -> None:
    """Attack

    Rolls the action, offers EV if that could better it, then rolls and applies the damage to both sides.
    """
    actor, target = game.actor(request.actor), game.character(request.target, "target")
    require_able(actor)
    require_no_exchange(game, actor, target)
    game.roll(prepare_attack(game, actor, target, request), request, actor, [target])
