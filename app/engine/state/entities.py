"""The parts of a campaign's state that games build on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import model_validator

from app.engine.facts.phrases import Phrase, Text, gm_only, hidden_name, label_of, say, term
from app.engine.model import views
from app.engine.model.fields import Doc, Flag, Line, Model, Name, Named, Prose, invalid
from app.engine.model.metadata import Metadata
from app.engine.model.references import MemberId
from app.engine.model.refusals import Illegal
from app.engine.model.views import CharacterKind, NpcVisibility, Role
from app.engine.state.effects import ActiveEffect

PREPARING, ACTIVE, ENDED = "preparing", "active", "ended"
UNAPPROVED = "unapproved"
_OPEN = (None, NpcVisibility.PUBLIC)


class Campaign(Model):
    id: str
    name: Name
    game: str
    archived: Flag | None = None
    external_id: Line | None = None
    metadata: Metadata | None = None


class Member(Model, Named):
    id: str
    name: Name
    role: Role
    physical_dice: Flag = False
    trusted: Flag = False
    revoked: Flag = False
    external_id: Line | None = None
    metadata: Metadata | None = None

    @property
    def is_gm(self) -> bool:
        return self.role is Role.GM

    @property
    def can_play(self) -> bool:
        return not self.revoked and self.role is not Role.SPECTATOR


class Bar(NamedTuple):
    """Declares a resource: the field that holds it, and the one that caps it."""

    key: str
    # Unless set, the catalog's `resource.KEY`.
    label: str | None = None
    maximum: str | None = None
    # Whether a fall that no rule explains is `damage` and a rise `healing`, rather than `spend` and `gain`.
    health: bool = False


@dataclass(slots=True)
class Gauge:
    """A resource as it stands."""

    key: str
    label: str | None
    current: int
    max: int | None


class Item(NamedTuple):
    """A line of a character's inventory."""

    id: str
    name: str
    detail: Text


class Effect(NamedTuple):
    id: str
    name: str
    target: str
    detail: Text | None = None
    source: str | None = None
    rounds_left: int | None = None
    visibility: str | None = None


class Modifier(Model):
    """A number that goes into a roll, with what it is for."""

    label: Text
    value: int


class Holder(Model):
    """Something with resources."""

    bars: ClassVar[Sequence[Bar]] = ()

    def resources(self) -> list[Gauge]:
        return [
            Gauge(key, label, getattr(self, key), getattr(self, top) if top else None)
            for key, label, top, _ in self.bars
        ]

    def spend(self, key: str, amount: int) -> None:
        current = getattr(self, key)
        if current < amount:
            label = next(bar.label for bar in self.bars if bar.key == key)
            raise Illegal("cannot_afford", self.short_of(label or term("resource", key), current, amount))
        setattr(self, key, current - amount)

    def short_of(self, resource: Text, held: int, cost: int) -> Text:
        return say("table_cannot_afford", resource=resource, held=held, cost=cost)


class Table(Holder):
    """What the whole table shares. Everyone sees it."""

    def follow_house_rules(self, house_rules: Any) -> None:
        """Called when the campaign is created, and when its house rules change."""


class HouseRules(Model):
    """A game's house rules add their fields, each with a default."""

    # Those that came after the first revision, each with the revision that added it.
    added_in: ClassVar[Mapping[str, int]] = {}

    def doc(self) -> Doc:
        """A document from before a rule was added stays without it, so that loading it changes nothing."""
        doc = super().doc()
        for name in self.added_in.keys() - self.model_fields_set:
            del doc[name]
        return doc

    def warnings(self) -> list[Text]:
        """As a character's."""
        return []


def default_house_rules(model: type[Model], revision: int) -> Doc:
    added_in = model.added_in if issubclass(model, HouseRules) else {}
    defaults = model().model_dump(mode="json", exclude_none=True)
    return {name: value for name, value in defaults.items() if added_in.get(name, 1) <= revision}


class Identity(Model):
    """What a character has in any game."""

    name: Name
    kind: CharacterKind
    owner: MemberId | None = None
    """The member who plays it. A player's new character is their own."""
    external_id: Line | None = None
    """The client's own id for it, to filter by. Players see it only if they see the sheet."""
    visibility: NpcVisibility | None = None
    """For an NPC: `name_only` unless set, and `public` if it has an owner."""
    notes: Prose | None = None
    """The GM's alone."""
    journal: Prose | None = None
    """On a PC: text for its owner and the GM."""
    metadata: Metadata | None = None
    """The client's own data. Whoever sees the character's name sees it."""


