"""Lets a player take back the latest thing that happened to their character."""

from collections.abc import Collection
from typing import Any

from app.engine.commands import handover
from app.engine.game import Game, run_of
from app.engine.state.entities import Character
from app.engine.undo import second_chance
from app.engine.undo.confirming import Undoes

__all__ = ["Undoes", "take_back_latest"]


def take_back_latest(
    game: Game[Any, Any, Any, Any],
    character: Character,
    *,
    since: str,
    commands: Collection[str] = (),
    cascade: bool = False,
    undoes: Undoes = None,
) -> bool:
    """A roll of the game's by the character, or one of these `commands` whose `character` they were.

    It looks no further back than the last entry of the command `since`, and returns whether it found anything.
    Later entries that changed the same things refuse it, unless `cascade` takes them too. A GM's edit of a sheet
    always does. The table's resources stay as they are, and entities loaded before this are stale.
    `undoes` has the `seq`s of a preview's `takes_back`. It is refused if they have changed since.
    """
    if found := second_chance.take_back_latest(
        run_of(game), character, since, commands, cascade=cascade, undoes=undoes
    ):
        handover.follow_undo(run_of(game))
    return found
