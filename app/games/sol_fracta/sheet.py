"""A character: five Essences, Skills, Vital Energy and gear."""

from collections.abc import Collection
from typing import Annotated, Self

from pydantic import Field, model_validator

from app import sdk
from app.games.sol_fracta.effect_terms import Effect
from app.games.sol_fracta.gear import Gear, GearKind
from app.games.sol_fracta.table import Table
from app.sdk import Amount, Bar, Doc, Flag, Gauge, Model, Name, Word, distinct, invalid, plain_key, say
from app.sdk.kits import counters, inventory
from app.sdk.kits.counters import Counters
from app.sdk.kits.inventory import Inventory
from app.sdk.kits.items import Item

Rating = Annotated[int, Field(strict=True, ge=0, le=100)]

FATIGUE_EV = 2
MAX_GEAR = 100
_INITIALS = {"eb": "biological", "ep": "psychological", "es": "social", "ec": "cultural", "ee": "existential"}


class Essence(Word):
    """`EB`, `EP`, `ES`, `EC` and `EE` work too."""

    BIOLOGICAL = "biological"
    PSYCHOLOGICAL = "psychological"
    SOCIAL = "social"
    CULTURAL = "cultural"
    EXISTENTIAL = "existential"

    @classmethod
    def other_spellings(cls) -> dict[str, str]:
        return _INITIALS


def _essence_name(typed: str) -> str:
    return Essence.meant_by(typed) or plain_key(typed)


class Essences(Model):
    biological: Rating = 0
    psychological: Rating = 0
    social: Rating = 0
    cultural: Rating = 0
    existential: Rating = 0

    spell = _essence_name


class FatigueRuling(Word):
    """Whether fatigue is a disadvantage: not at all, on the next roll, or on every roll while it lasts."""

    NONE = "none"
    ONCE = "once"
    STANDING = "standing"


class Status(Word):
    FATIGUED = "fatigued"
    OUT_OF_ACTION = "out_of_action"
    LOST = "lost"


class Sheet(Model):
    essences: Essences | None = None
    """A PC needs them. NPCs never roll."""
    skills: Annotated[dict[Name, Rating], Field(max_length=200)] = {}
    max_ev: Amount
    ev: Amount | None = None
    """Full unless set."""
    gear: Annotated[list[Gear], Field(max_length=MAX_GEAR)] = []
    counters: Counters = None
    inventory: Inventory = None

    example = {
        "name": "Bo",
        "kind": "pc",
        "essences": {"biological": 3, "psychological": 2, "social": 1, "cultural": 1, "existential": 2},
        "skills": {"Strength": 2},
        "max_ev": 10,
        "gear": [
            {"id": "blade", "name": "Blade", "kind": "weapon", "nd": 6, "range": "melee"},
            {"id": "vest", "name": "Vest", "kind": "armor", "nd": 4},
        ],
        "counters": [{"key": "credits", "current": 20}],
        "inventory": [{"name": "Rope"}],
    }


class Character(Sheet, sdk.Character):
    ev: Amount
    wounds: Amount = 0
    """How many it has taken. Each has already lowered `max_ev`."""
    fresh_wounds: Amount | None = None
    """How many of them date from this cycle, neglect aside. A Near-Death Experience cancels one."""
    neglected: Flag = False
    """At 0 EV since this cycle began, with no care."""
    fatigue_ruling: FatigueRuling = FatigueRuling.NONE
    flashback_advantages: Amount = 0
    """Granted by the GM, for the next roll."""
    effects: dict[str, Effect] | None = None

    bars = (Bar("ev", maximum="max_ev", health=True),)
    granted_by_gm = ("flashback_advantages",)

    @model_validator(mode="after")
    def _check_sheet(self) -> Self:
        if self.is_pc and self.essences is None:
            raise invalid("essences", "A PC needs its Essences", say("pc_needs_essences"))
        distinct(self.skills, "skills")
        distinct((item.key for item in self.gear), "gear")
        if self.counters:
            counters.check(self.counters, (*self.bars, *Table.bars))
        if self.inventory:
            inventory.check(self.inventory, self.gear)
        return self

    @property
    def is_fatigued(self) -> bool:
        return self.is_pc and 0 < self.ev <= FATIGUE_EV

    @property
    def is_up(self) -> bool:
        return self.ev > 0

    @classmethod
    def told_by(cls, statuses: Collection[str]) -> Doc:
        return {"is_up": Status.OUT_OF_ACTION not in statuses}

    def intact(self, kind: GearKind) -> list[Gear]:
        """What is only carried is left out."""
        return [item for item in self.gear if item.kind is kind and item.nd and item.worn is not False]

    def resources(self) -> list[Gauge]:
        return super().resources() + counters.gauges(self.counters)

    def statuses(self) -> list[str]:
        holds = {Status.FATIGUED: self.is_fatigued, Status.OUT_OF_ACTION: not self.ev, Status.LOST: not self.max_ev}
        return super().statuses() + [status for status in holds if holds[status]]

    def items(self) -> list[Item]:
        return [Item(item.key, item.name, item.detail) for item in self.gear] + inventory.lines(self.inventory)
