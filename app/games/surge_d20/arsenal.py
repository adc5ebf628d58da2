"""Weapons and Powers. The game's text lists none, so they are data on the sheet."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from app.games.surge_d20.attributes import AttackKind, DamageType, Track, Versus, attribute_label
from app.games.surge_d20.effect_terms import EffectTerms
from app.sdk import Amount, Doc, Flag, Name, Phrase, Score, Word, invalid, label_of, say
from app.sdk.kits.items import Listed


class Slot(Word):
    """`standard` is the same as `main`."""

    MAIN = "main"
    MOVE = "move"
    MINOR = "minor"

    @classmethod
    def other_spellings(cls) -> dict[str, str]:
        return {"standard": "main"}


class OnSuccess(Word):
    """How much damage a successful Resistance roll still takes."""

    HALF = "half"
    NONE = "none"


class Weapon(Listed):
    kind: AttackKind
    damage: Amount
    damage_type: DamageType = DamageType.KINETIC
    precise: Flag | None = None
    """Adds Method to the damage. Ranged weapons are precise unless this is false."""
    versus: Versus | None = None
    """For magic. Mind unless set."""
    track: Track | None = None
    """Where its damage lands, if not where its type and the house rules put it."""
    capacity: Annotated[int, Field(strict=True, ge=1, le=1_000)] | None = None
    """How many attacks it makes between reloads. With none, it needs no ammunition."""
    loaded: Amount | None = None
    """How many it has left. Full unless set."""

    capped_by = {"loaded": "capacity"}

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.versus and self.kind is not AttackKind.MAGIC:
            raise invalid("versus", "Only magic is rolled against Mind or Reflex", say("only_for_magic"))
        if self.precise and self.kind is AttackKind.MAGIC:
            raise invalid("precise", "Magic adds nothing to its damage", say("not_for_magic"))
        if self.loaded is not None and self.loaded > (self.capacity or -1):
            capacity = label_of("field", "capacity")
            if not self.capacity:
                raise invalid("loaded", "This goes with `capacity`", say("goes_with", other=capacity))
            raise invalid("loaded", "It cannot be above capacity", say("not_above", other=capacity))
        if self.capacity and self.loaded is None:
            # Not by assignment, after which an import would take it as given.
            vars(self)["loaded"] = self.capacity
        return self

    def changed_in_play(self, sheet: Doc) -> Doc:
        if self.loaded is None or self.loaded == self.capacity or "capacity" not in sheet:
            return {}
        return {"loaded": min(self.loaded, sheet["capacity"])}

    @property
    def bonus(self) -> str | None:
        """The attribute that is added to its damage."""
        precise = self.kind is AttackKind.RANGED if self.precise is None else self.precise
        return "method" if precise else "force" if self.kind is AttackKind.MELEE else None

    @property
    def detail(self) -> Phrase:
        detail = say("weapon_detail", kind=self.kind, damage=self.damage, damage_type=self.damage_type)
        return say("with_ammo", detail=detail, loaded=self.loaded, capacity=self.capacity) if self.capacity else detail


class Power(Listed):
    """It has an `attack`, or calls for a `resistance` roll, or just works."""

    stress_cost: Amount = 0
    slot: Slot = Slot.MAIN
    """The action that it takes in an encounter."""
    once_per_turn: Flag = False
    """It can then be used on someone else's turn too, for the Minor."""
    attack: AttackKind | None = None
    versus: Versus | None = None
    """For a magic attack. Mind unless set."""
    resistance: Name | None = None
    """The attribute that each target rolls."""
    target_number: Score | None = None
    """For the Resistance rolls. Unless set, it is the total of the user's own Intellect check."""
    on_success: OnSuccess = OnSuccess.HALF
    damage: Amount = 0
    damage_type: DamageType | None = None
    """With none, the damage is not resisted."""
    healing: Amount = 0
    track: Track | None = None
    """Where its damage or healing lands, if not the usual place."""
    effect: EffectTerms | None = None
    """Put on each target that it works on."""

    @model_validator(mode="after")
    def _check_power(self) -> Self:
        if self.attack and self.resistance:
            raise invalid(
                "resistance",
                "A Power has an attack or a Resistance roll, not both",
                say("not_with", other=label_of("field", "attack")),
            )
        if self.versus and self.attack is not AttackKind.MAGIC:
            raise invalid("versus", "Only a magic attack is rolled against Mind or Reflex", say("only_for_magic"))
        if self.target_number is not None and not self.resistance:
            raise invalid(
                "target_number", "This goes with `resistance`", say("goes_with", other=label_of("field", "resistance"))
            )
        if self.damage and self.healing:
            raise invalid(
                "healing", "A Power deals damage or heals, not both", say("not_with", other=label_of("field", "damage"))
            )
        return self

    @property
    def detail(self) -> Phrase:
        traits = [
            self.attack and say("trait_attack", kind=self.attack),
            self.resistance and say("trait_resistance", attribute=attribute_label(self.resistance)),
            self.damage and say("trait_damage", damage=self.damage, damage_type=self.damage_type),
            self.healing and say("trait_healing", healing=self.healing),
            self.effect and say("trait_effect", name=self.effect.name),
            self.once_per_turn and say("trait_once_per_turn"),
        ]
        return say("power_detail", cost=self.stress_cost, traits=[trait for trait in traits if trait])
