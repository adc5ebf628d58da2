"""What every game answers with. A client that knows these shapes needs no rule."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from app.engine.model.fields import Doc, Word

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Role(Word):
    GM = "gm"
    PLAYER = "player"
    SPECTATOR = "spectator"


class CharacterKind(Word):
    PC = "pc"
    NPC = "npc"


class NpcVisibility(Word):
    """What players see of an NPC: nothing, its name and statuses, or its sheet."""

    HIDDEN = "hidden"
    NAME_ONLY = "name_only"
    PUBLIC = "public"


class RollVisibility(Word):
    """Who sees a roll: the table, the roller and the GM, or the GM alone."""

    PUBLIC = "public"
    PRIVATE = "private"
    GM = "gm"


class Pause(Word):
    """When a roll stays open for its actor: if a spend could better it, never, or if any is affordable."""

    IF_USEFUL = "if_useful"
    NEVER = "never"
    ALWAYS = "always"


class View(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    def doc(self) -> Doc:
        doc: Doc = self.__pydantic_serializer__.to_python(self, mode="json", exclude_none=True)
        return doc

    @classmethod
    def narrow(cls, doc: Doc) -> Doc:
        """Leaves out what a stored document holds besides this shape."""
        fields = cls.__pydantic_fields__
        return {key: value for key, value in doc.items() if key in fields}


class Member(View):
    id: str
    version: int
    name: str
    role: str
    """`gm`, `player` or `spectator`."""
    physical_dice: bool
    """May send the faces of dice rolled by hand."""
    trusted: bool
    """May make the GM's judgments for their own characters."""
    revoked: bool
    external_id: str | None = None
    """The client's own id for them."""
    metadata: dict[str, str] | None = None


class Resource(View):
    """A bar or a counter."""

    key: str
    label: str
    current: int
    max: int | None = None
    character: str | None = None
    """Absent when the resource is the table's."""


class Item(View):
    id: str
    name: str
    detail: str
    """Its numbers, as a line for people."""


class Effect(View):
    id: str
    name: str
    target: str
    detail: str | None = None
    source: str | None = None
    """The character who made it, unless that one was hidden from the reader."""
    rounds_left: int | None = None
    """For one that lasts a number of rounds. The one under way counts."""
    visibility: str | None = None
    """`private` or `gm`. Absent when it is public."""


class Character(View):
    id: str
    version: int
    name: str
    kind: str
    """`pc` or `npc`."""
    owner: str | None = None
    """The member who plays it."""
    external_id: str | None = None
    metadata: dict[str, str] | None = None
    visibility: str | None = None
    """For an NPC: `hidden`, `name_only` or `public`."""
    encounter: str | None = None
    """The encounter that it is in."""
    unapproved: bool | None = None
    """Set while it has the status of that name."""
    statuses: list[str]
    resources: list[Resource]
    items: list[Item]
    effects: list[Effect] | None = None
    """Oldest first. A snapshot has `effects_by_id` in its place."""


class Participant(View):
    character: str
    initiative: int | None = None
    """Rounded down."""
    exact_initiative: float | None = None
    """Set only when it is not a whole number."""
    statuses: list[str] = []
    """What holds for it in this encounter, such as an action spent."""


class Pair(View):
    characters: list[str]
    """Two participants."""
    detail: str


class Encounter(View):
    id: str
    version: int
    name: str
    external_id: str | None = None
    metadata: dict[str, str] | None = None
    status: str
    """`preparing`, `active` or `ended`."""
    detail: str | None = None
    round: int | None = None
    turn: str | None = None
    """An opaque id of the current turn."""
    current: str | None = None
    """The character whose turn it is."""
    participants: list[Participant]
    effects: list[Effect]
    pairs: list[Pair] | None = None
    """What holds between two participants, such as their range. Absent when nothing does."""


class Cost(View):
    resource: str
    """A resource's `key`."""
    amount: int
    character: str | None = None
    """Absent when the table pays."""


class DiceNeeded(View):
    purpose: str
    sides: int
    count: int = 1
    fate: bool | None = None
    """Fate dice: send -1, 0 or 1 for each, as it shows minus, blank or plus."""

    def __str__(self) -> str:
        return f"{self.count}d{'F' if self.fate else self.sides}"


class Option(View):
    id: str
    """The option that spends nothing is `accept`. A choice that the rules make compulsory has none."""
    label: str
    costs: list[Cost]
    outcome: str | None = None
    """The roll's outcome if this is chosen, where that is certain."""
    warnings: list[str]
    needs: list[str]
    """The fields that the answer must hold."""
    accepts: list[str]
    """The fields that the answer may hold besides."""
    item_of: str | None = None
    """Whose `item` the answer names, unless it also names a `character`. If absent, the decision's character's."""
    dice_needed: list[DiceNeeded]
    """On a roll with physical dice, those to throw next. Without their faces, the server rolls them."""


class Decision(View):
    id: str
    at: Time | None = None
    """When it was first put. Absent only from a repeated answer that release 0.1.0 gave."""
    kind: str
    roll: str | None = None
    character: str | None = None
    waits_for: str
    """A member's id, or `gm`. The GM may answer for anyone."""
    blocking: bool
    """Whether something stays unfinished until it is answered."""
    prompt: str
    options: list[Option]
    min_choices: int | None = None
    """Set when it takes several options at once: answer with `options`, and name at least this many."""
    max_choices: int | None = None
    request: str | None = None
    """For a roll request: send this as `request` with the roll."""
    command: str | None = None
    """For a roll request or a judgment: the name of the roll command asked for."""
    given: dict[str, Any] | None = None
    """For a roll request: the fields that are settled. To roll, send them with `actor`, `request` and your own.
    For a judgment: the player's choices."""


