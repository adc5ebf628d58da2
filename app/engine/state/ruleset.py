"""What a game hands to the engine."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, get_type_hints

from app.engine.model.fields import Doc, Model, Nothing
from app.engine.model.requests import RollOptions
from app.engine.state.entities import Character, Encounter, Table
from app.text.catalog import catalog_in
from app.text.translator import Wording

Handler = Callable[[Any, Any], None]
Who = Literal["gm", "player", "anyone"]


# Rises with each change to what the engine itself records. An entry names it, so that a replay can do as it did.
#   2: events and words; dice, ids and sealed parts that count nothing hidden; an encounter's state for players.
ENGINE_VERSION = 2


class Resumable(Model):
    """A roll or a question. It is stored by its `kind` while it waits, and rebuilt from its fields."""

    kind: ClassVar[str]


@dataclass(frozen=True)
class Command:
    """One route that writes. Its name is the `type` of the entries it makes."""

    name: str
    method: str
    # Below the game's routes, or below the campaign's if it is not `of_game`.
    path: str
    request: type[Model]
    handler: Handler
    who: Who
    description: str
    of_game: bool = True
    # The kind of resource that it answers with, in place of a receipt.
    creates: str | None = None
    # For one that takes a roll's fields and rolls nothing yet.
    no_preview: bool = False
    # For one that has a preview, though it does not take a roll's fields or rolls nothing yet.
    preview: bool = False
    # For one whose fields hold nothing that the table is not told, even when an unseen NPC does it.
    in_the_open: bool = False
    # One of the engine's own, whose handler is given more than a `Game`.
    built_in: bool = False
    # For a POST that edits the `character` in its body, and so takes `If-Match`.
    edits_character: bool = False
    # For one that may read every character, and so is worked out while other campaigns write.
    scans: bool = False
    # For one whose body holds many sheets.
    bulk: bool = False

    @cached_property
    def subject(self) -> str | None:
        """The kind of entity that the path names."""
        named = re.search(r"\{(\w+)_id\}", self.path)
        return named[1] if named else None

    @cached_property
    def names_an_item(self) -> bool:
        """Whether the path goes on to an entry of a character's list. A call's subject is then `CHARACTER/ITEM`."""
        return self.built_in and self.path.endswith("/{item_id}")

    @cached_property
    def only_edits(self) -> bool:
        """Whether it makes no entry when it changes nothing."""
        return self.built_in and (self.method in ("PATCH", "PUT") or self.bulk)

    @property
    def rolls(self) -> bool:
        return issubclass(self.request, RollOptions) and not self.no_preview

    @property
    def has_preview(self) -> bool:
        return self.rolls or self.preview


def command(
    route: str, *, who: Who = "player", request: type[Model] | None = None, **more: Any
) -> Callable[[Handler], Command]:
    """Makes a command of a function `(game, request)`. Its docstring is the route's documentation."""
    method, _, path = route.partition(" ")

    def declare(handler: Handler) -> Command:
        parameter = list(inspect.signature(handler).parameters)[1]
        model = request or get_type_hints(handler)[parameter]
        return Command(handler.__name__, method, path, model, handler, who, inspect.getdoc(handler) or "", **more)

    return declare


def built_in(route: str, **options: Any) -> Callable[[Handler], Command]:
    return command(route, built_in=True, **options)


def _nothing(*_: object) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Ruleset:
    # As in the routes: lower case, with hyphens.
    id: str
    name: str
    description: str
    # `sheet` holds the fields that people fill in. `character` extends it with what the rules keep.
    sheet: type[Model]
    character: type[Character]
    commands: Sequence[Command]
    procedures: Sequence[type[Resumable]]
    outcomes: Sequence[str]
    statuses: Sequence[str] = ()
    questions: Sequence[type[Resumable]] = ()
    house_rules: type[Model] = Nothing
    table: type[Table] = Table
    encounter: type[Encounter] = Encounter
    # What the game does after one of the engine's own commands:
    # (game, character, the character before) after an edit or an override;
    after_edit: Callable[[Any, Any, Any], None] = _nothing
    # (game, encounter, characters) after a group is created straight into an encounter;
    after_joining: Callable[[Any, Any, Any], None] = _nothing
    # (game, encounter, character) after one has left it, or has been removed from the campaign.
    after_leaving: Callable[[Any, Any, Any], None] = _nothing
    # (game, encounter, character) when the game calls `roster.start_turn`.
    at_turn_start: Callable[[Any, Any, Any], None] = _nothing
    # Where the game's text is silent or unclear: a name, and what Rollbook does.
    rulings: Mapping[str, str] = field(default_factory=dict)
    # For `rollbook demo`: who (`gm` or `player`) posts what to which path. `$Bo` is the id of Bo.
    demo: Sequence[tuple[str, str, Doc]] = ()
    # Ready-made characters, each a body for `create_character`.
    samples: Sequence[Doc] = ()
    # Each revision after the first, with what it changed. The rule keeps its old branch, under `game.revision`.
    # A list of commands in place of the reason says that it keeps none, so their older entries go unchecked.
    revisions: Mapping[int, str | Sequence[str]] = field(default_factory=dict)
    # The package whose `text` folder has its catalogs. Without one, its rules speak in plain sentences.
    text: str | None = None
    # Whether a low roll is good.
    rolls_under: bool = False
    # The statuses with which a character is out of the fight, so that a client need not offer it as a target.
    out_statuses: Sequence[str] = ()

    @cached_property
    def revision(self) -> int:
        return max(self.revisions, default=1)

    @property
    def version(self) -> int:
        """It rises with the game's revisions, and with the engine's."""
        return self.revision + ENGINE_VERSION - 1

    @cached_property
    def health(self) -> frozenset[str]:
        return frozenset(bar.key for bar in self.character.bars if bar.health)

    @cached_property
    def wording(self) -> Wording:
        return Wording(catalog_in(self.text) if self.text else None)

    def path_of(self, command: Command) -> str:
        below = f"{self.id}/{command.path}" if command.of_game else command.path
        return f"/v1/campaigns/{{campaign_id}}/{below}".removesuffix("/")

    def can_replay(self, revision: int, command: str) -> bool:
        later = (changed for number, changed in self.revisions.items() if number > revision)
        return revision <= self.revision and not any(command in names for names in later if not isinstance(names, str))
