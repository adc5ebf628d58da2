"""The roll that every action shares: its request, its dice, and the EV spent after them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, ClassVar, NamedTuple, TypeVar

from pydantic import Field

from app.games.sol_fracta import facts
from app.games.sol_fracta.consequences import Consequence
from app.games.sol_fracta.effect_terms import Count
from app.games.sol_fracta.game import Game, Roll
from app.games.sol_fracta.gear import GearName
from app.games.sol_fracta.grading import SIDES, Outcome, Pool
from app.games.sol_fracta.sheet import Character, Essence
from app.games.sol_fracta.vital_energy import wound
from app.sdk import (
    ACCEPT,
    ActorRoll,
    DiceNeeded,
    Flag,
    Model,
    Modifier,
    Name,
    Offer,
    Phrase,
    Procedure,
    Text,
    gm_only,
    refers_to,
    say,
)

R = TypeVar("R")
Difficulty = Annotated[int, Field(strict=True, ge=-2, le=2)]

# From here on, a higher SR changes nothing: every face is a Total Success.
_TOP_SR = 19


class ActionRequest(ActorRoll):
    essence: Essence
    skill: Annotated[Name, refers_to("sheet/skills")] | None = None
    """One on the sheet. Any Essence goes with any Skill."""
    difficulty: Difficulty = 0
    """Added to the SR: +2 is the easiest."""
    advantage: Count = 0
    """How many the situation gives."""
    disadvantage: Count = 0
    spend_ev: Count = 0
    """EV spent before the roll, for one advantage each."""
    gear: GearName | None = None
    """The id or name of an item suited to the attempt. It gives one advantage."""
    gear_suits: Flag | None = None
    """False strikes the `gear`: it gives no advantage, and is no resource. With none named, it strikes the weapon."""

    judgments: ClassVar[Sequence[str]] = ("difficulty", "advantage", "disadvantage", "gear_suits")
    spends = ("spend_ev",)


class Graded(NamedTuple):
    outcome: Outcome
    # Whether EV spent after the roll took the actor to 0.
    spent_all: bool


class Action(Model):
    """What was fixed when the action was declared."""

    rating: list[Modifier]
    # What gave advantages (positive) and disadvantages (negative).
    edges: list[Modifier]
    pool: Pool
    notes: list[Text]
    spent_ev: int

    @property
    def success_rating(self) -> int:
        return sum(part.value for part in self.rating)

    def roll(
        self, roll: Roll, game: Game, deed: Text, then: Callable[[Outcome], Sequence[DiceNeeded]] = lambda _: ()
    ) -> Graded:
        """`deed` is what the actor does. `then` gives the dice that follow an outcome, for each option to name."""
        actor, rating = roll.actor, self.success_rating
        self._show(roll, game)
        dice = roll.throw(DiceNeeded(purpose="action", sides=SIDES, count=self.pool.size))
        faces = [die.face for die in dice]
        roll.total = self.pool.kept(faces)
        for place, die in enumerate(dice):
            die.kept = place == faces.index(roll.total)
        roll.outcome = outcome = self.pool.grade(faces, rating)
        result = say("faces_against_sr", faces=faces, kept=roll.total, sr=rating, verdict=_verdict(outcome, faces))
        game.record(facts.DiceGraded(actor, result, kept=roll.total))
        game.record(facts.ActionRolled(actor, deed, self.spent_ev, result))

        if roll.waives("spend_ev"):
            return Graded(outcome, spent_all=False)
        accept = Offer(ACCEPT, say("keep_the_outcome", outcome=outcome), outcome=outcome, dice=then(outcome))
        spends = self._spends(actor, faces)
        offers = [self._offer(actor, ev, better, better is not outcome, then) for ev, better in spends]
        prompt = say("spend_ev_prompt", actor=actor, outcome=outcome)
        chosen = roll.choose("spend_ev", prompt, offers, accept=accept)
        if chosen == ACCEPT:
            return Graded(outcome, spent_all=False)

        spent = int(chosen.removeprefix("spend_ev_"))
        spent_all = roll.recall("spent_all", actor.ev == 0)
        roll.modifier(say("ev_after_the_roll"), spent)
        roll.against(rating + spent)
        roll.outcome = outcome = self.pool.grade(faces, rating + spent)
        game.record(facts.SuccessRatingRaised(actor, spent, sr=rating + spent, verdict=_verdict(outcome, faces)))
        return Graded(outcome, spent_all)

    def _show(self, roll: Roll, game: Game) -> None:
        for part in self.rating:
            roll.modifier(part.label, part.value)
        roll.against(self.success_rating)
        terms = [
            say("rating_term", label=part.label, size=abs(part.value), first=not place, negative=part.value < 0)
            for place, part in enumerate(self.rating)
        ]
        game.record(facts.SuccessRatingAdded(terms, sr=self.success_rating))
        for note in self.notes:
            roll.warnings.append(say("sentence", text=note))
            game.record(facts.Noted(note))
        if self.pool.edge or not all(map(_is_secret, self.edges)):
            edges = [_edge_in_words(edge) for edge in self.edges]
            game.record(facts.PoolBuilt(edges, self.pool.size, lowest=self.pool.edge > 0, highest=self.pool.edge < 0))

    def _spends(self, actor: Character, faces: Sequence[int]) -> Iterator[tuple[int, Outcome]]:
        """Each better outcome at its lowest price; failing any, a single point."""
        rating = self.success_rating
        first = best = self.pool.grade(faces, rating)
        for ev in range(1, min(actor.ev, _TOP_SR - rating) + 1):
            outcome = self.pool.grade(faces, rating + ev)
            if outcome.rank > best.rank:
                best = outcome
                yield ev, outcome
        if best is first and actor.ev:
            yield 1, first

    @staticmethod
    def _offer(
        actor: Character, ev: int, outcome: Outcome, useful: bool, then: Callable[[Outcome], Sequence[DiceNeeded]]
    ) -> Offer:
        warnings = [say("spends_last_ev", actor=actor)] if ev == actor.ev else []
        return Offer(
            f"spend_ev_{ev}",
            say("ev_for_outcome", ev=ev, outcome=outcome),
            costs=[actor.cost("ev", ev)],
            outcome=outcome,
            warnings=warnings,
            dice=then(outcome),
            useful=useful,
        )


def _is_secret(edge: Modifier) -> bool:
    return isinstance(edge.label, Phrase) and edge.label.shown is None


def _edge_in_words(edge: Modifier) -> Phrase:
    said = say("edge", label=edge.label, value=edge.value)
    return gm_only(said) if _is_secret(edge) else said


def _verdict(outcome: Outcome, faces: Sequence[int]) -> Phrase:
    """The outcome, with the reason for a critical, which the kept die alone does not explain."""
    if outcome is Outcome.CRITICAL_FAILURE and set(faces) == {SIDES}:
        return say("verdict_on_tens", outcome=outcome, dice=len(faces))
    return say("verdict", outcome=outcome, pair=outcome in (Outcome.CRITICAL_SUCCESS, Outcome.CRITICAL_FAILURE))


class ActionRoll(Procedure[R]):
    action: Action

    def odds(self, roll: Roll, game: Game) -> Mapping[str, Fraction]:
        return {outcome.value: chance for outcome, chance in self.action.pool.odds(self.action.success_rating).items()}


def finish_action(game: Game, actor: Character, graded: Graded, *, owed: bool) -> None:
    """The action has resolved. Now come the consequence, and the Wound for spending everything."""
    if owed:
        game.record(facts.ConsequenceOwed())
        game.ask(Consequence(cause=graded.outcome), actor)
    if graded.spent_all:
        if not actor.ev:
            game.record(facts.OutOfAction(actor))
        wound(game, actor)
