"""All that a rule is handed. What the engine tracks for itself is not on it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar, cast

from app.engine.decisions import questions
from app.engine.decisions.questions import Question
from app.engine.deprecated import world_attribute
from app.engine.facts.fact import Event, Fact, filtered
from app.engine.facts.phrases import Phrase, Text, phrase_of
from app.engine.model.fields import Model
from app.engine.model.requests import RollOptions
from app.engine.model.views import Cost
from app.engine.rolls import rolling
from app.engine.rolls.choosing import audience_of
from app.engine.rolls.roll import Procedure
from app.engine.rolls.run import Run
from app.engine.state.entities import Character, Encounter, Member, Table
from app.engine.state.memos import memo_of
from app.engine.state.pending import Choice, Decision
from app.engine.state.records import GM, TABLE
from app.engine.undo.rewinding import take_back_latest_roll

C = TypeVar("C", bound=Character)
H = TypeVar("H", bound=Model)
T = TypeVar("T", bound=Table)
E = TypeVar("E", bound=Encounter)
Q = TypeVar("Q", bound=Question)
Held = TypeVar("Held")


class Entities(Protocol[Held]):
    """By id, whether or not the caller may see them. Change one in place: the engine finds the differences."""

    def __getitem__(self, id: str) -> Held: ...

    def get(self, id: str) -> Held | None: ...

    def all(self) -> list[Held]:
        """Costs as much as the campaign is large, so it is not for rolls."""


class OpenQuestion(Generic[Q]):
    """A `Question` that has been asked, and not yet answered."""

    def __init__(self, run: Run, decision: Decision) -> None:
        self._run, self._decision = run, decision
        self.question = cast(Q, questions.question_of(run, decision))

    def answer(self, choice: Choice) -> None:
        questions.settle(self._run, self._decision, choice)

    def close(self) -> None:
        questions.close(self._run, self._decision)

    def ask_again(self) -> None:
        """After a change to `question`, or to something that its options depend on."""
        self._decision.memo = memo_of(self._run.rules, self.question)
        questions.put_again(self._run, self._decision)


class Blocker(NamedTuple):
    """A decision that something waits on."""

    kind: str
    character: str | None
    # Whether the caller sees it.
    is_visible: bool


class Decisions:
    def __init__(self, run: Run) -> None:
        self._run = run

    def open(self, kind: type[Q], character: Character | None = None) -> list[OpenQuestion[Q]]:
        """Oldest first. With no character, it costs as much as the campaign has decisions."""
        run = self._run
        found = questions.open_decisions(run, character) if character else run.decisions.all()
        return [OpenQuestion(run, decision) for decision in found if decision.kind == kind.kind and not decision.key]

    def blocking(self, characters: Collection[str]) -> list[Blocker]:
        """Those that wait on these characters, or hold up a roll of theirs."""
        run = self._run
        found = questions.blocking_decisions(run, characters)
        return [Blocker(d.kind, d.character, run.viewer.hears(audience_of(run, d))) for d in found]

    def accept_all(self, characters: Collection[str]) -> None:
        """Takes the default on all that blocks them. It may throw dice, so refuse nothing after it."""
        questions.accept_all(self._run, characters)


class Rolls:
    def __init__(self, run: Run) -> None:
        self._run = run

    def require_none_open(self, character: Character) -> None:
        rolling.require_no_open_roll(self._run, character)

    def under_way(self, kind: type[Procedure[Any]], encounter: Encounter) -> set[str]:
        """The characters who have a roll of this kind open in the encounter."""
        found = (roll for roll in self._run.open_rolls.all() if roll.encounter == encounter.id)
        return {roll.actor for roll in found if roll.kind == kind.kind and roll.actor}

    def earlier(self, id: str, field: str) -> rolling.EarlierRoll:
        """A resolved roll that the request names in `field`."""
        return rolling.earlier_roll(self._run, id, field)

    def take_back_latest(self, character: Character) -> None:
        """With all that it caused, if none of that has changed again. Entities loaded before this are stale."""
        take_back_latest_roll(self._run, character)


class Game(Generic[C, H, T, E]):
    """Its parameters are the game's character, house rules, table and encounter."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.characters = cast("Entities[C]", run.characters)
        self.encounters = cast("Entities[E]", run.encounters)
        self.decisions = Decisions(run)
        self.rolls = Rolls(run)

    @property
    def house_rules(self) -> H:
        return cast(H, self._run.house_rules)

    @property
    def table(self) -> T:
        return cast(T, self._run.table)

    @property
    def caller(self) -> Member:
        return self._run.caller

    @property
    def revision(self) -> int:
        """Of the game's rules: the latest, unless an audit is replaying an older entry."""
        return self._run.revision

    @property
    def is_live(self) -> bool:
        """False in an audit. A limit that an earlier release lacked applies only when this is true."""
        return self._run.is_live

    @property
    def is_preview(self) -> bool:
        """Whether nothing will be kept. A command whose roll comes later starts it now, to show its odds."""
        return self._run.is_preview

    def character(self, id: str, field: str = "character") -> C:
        """One that the request names in `field`. If the caller may not see it, it does not exist."""
        return cast(C, self._run.character(id, field))

    def actor(self, id: str, field: str = "actor") -> C:
        """The same, for one that the caller must also be allowed to play."""
        return cast(C, self._run.actor(id, field))

    def require_gm(self, what: Text, field: str | None = None) -> None:
        """`what` ends the sentence "Only the GM may"."""
        self._run.require_gm(what, field)

    def require_judge(self, field: str, otherwise: Text | None = None) -> None:
        """For a field that only the GM, a trusted player or a roll request may set. `otherwise` is advice."""
        self._run.require_judge(field, otherwise)

    def new_id(self, kind: str, about: C | None = None) -> str:
        """Name the character that the thing is `about`, if players are not to know of it when that one is hidden."""
        return self._run.new_id(kind, unseen=about is not None and about.is_hidden)

    def pay(self, cost: Cost) -> None:
        """Refuses if there is too little."""
        self._run.pay(cost)

    def record(self, fact: Fact | str) -> None:
        """A plain sentence is a fact too, though one that cannot be translated."""
        if isinstance(fact, str):
            self._run.story.tell(phrase_of(fact))
        else:
            self._run.record(fact)

    def warn(self, text: Text) -> None:
        """Goes in the `warnings` of the caller's answer, and not in the log."""
        self._run.warnings.append(text)

    def record_apart(self, *, gm: Sequence[Fact], players: Sequence[Fact]) -> None:
        """For when a hidden character makes the two see different things. Steps have no place here."""
        story = self._run.story
        for seen in map(filtered, gm):
            if seen.phrase:
                story.tell(Phrase(seen.phrase.full, None))
            if seen.event:
                story.report(Event(seen.event.full, None))
        for seen in map(filtered, players):
            if seen.phrase:
                story.tell(Phrase(None, seen.phrase.shown, seen.phrase.names_the_hidden))
            if seen.event:
                story.report(Event({}, seen.event.shown))

    def ask(self, question: Question, character: C | None) -> None:
        """Opens a decision. Asked while a roll is being applied, it belongs to that roll."""
        questions.ask(self._run, question, character)

    def roll(
        self,
        procedure: Procedure[Any],
        options: RollOptions,
        actor: C,
        targets: Sequence[C] = (),
        *,
        physical_dice: bool = False,
        holds_a_secret: bool = False,
        owed: bool = False,
    ) -> None:
        """It is played once the command's function has returned, and so after all its refusals.

        `physical_dice` makes it wait for faces. `holds_a_secret` is for a procedure with a number that players have
        not seen, and that is on no sheet. One that is `owed` is made though its actor has another roll open.
        """
        self._run.read_a_secret |= holds_a_secret
        rolling.start_roll(self._run, procedure, options, actor, targets, physical_dice=physical_dice, owed=owed)

    def heard_by(self, *, players: bool) -> AbstractContextManager[None]:
        """What is recorded or asked within is for the whole table, or for the GM alone, apart from any roll."""
        return self._run.speaking(None, TABLE if players else GM)

    @contextmanager
    def rehearsal(self, *characters: C) -> Iterator[None]:
        """Tries a rule for its refusals. Nothing is told, and these characters are put back as new objects."""
        run = self._run
        run.reconcile()
        untouched = [character.model_copy(deep=True) for character in characters]
        told, events = len(run.story.told), len(run.story.events)
        applied_a_secret_effect = run.applied_a_secret_effect
        yield
        run.applied_a_secret_effect = applied_a_secret_effect
        for character in untouched:
            run.characters[character.id] = character
        run.reconcile()
        del run.story.told[told:], run.story.events[events:]

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            return world_attribute(self._run, name)


def run_of(game: Game[Any, Any, Any, Any]) -> Run:
    """For the engine and its kits."""
    return game._run
