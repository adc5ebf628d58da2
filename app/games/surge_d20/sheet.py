"""A character: attributes, Vitality, Stress, Luck and Death Counters."""

from collections.abc import Collection
from typing import Annotated, Self

from pydantic import Field, model_validator

from app import sdk
from app.games.surge_d20.arsenal import Power, Weapon
from app.games.surge_d20.attributes import ATTRIBUTES, DEFENSE, Attribute, Scores
from app.games.surge_d20.effect_terms import Effect
from app.games.surge_d20.house_rules import CountersClear
from app.games.surge_d20.near_misses import ALSO_ENGLISH, new_attributes, unknown_attributes
from app.sdk import (
    Amount,
    Bar,
    Doc,
    Flag,
    Gauge,
    Line,
    Model,
    Score,
    Text,
    Word,
    distinct,
    invalid,
    name_key,
    plain_key,
    say,
)
from app.sdk.kits import counters, inventory
from app.sdk.kits.counters import Counters
from app.sdk.kits.inventory import Inventory
from app.sdk.kits.items import Item

DEADLY_COUNTERS = 3
MAX_WEAPONS = 100


def base_luck(instinct: int) -> int:
    return max(1, 1 + instinct // 2)


class SoakChoice(Word):
    """A standing answer to Soak: ask each time, never, or when it keeps the character from being Downed."""

    ASK = "ask"
    NEVER = "never"
    IF_DOWNED = "if_downed"


class Status(Word):
    DOWNED = "downed"
    PRONE = "prone"
    STABLE = "stable"
    BROKEN = "broken"
    DEAD = "dead"
    DEFEATED = "defeated"


class Sheet(Model):
    attributes: Scores = {}
    """force, focus, frame, agility, warding, intellect, method, discipline, insight, instinct and presence,
    each 0 if left out, and any of the sheet's own."""
    defense: Score
    max_vitality: Annotated[Amount, Field(ge=1)]
    vitality: Amount | None = None
    """Full unless set."""
    max_stress: Amount = 0
    """With 0, the character has no Stress to spend or lose."""
    stress: Amount | None = None
    """What is left: the bar empties. Full unless set."""
    luck: Amount | None = None
    """The base pool unless set."""
    speed: Amount | None = None
    """In any unit. With none, a Move's distance is not checked."""
    flaw: Line | None = None
    soak: SoakChoice = SoakChoice.ASK
    pc_rules: Flag = False
    """For an NPC: it has Luck, Surge and death rolls, as a PC does."""
    weapons: Annotated[list[Weapon], Field(max_length=MAX_WEAPONS)] = []
    powers: Annotated[list[Power], Field(max_length=100)] = []
    counters: Counters = None
    inventory: Inventory = None

    example = {
        "name": "Kira",
        "kind": "pc",
        "attributes": {"force": 3, "agility": 1, "warding": 2, "intellect": 2, "instinct": 4},
        "defense": 13,
        "max_vitality": 20,
        "max_stress": 10,
        "speed": 6,
        "flaw": "Greedy",
        "weapons": [{"id": "sword", "name": "Sword", "kind": "melee", "damage": 5, "damage_type": "kinetic"}],
        "powers": [{"id": "bolt", "name": "Bolt", "stress_cost": 2, "attack": "magic", "damage": 6}],
        "counters": [{"key": "credits", "label": "Credits", "current": 20}],
        "inventory": [{"name": "Rope"}],
    }


class Character(Sheet, sdk.Character):
    vitality: Amount
    stress: Amount
    luck: Amount
    death_counters: Annotated[int, Field(strict=True, ge=0, le=DEADLY_COUNTERS)] = 0
    """At 3 the character is dead."""
    prone: Flag = False
    stable: Flag = False
    effects: dict[str, Effect] | None = None

    bars = (
        Bar("vitality", maximum="max_vitality", health=True),
        Bar("stress", maximum="max_stress", health=True),
        Bar("luck"),
        Bar("death_counters"),
    )
    owner_edits = ("flaw", "soak")
    fixed_by_approval = ("flaw",)

    @classmethod
    def complete(cls, sheet: Doc) -> Doc:
        instinct = next((n for name, n in sheet.get("attributes", {}).items() if name_key(name) == "instinct"), 0)
        lucky = sheet.get("kind") == "pc" or sheet.get("pc_rules")
        luck, prone = (base_luck(instinct), sheet.get("vitality") == 0) if lucky else (0, False)
        return super().complete({"luck": luck, "prone": prone, "max_stress": 0} | sheet)

    @classmethod
    def respelled(cls, sheet: Doc, before: Self | None) -> Doc:
        """`Agilité` is Agility, unless the sheet has Agility beside it, or had an attribute of that name already."""
        given = sheet.get("attributes", {})
        own = {plain_key(name) for name in before.attributes} - set(ATTRIBUTES) if before else set()
        taken, scores = set(map(name_key, given)), {}
        if not any(
            Attribute.meant_by(name) for name in taken - {*ATTRIBUTES, *ALSO_ENGLISH} if plain_key(name) not in own
        ):
            own |= ALSO_ENGLISH
        for name, score in given.items():
            meant = Attribute.meant_by(name)
            is_translated = meant and meant not in taken and plain_key(name) not in own
            scores[meant if is_translated else name] = score
            taken.add(meant or name)
        return sheet | {"attributes": scores} if given else sheet

    @model_validator(mode="after")
    def _check_sheet(self) -> Self:
        if tuple(self.attributes)[: len(ATTRIBUTES)] != ATTRIBUTES or len(self.attributes) > len(ATTRIBUTES):
            self._spell_attributes()
        distinct((item.key for item in (*self.weapons, *self.powers)), "powers" if self.powers else "weapons")
        if self.counters:
            counters.check(self.counters, self.bars)
        if self.inventory:
            inventory.check(self.inventory, self.weapons, self.powers)
        return self

    def _spell_attributes(self) -> None:
        distinct(self.attributes, "attributes")
        keys = {name: name_key(name) for name in self.attributes}
        if DEFENSE in keys.values():
            raise invalid("attributes", "Defense is a field of its own", say("defense_is_apart"))
        spelled = {key if key in ATTRIBUTES else name: self.attributes[name] for name, key in keys.items()}
        self.attributes = dict.fromkeys(ATTRIBUTES, 0) | spelled
        if len(self.attributes) > 100:
            raise invalid("attributes", "A sheet has at most 100, the game's own included", say("too_many_attributes"))

    def follow_vitality(self, was: int, counters_clear: CountersClear) -> None:
        """What goes with falling to 0, and with rising from it."""
        if not self.vitality:
            self.prone |= self.plays_as_pc
        elif not was:
            self.stable = False
            # Standing up costs the Move, and outside an encounter there is none to spend.
            self.prone &= self.encounter is not None
            if counters_clear is CountersClear.ON_RECOVERY:
                self.death_counters = 0

    @property
    def plays_as_pc(self) -> bool:
        return self.is_pc or self.pc_rules

    @property
    def is_dead(self) -> bool:
        return self.death_counters >= DEADLY_COUNTERS

    @property
    def is_downed(self) -> bool:
        return not self.vitality and self.plays_as_pc and not self.is_dead

    @property
    def is_defeated(self) -> bool:
        return not self.vitality and not self.plays_as_pc and not self.is_dead

    @property
    def is_out(self) -> bool:
        """Its turns are skipped."""
        return self.is_dead or self.is_defeated

    @property
    def is_dying(self) -> bool:
        return self.is_downed and not self.stable

    @property
    def base_luck(self) -> int:
        return base_luck(self.attributes["instinct"])

    @property
    def has_luck(self) -> bool:
        return self.plays_as_pc and self.luck > 0 and not self.is_dead

    def statuses(self) -> list[str]:
        downed = self.is_downed
        held = super().statuses()
        if downed:
            held.append(Status.DOWNED)
        if self.prone and not self.is_out:
            held.append(Status.PRONE)
        if downed and self.stable:
            held.append(Status.STABLE)
        if self.max_stress and not self.stress:
            held.append(Status.BROKEN)
        if self.is_dead:
            held.append(Status.DEAD)
        if self.is_defeated:
            held.append(Status.DEFEATED)
        return held

    @classmethod
    def told_by(cls, statuses: Collection[str]) -> Doc:
        dead, defeated, downed = (status in statuses for status in (Status.DEAD, Status.DEFEATED, Status.DOWNED))
        fallen = {"is_dead": dead, "is_defeated": defeated, "is_out": dead or defeated, "is_downed": downed}
        return fallen | {"is_dying": downed and Status.STABLE not in statuses}

    def resources(self) -> list[Gauge]:
        vitality, stress, luck, marks = super().resources()
        marks.max = DEADLY_COUNTERS
        pools = [vitality, *([stress] if self.max_stress else []), *([luck, marks] if self.plays_as_pc else [])]
        return pools + counters.gauges(self.counters) if self.counters else pools

    def items(self) -> list[Item]:
        listed: list[Weapon | Power] = [*self.weapons, *self.powers]
        return [Item(item.key, item.name, item.detail) for item in listed] + inventory.lines(self.inventory)

    def warnings(self) -> list[Text]:
        named = [power.resistance for power in self.powers if power.resistance]
        named += [name for power in self.powers if power.effect for name in power.effect.modifiers]
        return new_attributes(self.attributes) + unknown_attributes(named, self.attributes)
