"""What a game's roll is written against: throw dice, offer choices, show the arithmetic."""

from collections.abc import Mapping, Sequence
from copy import copy
from enum import Enum, auto
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from pydantic import ConfigDict

from app.engine.facts.phrases import Text, say
from app.engine.model.fields import name_key
from app.engine.model.views import Cost, DiceNeeded, Die, Pause, RollVisibility
from app.engine.rolls.choosing import chosen_offers, payable
from app.engine.rolls.dealer import Dealer
from app.engine.rolls.physical_dice import PhysicalDice
from app.engine.rolls.throwing import draw_faces, in_order, merged, missing_from, reuse_dice, take_faces
from app.engine.state.entities import Character
from app.engine.state.pending import ACCEPT, Ask, Choice, Decision, Offer, RollState
from app.engine.state.records import GM, TABLE, member_audience
from app.engine.state.ruleset import Resumable
from app.engine.state.story import Narration
from app.engine.state.world import World

R = TypeVar("R")
C = TypeVar("C", bound=Character)

# Between the ids of options that were taken together. No answer can name an id that holds it.
AND = "\n"


class Procedure(Resumable, Generic[R]):
    """One kind of roll. Its fields are what was fixed when it was declared.

    `play` runs again from the top after each answer, with the same dice and choices, so it must change
    nothing except through `roll`. `apply` runs once, when no choice is left, and must not refuse.
    """

    # Pydantic looks for the docstrings of `Procedure[X]` at the line that subscripts it, and can crash there.
    model_config = ConfigDict(use_attribute_docstrings=False)

    # For one that offers no choice: it can be made while its actor has another roll open.
    any_time: ClassVar[bool] = False
    # The purposes of later throws whose number can turn on an unseen NPC's sheet. Faces for those are never refused.
    secret_dice: ClassVar[Sequence[str]] = ()

    def play(self, roll: "Roll[Any]", game: Any) -> R:
        """Sets the modifiers and the target number, then throws and offers choices."""
        raise NotImplementedError

    def apply(self, roll: "Roll[Any]", game: Any, result: R) -> None:
        """Lands the effects on the state as it is now."""

    def set_off(self, roll: "Roll[Any]", game: Any, result: R) -> None:
        """Starts the rolls that this one calls for. It is apart from `apply` so that a preview can show them."""

    def odds(self, roll: "Roll[Any]", game: Any) -> Mapping[str, Fraction]:
        """The chance of each outcome, once `play` has reached its first throw."""
        return {}


class Mode(Enum):
    PLAY = auto()
    # Puts the open decision again, after the state has changed under it.
    REPRICE = auto()
    # Stops at the first throw.
    PREVIEW = auto()


class Waiting(Exception):
    """Leaves `play` at a point that needs an answer."""

    def __init__(self, key: str, kind: str, character: str | None, ask: Ask) -> None:
        self.key, self.kind, self.character, self.ask = key, kind, character, ask


class Halted(Exception):
    """Leaves `play` where a preview or a repricing can go no further."""

    def __init__(self, needs: Sequence[DiceNeeded] = ()) -> None:
        self.needs = needs


class Term(NamedTuple):
    label: Text
    value: int


def audience_for(visibility: RollVisibility | None, roller: str | None) -> str:
    if visibility in (None, RollVisibility.PUBLIC):
        return TABLE
    return member_audience(roller) if visibility is RollVisibility.PRIVATE and roller else GM


def choice_key(key: str, character: str | None) -> str:
    return f"{key}:{character}"


