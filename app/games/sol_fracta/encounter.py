"""An encounter has no turns. It keeps the range, and the actions declared for the next exchange."""

from collections.abc import Collection
from typing import Any, Self

from app.games.sol_fracta.ranges import Zone
from app.games.sol_fracta.sheet import Character
from app.sdk import Model, say
from app.sdk.kits import roster


class PairRange(Model):
    between: list[str]
    range: Zone
    # Whether the encounter's `pairs` has it. Before revision 3 it had none.
    listed: bool | None = None


class Declared(Model):
    command: str
    fields: dict[str, Any]
    # The fields that a roll request set.
    given: list[str]
    by_hand: bool
    # Noted now, so that falling later in the exchange does not stop the target's return blow.
    target_was_up: bool
    # The fields that the GM has judged. Revision 1 did not note them.
    judged: list[str] | None = None


class Encounter(roster.Encounter):
    exchange: int = 1
    range: Zone | None = None
    pair_ranges: list[PairRange] = []
    # By actor.
    declared: dict[str, Declared] = {}

    def range_between(self, one: Character, other: Character) -> Zone | None:
        for pair in self.pair_ranges:
            if set(pair.between) == {one.id, other.id}:
                return pair.range
        return self.range if one.is_pc != other.is_pc else None

    def scene(self) -> roster.Scene:
        participants = [
            roster.Participant(character=id, statuses=["declared"] if id in self.declared else [])
            for id in sorted(self.cast)
        ]
        detail = say("range_detail", range=self.range) if self.range else None
        pairs = [roster.Pair(p.between, say("range_detail", range=p.range)) for p in self.pair_ranges if p.listed]
        return roster.Scene(participants, detail=detail, round=self.exchange, pairs=pairs)

    def without(self, hidden: Collection[str]) -> Self:
        known = super().without(hidden)
        known.forget(hidden)
        return known

    def redacted(self, unread: Collection[str]) -> Self:
        """Ranges and declarations are said aloud."""
        return self

    def forget(self, gone: Collection[str]) -> None:
        self.pair_ranges = [pair for pair in self.pair_ranges if not any(id in gone for id in pair.between)]
        self.declared = {
            actor: action
            for actor, action in self.declared.items()
            if actor not in gone and action.fields.get("target") not in gone
        }
