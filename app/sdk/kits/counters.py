"""Numbers that no rule reads, such as credits or experience, and the command that moves any resource."""

from collections.abc import Callable, Collection, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from app.engine.facts.fact import Fact
from app.engine.facts.phrases import Text, label_of, quoted, say, term
from app.engine.game import Game, run_of
from app.engine.model.fields import (
    MAX_AMOUNT,
    SOME_CHARACTER,
    Amount,
    Line,
    Model,
    Name,
    distinct,
    invalid,
    name_key,
    pick,
    spelled_like,
)
from app.engine.model.references import CharacterId, refers_to
from app.engine.model.refusals import Illegal, Malformed
from app.engine.state.entities import Bar, Character, Gauge, Holder
from app.engine.state.ruleset import Command, command

__all__ = ["MAX_COUNTERS", "Counter", "Counters", "adjust_command", "check", "gauges"]

MAX_COUNTERS = 50

AnyGame = Game[Any, Any, Any, Any]


class Counter(Model):
    key: Name
    """Unique among the character's resources."""
    label: Name | None = None
    """The key unless set."""
    current: Amount
    max: Amount | None = None

    capped_by = {"current": "max"}

    @model_validator(mode="after")
    def _check_max(self) -> Self:
        if self.max is not None and self.current > self.max:
            raise invalid("current", "It cannot be above max", say("not_above", other=label_of("field", "max")))
        return self


# For a sheet's field `counters`, whose default is None.
Counters = Annotated[
    Annotated[list[Counter], Field(max_length=MAX_COUNTERS)] | None,
    Field(description="Numbers that no rule reads, such as credits or experience. They are shown among `resources`."),
]


def gauges(counters: Sequence[Counter] | None) -> list[Gauge]:
    """For the end of `Character.resources`."""
    return [Gauge(c.key, c.label or c.key, c.current, c.max) for c in counters] if counters else []


def check(counters: Sequence[Counter] | None, bars: Sequence[Bar]) -> None:
    """For the character's validator. `bars` are the character's and the table's, whose keys are taken."""
    if counters:
        taken = {name_key(bar.key) for bar in bars}
        for counter in counters:
            if name_key(counter.key) in taken:
                raise invalid(
                    "counters",
                    f'"{counter.key}" is one of the game\'s own resources. Choose another key',
                    say("counter_is_the_games", name=counter.key),
                )
        distinct((counter.key for counter in counters), "counters")


class Adjustment(Model):
    character: CharacterId | None = None
    """Leave it out for a resource of the table's."""
    resource: Annotated[Name, refers_to("resource")]
    """Its key or its label."""
    by: Annotated[int, Field(strict=True, ge=-MAX_AMOUNT, le=MAX_AMOUNT)]
    """Negative to lower it. A rise stops at the maximum, and a fall below 0 is refused."""
    reason: Line | None = None
    """Goes in the log, for all who see the resource."""

    example = {"character": SOME_CHARACTER, "resource": "credits", "by": 5}

    @model_validator(mode="after")
    def _check_by(self) -> Self:
        if not self.by:
            raise invalid("by", "It must not be 0", say("value_not_zero"))
        return self


class ResourceAdjusted(Fact, about="character"):
    by: str
    character: Character | None
    resource: Text
    before: int
    after: int
    reason: Text


def adjust_command(
    *, stretches: Collection[str] = (), after: Callable[[Any, Any, str, int], None] | None = None
) -> Command:
    """`POST resources/adjust`, for a game whose sheet has `counters`.

    The bars that `stretches` names may rise past their maximum, which then rises with them. A change to a character's
    bar is followed by the ruleset's `after_edit`, and one to any bar by `after(game, holder, key, what it was)`.
    """

    @command("POST resources/adjust")
    def adjust(game: AnyGame, request: Adjustment) -> None:
        """Adjust a resource

        A counter by its character's owner or the GM. One of the game's own, or the table's, by the GM.
        """
        if request.character is None:
            game.require_gm(say("adjust_for_the_table"), "character")
        character: Character | None = game.actor(request.character, "character") if request.character else None
        holder: Holder = character or game.table
        gauge = _gauge(holder, character, request.resource)
        bar = next((bar for bar in holder.bars if bar.key == gauge.key), None)
        label = gauge.label or term("resource", gauge.key)
        if bar:
            game.require_gm(say("adjust_a_pool", resource=label), "resource")
        if gauge.current + request.by < 0:
            raise Illegal("cannot_afford", holder.short_of(label, gauge.current, -request.by), field="by")
        top = MAX_AMOUNT if gauge.max is None or (bar and bar.key in stretches) else gauge.max
        level = min(gauge.current + request.by, top)
        if level < gauge.current + request.by:
            game.warn(say("stops_at_its_maximum", resource=label, maximum=top))
        game.record(ResourceAdjusted(game.caller.name, character, label, gauge.current, level, quoted(request.reason)))
        if bar is None:
            next(counter for counter in vars(holder)["counters"] if counter.key == gauge.key).current = level
            return
        _set_bar(game, holder, bar, level)
        if after:
            after(game, holder, bar.key, gauge.current)

    return adjust


def _gauge(holder: Holder, character: Character | None, typed: str) -> Gauge:
    gauges = holder.resources()
    what = say("a_resource_of", character=character)
    try:
        names = (gauge.label or term("resource", gauge.key) for gauge in gauges)
        return pick(typed, {gauge.key: gauge for gauge in gauges}, "resource", what, names)
    except Malformed:
        labels = spelled_like(typed, [gauge.label for gauge in gauges if gauge.label])
        labelled = [gauge for gauge in gauges if gauge.label in labels]
        if len(labelled) != 1:
            raise
        return labelled[0]


def _set_bar(game: AnyGame, holder: Holder, bar: Bar, level: int) -> None:
    before = holder.model_copy(deep=True)
    setattr(holder, bar.key, level)
    if bar.maximum:
        setattr(holder, bar.maximum, max(level, getattr(holder, bar.maximum)))
    if isinstance(holder, Character):
        run_of(game).rules.after_edit(game, holder, before)