class Roll(Generic[C]):
    """A procedure sets `total` and `outcome`, and clears `kept` on a die that does not count."""

    def __init__(
        self, world: World, dealer: Dealer, sent: PhysicalDice, state: RollState, procedure: Procedure[Any]
    ) -> None:
        self._world, self._dealer, self._sent = world, dealer, sent
        self.state = state
        self.procedure = procedure
        self.mode = Mode.PLAY
        # The decision that the roll was left at, and this request's answer to it.
        self.pending: Decision | None = None
        self.choice: Choice | None = None
        # A player throws for nobody else's character.
        self._own = sent if not sent.given or self._is_the_callers() else PhysicalDice()
        # Whether missing dice are asked for rather than drawn.
        self.asks_for_faces = self._own.given
        # Whether every roll that this request is likely to play has the same audience.
        self.is_alone = False
        self.resolved_in: int | None = None
        self.narration = Narration(state.id, audience_for(state.visibility, state.roller))

        self.dice: list[Die] = []
        self.modifiers: list[Term] = []
        self.total: int | None = None
        # Where it has decimals.
        self.exact_total: float | None = None
        self.target_number: int | None = None
        self.target_is_open = True
        self.outcome: str | None = None
        # Shown in a preview.
        self.warnings: list[Text] = []

    @property
    def actor(self) -> C:
        """Every roll that a game starts has one. Free dice need not."""
        id = self.state.actor
        return cast(C, self._world.characters[id] if id else None)

    @property
    def targets(self) -> list[C]:
        return [cast(C, self._world.characters[id]) for id in self.state.targets]

    @property
    def encounter(self) -> str | None:
        """The id of the one that its actor was in when it began."""
        return self.state.encounter

    @property
    def is_public(self) -> bool:
        return self.state.visibility is RollVisibility.PUBLIC

    @property
    def is_preview(self) -> bool:
        return self.mode is Mode.PREVIEW

    @property
    def has_earlier_dice(self) -> bool:
        """Whether it will reuse the dice of a roll that it replaces, which its actor may have seen."""
        return bool(self.state.spare)

    @property
    def audience(self) -> str:
        """Who sees the dice."""
        return audience_for(self.state.visibility, self.state.roller)

    def modifier(self, label: Text, value: int) -> None:
        """Players see the modifiers and the total if they see the actor's numbers."""
        self.modifiers.append(Term(label, value))

    def against(self, number: int, *, is_open: bool = True) -> None:
        """Sets the target number, and whether players may see it."""
        self.target_number = number
        self.target_is_open = is_open

    def pay(self, key: str, cost: Cost) -> None:
        """Takes a cost that depends on the dice, the first time that play gets here."""
        if key not in self.state.paid:
            if self.mode is not Mode.PLAY:
                raise Halted
            self._world.pay(cost)
            self.state.paid.append(key)

    def recall(self, key: str, fact: bool) -> bool:
        """`fact` as it was the first time that play got here."""
        return self.state.recalled.setdefault(key, fact)

    def die(self, purpose: str, sides: int, *, key: str | None = None) -> Die:
        return self.throw(DiceNeeded(purpose=purpose, sides=sides), key=key)[0]

    def throw(self, *needs: DiceNeeded, key: str | None = None) -> list[Die]:
        """Dice that are thrown together, in the order of `needs`. A repeat of a purpose needs a `key`."""
        key = key or needs[0].purpose
        thrown = self.state.throws.setdefault(key, [])
        wanted = merged(needs)
        if self.mode is Mode.PREVIEW:
            raise Halted(wanted)
        self._reach(f"dice:{key}")
        if self.mode is Mode.PLAY and self.state.spare:
            reuse_dice(self.state, thrown, wanted)
        if self.mode is Mode.PLAY and self._own.given:
            take_faces(self._own, self._world.moment, thrown, wanted)
        if missing := missing_from(thrown, wanted):
            if self.mode is Mode.REPRICE or self.asks_for_faces:
                self.dice += [die.model_copy() for die in thrown]
                raise self._waiting_for_dice(key, missing)
            whose = None if self._own is self._sent else self.actor.as_phrase() if self.actor else say("someone_else")
            self._sent.require_empty(missing[0], not_for=whose)
            draw, reserve = self._dealer.draw_for(self.narration.audience, alone=self.is_alone)
            draw_faces(draw, reserve, self._world.moment, thrown, missing)
        dice = [copy(die) for die in in_order(thrown, needs)]
        self.dice += dice
        return dice

    def waives(self, key: str, *, has_offers: bool = True) -> bool:
        """Takes `accept` if the choice can go no other way, so that it need not be worded. If not, go on to `choose`.

        For a victim's choice, call it only when there are no offers, since `pause` does not waive theirs.
        """
        state = self.state
        if self.mode is not Mode.PLAY or self.pending:
            return False
        if has_offers and (state.pause is not Pause.NEVER or state.repeats):
            return False
        return state.choices.setdefault(key, ACCEPT) == ACCEPT

    def choose(
        self,
        key: str,
        prompt: Text,
        offers: Sequence[Offer],
        *,
        accept: Offer | None = None,
        victim: Character | None = None,
        standing: str | None = None,
    ) -> str:
        """Offers spends, and returns the id of the one taken, or `accept`, which is free and always there.

        The choice is the actor's, and `pause` may waive it. A `victim`'s is never waived, though
        their `standing` choice answers it. Call this even with no offers, so that a choice once
        passed is not put later.
        """
        if key in self.state.choices:
            return self.state.choices[key]
        chooser = victim or self.actor
        spends = [offer for offer in offers if offer.useful] or list(offers)
        ask = Ask(prompt, [accept or Offer(ACCEPT, say("accept")), *spends])
        if (chosen := self._answered(key, chooser, ask)) is None:
            repeated = self.state.repeats.get(choice_key(key, chooser.id))
            if again := [offer for offer in spends if offer.useful and offer.id == repeated]:
                chosen = again[:1]
            elif standing is not None:
                chosen = [next((offer for offer in spends if offer.id == standing), ask.offers[0])]
            elif spends and (victim or self._pauses_for(spends)):
                raise Waiting(key, key, chooser.id, ask)
            else:
                chosen = [ask.offers[0]]
        return self._take(key, chosen)[0]

    def must_choose(
        self,
        key: str,
        prompt: Text,
        offers: Sequence[Offer],
        *,
        count: int = 1,
        at_most: int | None = None,
        chooser: Character | None = None,
    ) -> list[str]:
        """A choice that has no free way out, and that `pause` cannot waive. Returns the ids taken.

        It takes `count` options, or from `count` to `at_most`. What cannot be paid for is not offered, and
        if that leaves no more than `count`, it takes them all.
        """
        if key in self.state.choices:
            return [id for id in self.state.choices[key].split(AND) if id]
        chooser = chooser or self.actor
        offers = [offer for offer in offers if payable(self._world, [offer])]
        fewest, most = min(count, len(payable(self._world, offers))), min(at_most or count, len(offers))
        ask = Ask(prompt, offers, choices=None if fewest == most == 1 else (fewest, most))
        if (chosen := self._answered(key, chooser, ask)) is None:
            repeated = self.state.repeats.get(choice_key(key, chooser.id))
            again = [offer for offer in offers if name_key(offer.id) in (repeated or "").split(AND)]
            if repeated is not None and fewest <= len(again) <= most and payable(self._world, again) == again:
                chosen = again
            elif len(offers) > fewest:
                raise Waiting(key, key, chooser.id, ask)
            else:
                chosen = list(offers)
        return self._take(key, [offer for offer in offers if offer in chosen])

    def _is_the_callers(self) -> bool:
        caller = self._world.caller
        return caller.is_gm or caller.id == (self.actor.owner if self.state.actor else self.state.roller)

    def _answered(self, key: str, chooser: Character, ask: Ask) -> list[Offer] | None:
        """This request's answer, if the roll was waiting at this very choice."""
        if self._reach(key) and self.pending:
            if self.choice is None:
                raise Waiting(key, key, chooser.id, ask)
            return chosen_offers(self._world, self.pending, ask, self.choice)
        if self.mode is not Mode.PLAY:
            raise Halted
        return None

    def _take(self, key: str, offers: Sequence[Offer]) -> list[str]:
        ids = []
        for offer in offers:
            ids.append(offer.id)
            for cost in offer.costs:
                self._world.pay(cost)
        self.state.choices[key] = AND.join(ids)
        return ids

    def _reach(self, key: str) -> bool:
        """Whether this is where the roll was waiting. What follows has not been reported before."""
        reached = self.pending is not None and self.pending.key == key
        if reached and self.mode is Mode.PLAY:
            self.narration.repeating = False
        return reached

    def _pauses_for(self, spends: Sequence[Offer]) -> bool:
        if self.state.pause is Pause.NEVER or self.state.visibility is RollVisibility.GM:
            return False
        if self._own.holds_a_later_stage():
            return False
        return self.state.pause is Pause.ALWAYS or any(offer.useful for offer in spends)

    def _waiting_for_dice(self, key: str, missing: Sequence[DiceNeeded]) -> Waiting:
        if self.mode is Mode.PLAY:
            self._sent.require_empty(missing[0])
        in_words = self._world.in_words
        dice = [say("dice_for", dice=str(need), purpose=in_words("purpose", need.purpose)) for need in missing]
        ask = Ask(say("must_throw", actor=self.actor, dice=dice), [Offer(ACCEPT, say("send_faces"), dice=missing)])
        return Waiting(f"dice:{key}", "dice", self.state.actor, ask)
