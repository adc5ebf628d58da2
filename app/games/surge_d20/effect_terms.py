"""What an effect does, and how long it lasts."""

from collections.abc import Iterable
from typing import Self

from pydantic import model_validator

from app import sdk
from app.games.surge_d20.attributes import DamageType, Scores, attribute_label, signed
from app.sdk import Amount, Flag, Illegal, Phrase, Text, Word, distinct, gm_only, invalid, label_of, say
from app.sdk.kits import effects, turns

# Of the effects in an encounter, on a character or from one Power.
MAX_MODIFIERS = 600


class Duration(Word):
    ONE_ROUND = "one_round"
    END_OF_NEXT_TURN = "end_of_next_turn"
    ENCOUNTER = "encounter"


class Workings(effects.Terms):
    """All of an effect's terms but its duration."""

    rounds: turns.Rounds | None = None
    """With `one_round`, for an effect that lasts several."""
    modifiers: Scores = {}
    """Added to the target's attributes, or to its `defense`, while it lasts."""
    damage: Amount | None = None
    """Lands as each of the target's turns starts, and may be Soaked."""
    damage_type: DamageType | None = None
    """With none, the damage is not resisted."""
    healing: Amount | None = None
    """Vitality that comes back as each of the target's turns starts."""

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        if self.damage_type and not self.damage:
            raise invalid("damage_type", "This goes with `damage`", say("goes_with", other=label_of("field", "damage")))
        if self.damage and self.healing:
            raise invalid(
                "healing",
                "An effect deals damage or heals, not both",
                say("not_with", other=label_of("field", "damage")),
            )
        distinct(self.modifiers, "modifiers")
        return self


class EffectTerms(turns.Timed, Workings):
    duration: Duration
    """It waits for its target's next encounter, if none is running."""
    # Not a `Duration`: sheets are read back, and a client of release 0.1.0 fails on a value that it does not know.
    until_ended: Flag | None = None
    """With the duration `encounter`: it outlasts that, and needs none. This is a condition."""

    @model_validator(mode="after")
    def _check_duration(self) -> Self:
        turns.check_rounds(self.rounds, self.duration)
        if self.until_ended and self.duration is not Duration.ENCOUNTER:
            raise invalid("until_ended", "This goes with the duration encounter", say("only_for_the_encounter"))
        return self

    @property
    def is_timed(self) -> bool:
        return not self.until_ended

    @property
    def is_harmful(self) -> bool:
        return bool(self.damage) or any(value < 0 for value in self.modifiers.values())

    def described(self, how_long: Text, *, is_open: bool) -> Phrase:
        numbers = [signed(attribute_label(name), value) for name, value in self.modifiers.items()]
        if self.damage:
            numbers.append(say("damage_each_turn", damage=self.damage, damage_type=self.damage_type))
        if self.healing:
            numbers.append(say("healing_each_turn", healing=self.healing))
        return say("effect_detail", modifiers=numbers if is_open else gm_only(numbers), how_long=how_long)


class Effect(EffectTerms, turns.TimedEffect):
    def detail(self, target: sdk.Character) -> Text:
        return self.described(self.how_long(), is_open=target.is_open)


def terms_of(effect: EffectTerms) -> dict[str, object]:
    return {field: getattr(effect, field) for field in EffectTerms.model_fields}


def require_few_modifiers(terms: Iterable[EffectTerms]) -> None:
    if sum(len(each.modifiers) for each in terms) > MAX_MODIFIERS:
        raise Illegal("too_many_effects", say("too_many_modifiers", limit=MAX_MODIFIERS))
