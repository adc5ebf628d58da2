"""Melee, ranged and magic attacks."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Annotated, ClassVar

from pydantic import Field

from app.games.surge_d20.actions import ActionRequest, spend_slot
from app.games.surge_d20.ammunition import fire, weapon_of
from app.games.surge_d20.arsenal import Slot, Weapon
from app.games.surge_d20.attributes import DEFENSE, AttackKind, Versus, attribute_label
from app.games.surge_d20.d20 import D20Test, prepare_test
from app.games.surge_d20.death_spiral import after_a_late_blow
from app.games.surge_d20.facts.ammunition import AmmoLeft
from app.games.surge_d20.facts.harm import DamageAdded, DamageDealt, DamageDoubled
from app.games.surge_d20.facts.rolls import AttackRolled, PowerPaid
from app.games.surge_d20.game import Game, Roll, fight_of
from app.games.surge_d20.harm import Impact, bestow, impact_of, resist
from app.games.surge_d20.outcomes import Outcome
from app.games.surge_d20.pools import hurt
from app.games.surge_d20.scores import score
from app.games.surge_d20.sheet import Character
from app.games.surge_d20.soak import offer_soak
from app.games.surge_d20.strict_turns import require_a_place
from app.games.surge_d20.targets import require_able, require_in_play
from app.sdk import (
    OTHER_CHARACTER,
    SOME_CHARACTER,
    CharacterId,
    Flag,
    Illegal,
    Malformed,
    Model,
    Modifier,
    Name,
    OtherCharacterId,
    Procedure,
    RollOptions,
    Score,
    Text,
    command,
    refers_to,
    say,
    term,
)

NATURAL_20 = 20
MAX_GROUP = 50
UNARMED = Weapon(name="unarmed", kind=AttackKind.MELEE, damage=0)


class Blow(Model):
    actor: CharacterId
    target: OtherCharacterId
    weapon: Annotated[Name, refers_to("sheet/weapons")] | None = None
    """Its id or name. The first on the sheet unless set."""
    versus: Versus | None = None
    """For a magic weapon, if not what the sheet says."""
    surge: Flag = False
    """Adds 1d6, and costs 1d4 Stress at once."""
    modifier: Score = 0
    """For the situation."""


class Attack(ActionRequest, Blow):
    example = {"actor": SOME_CHARACTER, "target": OTHER_CHARACTER, "weapon": "sword"}


class GroupAttack(RollOptions):
    attacks: Annotated[list[Blow], Field(min_length=1, max_length=MAX_GROUP)]
    waive_slot: Flag = False
    """They take no slots, and need not be on their count."""

    example = {"attacks": [{"actor": OTHER_CHARACTER, "target": SOME_CHARACTER}]}


class AttackRoll(Procedure[int | None]):
    """`play` gives the damage, or None on a miss."""

    kind: ClassVar[str] = "attack"

    test: D20Test
    arms: Text
    bonus: Modifier | None = None
    impact: Impact
    # For a Power: its cost, in words.
    paid: Text = ""
    # For a weapon with a capacity: what this attack has left in it.
    ammo_left: int | None = None

    def grade(self, face: int, total: int) -> Outcome:
        if face == NATURAL_20:
            return Outcome.CRITICAL_HIT
        return Outcome.HIT if self.test.meets(face, total) is Outcome.SUCCESS else Outcome.MISS

    def play(self, roll: Roll, game: Game) -> int | None:
        actor, target = roll.actor, roll.targets[0]
        if self.paid:
            game.record(PowerPaid(actor, self.paid))
        if self.ammo_left is not None:
            game.record(AmmoLeft(actor, self.arms, self.ammo_left))
            roll.warnings += [] if self.ammo_left else [say("last_of_the_ammo", weapon=self.arms)]
        outcome = self.test.roll(roll, game, partial(AttackRolled, target=target, arms=self.arms), self.grade).outcome
        if outcome is Outcome.MISS:
            return None
        damage = max(0, self.impact.damage + (self.bonus.value if self.bonus else 0))
        if self.bonus:
            game.record(DamageAdded(actor, self.arms, self.impact.damage, self.bonus.label, self.bonus.value, damage))
        elif damage:
            game.record(DamageDealt(actor, self.arms, damage))
        if outcome is Outcome.CRITICAL_HIT and damage:
            game.record(DamageDoubled(actor, before=damage, after=2 * damage))
            damage *= 2
        damage = resist(game, target, damage, self.impact.resisted_by, actor)
        return offer_soak(roll, game, target, damage, self.impact.track)

    def apply(self, roll: Roll, game: Game, result: int | None) -> None:
        if result is not None:
            target, seen = roll.targets[0], roll.actor.is_open
            if self.impact.damage or self.bonus:
                hurt(game, target, result, self.impact.track, seen=seen)
                if not target.vitality:
                    after_a_late_blow(game, target, roll.encounter)
            bestow(game, target, self.impact, seen=seen)

    def odds(self, roll: Roll, game: Game) -> Mapping[str, Fraction]:
        return self.test.odds(self.grade, [Outcome.CRITICAL_HIT, Outcome.HIT, Outcome.MISS])


def prepare_attack(
    game: Game, actor: Character, target: Character, weapon: Weapon, impact: Impact, blow: Blow | ActionRequest
) -> AttackRoll:
    if target is actor:
        raise Illegal("own_target", say("own_target", actor=actor), field="target")
    require_in_play(target, "target")
    test = prepare_test(game, actor, weapon.kind.attribute, surge=blow.surge, modifier=blow.modifier)
    test.target_is_open = target.is_open
    if weapon.kind is AttackKind.MAGIC:
        versus = weapon.versus or Versus.MIND
        test.target_name = term("versus", versus)
        test.target_number = game.house_rules.magic_defense_base + score(game, target, versus.attribute)
    else:
        test.target_name = attribute_label(DEFENSE)
        test.target_number = score(game, target, DEFENSE)
    adds = weapon.bonus
    bonus = Modifier(label=attribute_label(adds), value=score(game, actor, adds)) if adds else None
    return AttackRoll(test=test, arms=_name_of(weapon), bonus=bonus, impact=impact)


def _name_of(weapon: Weapon) -> Text:
    return say("bare_hands") if weapon is UNARMED else weapon.name


def _swing(game: Game, actor: Character, blow: Blow, options: RollOptions) -> None:
    target, weapon = game.character(blow.target, "target"), _weapon(actor, blow)
    impact = impact_of(game, weapon.damage, weapon.damage_type, weapon.track)
    aimed = weapon.model_copy(update={"versus": blow.versus}) if blow.versus else weapon
    procedure = prepare_attack(game, actor, target, aimed, impact, blow)
    if weapon.capacity:
        fire(game, actor, weapon)
        procedure.ammo_left = weapon.loaded
    game.roll(procedure, options, actor, [target])


def _weapon(actor: Character, blow: Blow) -> Weapon:
    weapon = weapon_of(actor, blow.weapon) if blow.weapon else next(iter(actor.weapons), UNARMED)
    if blow.versus and weapon.kind is not AttackKind.MAGIC:
        raise Malformed("versus", say("not_magic", weapon=_name_of(weapon)))
    return weapon


@command("POST rolls/attack")
def attack(game: Game, request: Attack) -> None:
    """Attack

    A Main action in an encounter. The attacker may Reroll a miss, then the victim may Soak, then it lands.
    """
    actor = game.actor(request.actor)
    require_able(actor)
    _swing(game, actor, request, request)
    require_a_place(game, actor, [game.characters[request.target]], waived=request.waive_slot)
    spend_slot(game, actor, Slot.MAIN, waived=request.waive_slot)


@command("POST rolls/group-attack", who="gm")
def group_attack(game: Game, request: GroupAttack) -> None:
    """Make a group's attacks at once

    Each is a roll of its own. Those still to act on the current count spend their Main ahead of their turn.
    """
    for blow in request.attacks:
        actor = game.actor(blow.actor, "attacks")
        require_able(actor)
        _swing(game, actor, blow, request)
        if not request.waive_slot and not _spend_main_early(game, actor):
            spend_slot(game, actor, Slot.MAIN)


def _spend_main_early(game: Game, actor: Character) -> bool:
    fight = fight_of(game, actor)
    if fight is None or fight.current is None:
        return False
    seat = fight.seat(actor.id)
    if seat.passed or seat.count != fight.seat(fight.current).count:
        return False
    if seat.main < 0:
        raise Illegal("slot_spent", say("slot_spent", actor=actor, slot=Slot.MAIN), field="attacks")
    seat.main -= 1
    return True