class Die(View):
    purpose: str
    sides: int
    face: int
    """From 1 to `sides`, as drawn. A Fate die is a d3."""
    value: int | None = None
    """What it counts as, where that is not `face`: -1, 0 or 1 on a Fate die, or a `min` or `max`. Show this."""
    kept: bool
    critical: str | None = None
    """`success` or `failure`, where the notation marks it so. The total is the same."""
    source: str
    """`server` or `physical`."""
    seq: int
    """The entry in which it was thrown."""
    by: str
    """The member who sent that entry."""
    k: int | None = None
    """A server die's place in that entry's draw."""
    reserve: str | None = None
    """Set if it was drawn from this audience's reserve, and not from the sender's own secret."""


class Modifier(View):
    label: str
    value: int


class Step(View):
    rule: str
    text: str
    value: int | None = None


class Event(View):
    """One thing that happened. A field that the reader may not see is left out."""

    type: str
    """One of the game's `event_types`. Ignore those that you do not know."""
    actor: str | None = None
    """The character who did it. On `spend` and `gain` it is absent when the resource is the table's."""
    target: str | None = None
    """The character whom it befell."""
    item: str | None = None
    resource: str | None = None
    """A resource's `key`."""
    amount: int | None = None
    """With a `resource`, how far that fell or rose. Otherwise its meaning goes by the `type`."""
    status: str | None = None
    effect: str | None = None
    encounter: str | None = None
    round: int | None = None
    entry: int | None = None
    """The `seq` of an earlier entry."""


class Roll(View):
    id: str
    seq: int
    """The entry that began it."""
    at: Time | None = None
    """That entry's time. Absent only from a repeated answer that release 0.1.0 gave."""
    resolved_in: int | None = None
    """The entry that resolved it."""
    amends: str | None = None
    """The roll whose dice it carries on with, after an amendment."""
    kind: str
    status: str
    """`open`, `resolved` or `undone`."""
    by: str
    """The member who sent it."""
    label: str | None = None
    metadata: dict[str, str] | None = None
    """As its command gave it."""
    actor: str | None = None
    targets: list[str]
    encounter: str | None = None
    visibility: str
    """`public`, `private` or `gm`."""
    summary: str
    dice: list[Die]
    modifiers: list[Modifier]
    """They go into the `total`, or in a game where one rolls under, into the `target_number`."""
    total: int | None = None
    exact_total: float | None = None
    """Set when the total has decimals, as notation can give it. `total` is then this, rounded down."""
    target_number: int | None = None
    outcome: str | None = None
    """Provisional while the roll is open."""
    steps: list[Step]
    """The arithmetic, in order."""
    decisions: list[Decision]
    """Those still open."""
    events: list[Event] | None = None
    """All that it has caused so far, in order. Absent from a roll of release 0.1.0."""


class Removed(View):
    kind: str
    id: str


class DisclosedCharacter(View):
    id: str
    name: str


class Disclosure(View):
    through: int
    """The last entry that it opens."""
    characters: list[DisclosedCharacter]
    everything: bool
    notes: bool


class Receipt(View):
    """All that a command changed, as the caller may see it."""

    seq: int
    hash: str
    """The hash of the log entry. Keep it: a later rewrite of history shows against it."""
    commitment: str
    """The hash of the secret behind the caller's next dice. Send it back as `Dice-Commitment`."""
    summary: str
    events: list[Event] | None = None
    """What this command caused, in order. Absent from a repeated answer that release 0.1.0 gave."""
    rolls: list[Roll]
    decisions: list[Decision]
    """Those opened or changed."""
    characters: list[Character]
    encounters: list[Encounter]
    resources: list[Resource]
    members: list[Member]
    house_rules: dict[str, Any] | None = None
    undoes: list[int] | None = None
    """The entries that it takes back."""
    discloses: Disclosure | None = None
    """What it opens to every member's export."""
    removed: list[Removed]
    """What is gone from the caller's view, answered decisions included."""
    warnings: list[str] | None = None
    """What was accepted, and may be a slip. Only the answer to the request itself has them."""
    unchanged: bool | None = None
    """Set when an edit changed nothing, and so made no entry. `seq` and `hash` are then the latest entry's."""


class Odds(View):
    outcome: str
    """For dice notation with no target, a total."""
    probability: float
    fraction: str
    """Exact, such as "7/50"."""


class RollPreview(View):
    actor: str | None = None
    targets: list[str] = []
    dice_needed: list[DiceNeeded] = []
    """The first throw."""
    modifiers: list[Modifier] = []
    target_number: int | None = None
    warnings: list[str] = []
    odds: list[Odds] = []
    """Before any spend after the roll. Empty with no target number, or when a number in them is unseen."""


class EarlierEntry(View):
    seq: int
    summary: str


class Preview(RollPreview):
    """What a command would take, and what its first roll would risk. Nothing is drawn or written."""

    costs: list[Cost]
    """What is paid whatever the dice show."""
    further: list[RollPreview]
    """Its other rolls, when it makes several."""
    takes_back: list[EarlierEntry] | None = None
    """What it would undo, oldest first, as far as the caller knows of it. `warnings` has the same in sentences."""
