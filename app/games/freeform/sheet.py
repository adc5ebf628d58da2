"""A sheet: named stats, counters and an inventory."""

from typing import Annotated, Any, Self

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from app import sdk
from app.sdk import Gauge, Model, Name, Number, invalid, name_key, plain_key, say
from app.sdk.kits import counters, inventory, turns
from app.sdk.kits.counters import Counters
from app.sdk.kits.inventory import Inventory
from app.sdk.kits.items import Item

MAX_STATS = 200


def _check_names(sent: Any, validate: ValidatorFunctionWrapHandler) -> dict[str, float]:
    """Notation finds a stat whatever its case, accents or spacing, so no two may differ only by those."""
    stats: dict[str, float] = validate(sent)
    seen: dict[str, str] = {}
    # As they were sent, since two that differ by an outer space are one by now.
    for name in sent:
        if set(name_key(name)) & set("[]{}"):
            raise invalid(
                "",
                f'Notation cannot name "{name}", since it has a bracket or a brace',
                say("stat_has_brackets", name=name),
            )
        if (first := seen.setdefault(plain_key(name), name)) != name:
            message = f'"{first}" and "{name}" are one name, since case, accents and spacing do not count'
            raise invalid("", message, say("stats_are_one_name", first=first, name=name))
    return stats


class Sheet(Model):
    stats: Annotated[dict[Name, Number], Field(max_length=MAX_STATS), WrapValidator(_check_names)] = {}
    """Numbers that notation reads as `@name`, whatever its case or accents. With spaces or signs, write `@{name}`."""
    counters: Counters = None
    inventory: Inventory = None

    example = {
        "name": "Mira",
        "kind": "pc",
        "stats": {"str": 1, "dex": 3},
        "counters": [{"key": "hp", "label": "Hit points", "current": 11, "max": 11}],
        "inventory": [{"name": "Rope"}],
    }


class Character(Sheet, sdk.Character):
    effects: dict[str, turns.TimedEffect] | None = None

    @model_validator(mode="after")
    def _check_lists(self) -> Self:
        counters.check(self.counters, self.bars)
        inventory.check(self.inventory)
        return self

    def resources(self) -> list[Gauge]:
        return counters.gauges(self.counters)

    def items(self) -> list[Item]:
        return inventory.lines(self.inventory)
