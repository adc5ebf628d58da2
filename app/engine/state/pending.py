"""What is stored while someone still has a choice: open rolls and decisions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import Field

from app.engine.facts.phrases import Text
from app.engine.model import views
from app.engine.model.fields import Doc, Model
from app.engine.model.views import Cost, DiceNeeded, Pause, RollVisibility
from app.engine.state.records import TABLE

ACCEPT = "accept"


class Offer(NamedTuple):
    """One option of a decision. The engine takes its `costs` when it is chosen."""

    id: str
    label: Text
    costs: Sequence[Cost] = ()
    outcome: str | None = None
    warnings: Sequence[Text] = ()
    needs: Sequence[str] = ()
    accepts: Sequence[str] = ()
    # The throw that follows it, for someone with physical dice.
    dice: Sequence[DiceNeeded] = ()
    # Whether it could better the result: what `pause: if_useful` goes by.
    useful: bool = True
    # On a decision that is the GM's: the character's player may choose this, and it stays open.
    suggestion: bool = False
    # The character whose `item` the answer names.
    item_of: str | None = None


class Ask(NamedTuple):
    """A decision as it is put, priced for the state as it is now."""

    prompt: Text
    offers: Sequence[Offer]
    # Further fields of the API's Decision: for the GM, and for everyone else.
    extra: tuple[Doc, Doc] | None = None
    # For one that takes several options at once: the fewest and the most.
    choices: tuple[int, int] | None = None


class Choice(NamedTuple):
    """An answer to a decision. Where that takes several options, `options` has them all."""

    option: str
    options: Sequence[str] = ()
    character: str | None = None
    item: str | None = None
    amount: int | None = None
    text: str | None = None
    judgments: Doc | None = None


# Stands for `accept`, or where the rules leave no free option, for the first on offer.
BY_DEFAULT = Choice(ACCEPT)


class Decision(Model):
    id: str
    kind: str
    character: str | None = None
    # With no character: the player whose own roll it holds up.
    member: str | None = None
    roll: str | None = None
    blocking: bool
    for_gm: bool = False
    # A roll's decision resumes it at `key`. Any other has the `memo` of its question.
    key: str | None = None
    memo: dict[str, Any] | None = None
    # Whether it is put again when its character changes.
    watches: bool = True
    # Who saw the roll behind it, and whether its memo may hold an unseen number.
    heard_by: str = TABLE
    secret: bool = False
    # Every option it has had, to tell one that has lapsed from a slip.
    offered: list[str] = []

    # Set when this request puts the decision. Without it, the stored wording stands.
    ask: Any = Field(default=None, exclude=True)


class Lineage(Model):
    """A roll and its amendments: the first of them, and every die that any has thrown."""

    first: str
    dice: list[views.Die]


class RollState(Model):
    """Enough to play a roll again from the top: what was fixed, thrown, chosen and paid."""

    id: str
    seq: int
    kind: str
    by: str
    label: str | None = None
    metadata: dict[str, str] | None = None
    actor: str | None = None
    targets: list[str] = Field(default_factory=list)
    encounter: str | None = None
    visibility: RollVisibility
    # The player who sees a private roll, or knows of a blind one.
    roller: str | None = None
    pause: Pause
    secret: bool = False
    memo: dict[str, Any]
    throws: dict[str, list[views.Die]] = Field(default_factory=dict)
    # The roll that this one replaces, and its dice, which are used before any new ones.
    amends: str | None = None
    spare: list[views.Die] = Field(default_factory=list)
    # And the options that were taken on it.
    repeats: dict[str, str] = Field(default_factory=dict)
    # The same for the rolls that it sets off, by their actors, since that may be in a later request.
    for_targets: dict[str, Lineage] | None = None
    choices: dict[str, str] = Field(default_factory=dict)
    paid: list[str] = Field(default_factory=list)
    recalled: dict[str, bool] = Field(default_factory=dict)
    decision: str | None = None
    # What it caused in earlier entries: each event for the GM, and then for players if they see it.
    events: list[list[Doc]] | None = None

    def carry_on(self, earlier: Lineage, repeats: Mapping[str, str]) -> None:
        self.amends, self.spare, self.repeats = earlier.first, list(earlier.dice), dict(repeats)
