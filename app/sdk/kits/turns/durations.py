"""How long an effect lasts, in a game that has rounds and turns."""

from typing import Annotated, Self

from pydantic import Field

from app.engine.facts.phrases import Phrase, Text, say
from app.engine.model.fields import invalid
from app.engine.model.references import CharacterId
from app.sdk.kits import effects

ONE_ROUND, END_OF_NEXT_TURN, ENCOUNTER, UNTIL_ENDED = "one_round", "end_of_next_turn", "encounter", "until_ended"

Rounds = Annotated[int, Field(strict=True, ge=1, le=1_000)]


class Timed(effects.Terms):
    """A request declares `duration` again, as a `Word` with the values above."""

    duration: str
    rounds: Rounds | None = None
    """With `one_round`, for an effect that lasts several."""

    @property
    def is_timed(self) -> bool:
        return self.duration != UNTIL_ENDED

    def lasts(self, anchor: Text | None, *, waiting: bool | None = None) -> Phrase:
        """`anchor` names whose turn ends it, for a reader who may know."""
        if not self.is_timed:
            return say("until_ended")
        if self.duration == ENCOUNTER:
            return say("for_the_encounter", waiting=waiting)
        if self.duration == ONE_ROUND:
            how_long = say("for_rounds", rounds=self.rounds or 1)
        else:
            how_long = say("until_end_of_next_turn", anchor=anchor)
        return say("once_an_encounter_begins", how_long=how_long) if waiting else how_long

    def described(self, how_long: Text, *, is_open: bool) -> Text:
        """A game adds what it does. `is_open` is whether players see its target's numbers."""
        return how_long


def check_rounds(rounds: int | None, duration: str) -> None:
    """For a request's validator."""
    if rounds and duration != ONE_ROUND:
        raise invalid("rounds", "This goes with the duration one_round", say("only_for_rounds"))


class Placing(effects.NewEffect):
    anchor: CharacterId | None = None
    """With `end_of_next_turn`, in a running encounter: whose turn, if not the source's."""


class TimedEffect(Timed, effects.ActiveEffect):
    """As its target holds it. The encounter times it, and keeps these fields up to date."""

    # Its target's encounter has not begun, or there is none.
    waiting: bool | None = None
    # Never that of a hidden character, but for its own target.
    anchor_name: str | None = None
    # While a hidden NPC acts, players are shown the next turn, by when it will have ended.
    seems_over: bool | None = None

    def how_long(self) -> Text:
        return self.lasts(self.anchor_name, waiting=self.waiting)

    def as_players_see_it(self) -> Self | None:
        return None if self.seems_over else super().as_players_see_it()
