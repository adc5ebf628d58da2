"""An undo takes back what its sender was shown, or nothing."""

from collections.abc import Callable, Collection
from typing import Annotated

from pydantic import Field

from app.engine.facts.phrases import Text, say
from app.engine.model.refusals import InTheWay
from app.engine.state.records import REACH

Seq = Annotated[int, Field(strict=True, ge=1, le=2**53 - 1)]
# Left out of the log. It changes no result, and could tell the table of a private entry.
Undoes = Annotated[Annotated[list[Seq], Field(max_length=REACH)] | None, Field(exclude=True)]


def require_as_shown(shown: Collection[int] | None, now: Collection[int], summary_of: Callable[[int], Text]) -> None:
    if shown is not None and set(shown) != set(now):
        unseen = {seq: summary_of(seq) for seq in sorted(set(now) - set(shown))}
        raise InTheWay(unseen, say("not_as_shown"), "undoes")
