"""One run of a command: the world, with its dice and the rolls under way."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from app.engine.facts.phrases import Text
from app.engine.model.fields import Doc
from app.engine.model.views import RollVisibility
from app.engine.rolls.dealer import Dealer
from app.engine.rolls.physical_dice import PhysicalDice
from app.engine.rolls.roll import Roll
from app.engine.state.records import Record, Source
from app.engine.state.ruleset import Ruleset
from app.engine.state.world import Moment, World


class Run(World):
    def __init__(self, rules: Ruleset, source: Source, moment: Moment, dealer: Dealer) -> None:
        super().__init__(rules, source, moment)
        self.dealer = dealer
        self.physical_dice = PhysicalDice()
        # The `Game` that rules are handed.
        self.game: object = None
        # The game's kinds of question, and the engine's.
        self.questions = rules.questions
        self.queued: deque[Roll[Any]] = deque()
        self.played: dict[str, Roll[Any]] = {}
        self.playing: Roll[Any] | None = None
        # The audience of each earlier roll whose decision this entry answers.
        self.follows: dict[str, str] = {}
        # The entries that this one takes back.
        self.undoes: list[int] = []
        # Those that a rule takes back, with the summaries that the caller knows. A preview lists them.
        self.takes_back: dict[int, Text] = {}
        # Earlier rolls, as an undo or a reveal leaves them.
        self.marked: list[Record] = []
        # The parts of earlier entries that a reveal discloses.
        self.reveals: list[Doc] = []
        # The same, of an entry that hid several rolls: the index of its pieces, and those that are disclosed.
        self.revealed_pieces: list[Doc] = []
        self.discloses: Doc | None = None

    @cached_property
    def private_effects(self) -> list[tuple[str, str, str | None]]:
        """The ids of each one's target, itself and its source, as the request found them. It reads every character."""
        return [
            (record.id, id, effect.get("source"))
            for record in self.before.source.live("character")
            for id, effect in record.full.get("state", {}).get("effects", {}).items()
            if effect.get("visibility") == RollVisibility.PRIVATE
        ]

    def end(self) -> None:
        """These point back at the run. Without them it is freed at once, and not by the garbage collector."""
        self.played, self.game = {}, None
        self.queued.clear()

    @contextmanager
    def speaking(self, roll: Roll[Any] | None, audience: str | None = None) -> Iterator[None]:
        """What is said or asked within belongs to this roll, or with none, is for this audience."""
        story = self.story
        outer = self.playing, story.narration, story.audience
        self.playing, story.narration = roll, roll.narration if roll else None
        story.audience = audience or story.audience
        try:
            yield
        finally:
            self.playing, story.narration, story.audience = outer
