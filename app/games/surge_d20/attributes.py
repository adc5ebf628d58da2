"""The attributes that the game's text names, and which of them each rule uses."""

from typing import Annotated

from pydantic import AfterValidator, Field

from app.sdk import Name, Phrase, Score, Text, Word, gm_only, invalid, name_key, say, term


class Attribute(Word):
    FORCE = "force"
    FOCUS = "focus"
    FRAME = "frame"
    AGILITY = "agility"
    WARDING = "warding"
    INTELLECT = "intellect"
    METHOD = "method"
    DISCIPLINE = "discipline"
    INSIGHT = "insight"
    INSTINCT = "instinct"
    PRESENCE = "presence"


# As plain names, since a sheet may add its own.
ATTRIBUTES = tuple(attribute.value for attribute in Attribute)
DEFENSE = "defense"

_LABELS = {name: term("attribute", name) for name in ATTRIBUTES} | {DEFENSE: term("attribute", "defense")}
# A Power or an effect may name one with a capital.
_LABELS |= {name.title(): label for name, label in _LABELS.items()}


def attribute_name(typed: str) -> str:
    """The game's text also calls Warding "Armour"."""
    return "warding" if name_key(typed) == "armor" else typed


def _respell(scores: dict[str, int]) -> dict[str, int]:
    if tuple(scores) == ATTRIBUTES:
        return scores
    respelled = {attribute_name(name): value for name, value in scores.items()}
    if len(respelled) < len(scores):
        raise invalid("", "Warding is given twice: Armour is another name for it", say("warding_twice"))
    return respelled


Scores = Annotated[dict[Name, Score], Field(max_length=100), AfterValidator(_respell)]


class AttackKind(Word):
    """`hacking` is the same as `magic`."""

    MELEE = "melee"
    RANGED = "ranged"
    MAGIC = "magic"

    @classmethod
    def other_spellings(cls) -> dict[str, str]:
        return {"hacking": "magic"}

    @property
    def attribute(self) -> str:
        return {"melee": "force", "ranged": "focus", "magic": "intellect"}[self]


class Versus(Word):
    """What magic is rolled against: Mind is Discipline, and Reflex is Agility."""

    MIND = "mind"
    REFLEX = "reflex"

    @classmethod
    def other_spellings(cls) -> dict[str, str]:
        return {"discipline": "mind", "agility": "reflex"}

    @property
    def attribute(self) -> str:
        return {"mind": "discipline", "reflex": "agility"}[self]


class DamageType(Word):
    KINETIC = "kinetic"
    ENERGY = "energy"
    PSYCHE = "psyche"

    @property
    def resisted_by(self) -> str:
        return {"kinetic": "warding", "energy": "agility", "psyche": "discipline"}[self]


class Track(Word):
    """The bar that damage or healing lands on."""

    VITALITY = "vitality"
    STRESS = "stress"


def attribute_label(attribute: str) -> Text:
    """A sheet's own attributes keep their spelling."""
    return _LABELS.get(attribute, attribute)


def signed(label: Text, value: int) -> Phrase:
    term = say("signed", label=label, value=value)
    # A secret effect's number is as secret as its name.
    return gm_only(term) if type(label) is Phrase and label.shown is None else term


def attribute_in_words(typed: str) -> Text | None:
    """As the value of a setting, where English keeps the spelling that was typed."""
    key = name_key(attribute_name(typed))
    if key not in ATTRIBUTES:
        return None
    return say("attribute_as_typed", attribute=Attribute(key), typed=typed.replace("_", " "))