class Character(Identity, Holder, Named):
    """A game's character adds its sheet's fields, and the state that its rules keep."""

    id: str
    encounter: str | None = None
    # Set on a player's new PC under the house rule `approve_characters`, until the GM accepts it.
    unapproved: bool | None = None
    # By id. A game that has effects declares it again, with its own kind.
    effects: Mapping[str, ActiveEffect] | None = None

    # Those of its `owner_edits` that are the GM's to change under `approve_characters`, once it has been approved.
    fixed_by_approval: ClassVar[Collection[str]] = ()
    # Of the fields that the rules keep, the GM's rewards. A player's new character starts with none.
    granted_by_gm: ClassVar[Collection[str]] = ()

    @model_validator(mode="after")
    def _check_identity_and_bars(self) -> Self:
        if self.is_pc and self.visibility not in _OPEN:
            raise invalid("visibility", "A PC's sheet is open to the table", say("pc_is_open"))
        if self.is_pc:
            self.visibility = None
        elif self.visibility is None:
            self.visibility = NpcVisibility.PUBLIC if self.owner else NpcVisibility.NAME_ONLY
        if self.journal and not self.is_pc:
            raise invalid("journal", "Only a PC has a journal", say("only_for_a_pc"))
        if self.owner and not self.is_open:
            raise invalid("visibility", "An NPC with an owner must be public", say("owned_npc_is_public"))
        for bar in self.bars:
            if bar.maximum and getattr(self, bar.key) > getattr(self, bar.maximum):
                raise invalid(
                    bar.key,
                    f"It cannot be above {bar.maximum}",
                    say("not_above", other=label_of("field", str(bar.maximum))),
                )
        return self

    @classmethod
    def complete(cls, sheet: Doc) -> Doc:
        """Fills in what a new sheet leaves out: a bar starts full."""
        full = {bar.key: sheet[bar.maximum] for bar in cls.bars if bar.maximum in sheet and bar.maximum}
        return full | sheet

    @classmethod
    def respelled(cls, sheet: Doc, before: Self | None) -> Doc:
        """A new sheet, or an edit of `before`, with the names in it as the game spells them."""
        return sheet

    def owner_may_change(self, field: str, before: Self) -> bool:
        """For a field of which an owner may change only a part."""
        return False

    def statuses(self) -> list[str]:
        return [UNAPPROVED] if self.unapproved else []

    @classmethod
    def told_by(cls, statuses: Collection[str]) -> Doc:
        """The fields and properties that players can tell from these statuses alone, with their values.

        A player's audit can replay a rule that reads no more than these of a name-only NPC.
        """
        return {}

    def items(self) -> list[Item]:
        return []

    def warnings(self) -> list[Text]:
        """What is legal on this sheet, and probably a slip. Whoever writes it there is told."""
        return []

    @property
    def is_pc(self) -> bool:
        return self.kind is CharacterKind.PC

    @property
    def is_open(self) -> bool:
        """Whether players see its numbers."""
        return self.visibility in _OPEN

    @property
    def is_hidden(self) -> bool:
        return self.visibility is NpcVisibility.HIDDEN

    def secret(self, text: Text, otherwise: Text | None = None) -> Text:
        """Text that derives from this character's numbers. Players who do not see those read `otherwise`."""
        return text if self.is_open else _like(text, gm_only(text, otherwise))

    def unless_hidden(self, text: Text) -> Text:
        """Text that gives away that this character exists."""
        return _like(text, gm_only(text)) if self.is_hidden else text

    def cost(self, resource: str, amount: int = 1) -> views.Cost:
        return views.Cost(resource=resource, amount=amount, character=self.id)

    def as_phrase(self) -> Text:
        return hidden_name(self.name) if self.is_hidden else self.name

    def __str__(self) -> str:
        return str(self.as_phrase())

    def short_of(self, resource: Text, held: int, cost: int) -> Text:
        told = say("cannot_afford", character=self, resource=resource, held=held, cost=cost)
        return self.secret(told, say("cannot_afford_this", character=self))


def _like(text: Text, phrase: Phrase) -> Text:
    """A plain sentence stays a string, so that it can be joined to others."""
    return str(phrase) if isinstance(text, str) else phrase


class Pair(NamedTuple):
    """What holds between two participants."""

    characters: Sequence[str]
    detail: Text


class Scene(NamedTuple):
    """A game's account of an encounter, in neutral terms."""

    participants: Sequence[views.Participant]
    effects: Sequence[Effect] = ()
    detail: Text | None = None
    round: int | None = None
    turn: str | None = None
    current: str | None = None
    pairs: Sequence[Pair] = ()


class Encounter(Model, Named):
    """A game's encounter adds its order, ranges or whatever else it keeps."""

    id: str
    name: Name
    external_id: Line | None = None
    metadata: Metadata | None = None
    status: str = ACTIVE
    # Kept by the engine, so that filtering an encounter loads no character.
    cast: dict[str, NpcVisibility] = {}
    # Whose secrets it has held, besides the unseen in its cast: NPCs who have left, and targets of secret effects.
    departed: list[str] | None = None

    @property
    def hidden(self) -> set[str]:
        return {id for id, visibility in self.cast.items() if visibility is NpcVisibility.HIDDEN}

    def scene(self) -> Scene:
        return Scene([views.Participant(character=id) for id in self.cast])

    def without(self, hidden: Collection[str]) -> Self:
        """A copy that reads as if these had never joined. It is what players are shown."""
        cast = {id: visibility for id, visibility in self.cast.items() if id not in hidden}
        return self.model_copy(update={"cast": cast, "departed": None})

    def redacted(self, unread: Collection[str]) -> Self | None:
        """This copy of `without`, less the numbers of these name-only NPCs. Players' audits replay on it.

        With None, they get no copy, and cannot check what happens in the encounter.
        """
        return None


def sheet_fields(character: type[Character]) -> Mapping[str, Any]:
    """The fields that the game added."""
    return {key: info for key, info in character.model_fields.items() if key not in Character.model_fields}
