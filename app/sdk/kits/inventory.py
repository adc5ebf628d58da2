"""Things that a character carries and no rule reads, and the command that moves those and the game's own."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import Field, create_model

from app.engine.commands.roll_requests import MAX_DECISIONS
from app.engine.decisions.questions import Question
from app.engine.facts.fact import Fact, Unsaid
from app.engine.facts.phrases import Phrase, label_of, say
from app.engine.game import Game, run_of
from app.engine.model.edits import checked
from app.engine.model.fields import (
    MAX_AMOUNT,
    OTHER_CHARACTER,
    SOME_CHARACTER,
    Doc,
    Line,
    Listed,
    Model,
    distinct,
    name_key,
    pick_listed,
)
from app.engine.model.references import CharacterId, ItemName
from app.engine.model.refusals import Illegal, Malformed
from app.engine.state.entities import Character, Item
from app.engine.state.pending import ACCEPT, Ask, Choice, Offer
from app.engine.state.ruleset import Command, command

__all__ = ["MAX_INVENTORY", "Equipment", "Inventory", "InventoryItem", "LeftOver", "check", "give_command", "lines"]

MAX_INVENTORY = 100

AnyGame = Game[Any, Any, Any, Any]
Quantity = Annotated[int, Field(strict=True, ge=1, le=MAX_AMOUNT)]


class InventoryItem(Listed):
    quantity: Quantity = 1
    detail: Line | None = None

    def changed_in_play(self, sheet: Doc) -> Doc:
        return {"quantity": self.quantity}


# For a sheet's field `inventory`, whose default is None.
Inventory = Annotated[
    Annotated[list[InventoryItem], Field(max_length=MAX_INVENTORY)] | None,
    Field(description="Things that no rule reads, such as rope or a key. They are shown among `items`."),
]


def lines(inventory: Sequence[InventoryItem] | None) -> list[Item]:
    """For the end of `Character.items`."""
    return [
        Item(item.key, item.name, say("inventory_detail", quantity=item.quantity, detail=item.detail))
        for item in inventory or ()
    ]


def check(inventory: Sequence[InventoryItem] | None, *others: Sequence[Listed]) -> None:
    """For the character's validator. `others` are the sheet's other lists of items, whose ids are taken."""
    if inventory:
        distinct((item.key for listed in (*others, inventory) for item in listed), "inventory")


def _nothing(*_: object) -> None:
    pass


class Equipment(NamedTuple):
    """A list on the sheet that the game's rules read, and whose entries can change hands."""

    field: str
    model: type[Listed]
    # The field of the request in which the GM describes a new one.
    granted_as: str
    # The most that the list holds.
    limit: int
    # (game, giver, item) before one is given or dropped. It may refuse.
    before_leaving: Callable[[Any, Any, Any], None] = _nothing
    # (game, recipient, item) once it is on the new sheet. It may change the item, and must not refuse.
    after_arriving: Callable[[Any, Any, Any], None] = _nothing


_INVENTORY = Equipment("inventory", InventoryItem, "detail", MAX_INVENTORY)


class LeftOver(Question):
    """A player's gift that does not fit on a sheet which they do not see. A refusal would let them count its items."""

    kind: ClassVar[str] = "left_over"
    for_gm: ClassVar[bool] = True
    watches: ClassVar[bool] = False

    # The sheet's list that it belongs in.
    field: str
    item: Doc

    def ask(self, game: AnyGame, character: Character) -> Ask:
        offers = [Offer(ACCEPT, say("let_it_go")), Offer("hand_over", say("hand_it_over"), accepts=["character"])]
        return Ask(say("no_room_to_keep", recipient=character, name=self.item["name"]), offers)

    def answer(self, game: AnyGame, character: Character, choice: Choice) -> None:
        requests = (known.request for known in run_of(game).rules.commands)
        kinds = next(request.kinds for request in requests if issubclass(request, Gift))
        kind = next(kind for kind in kinds if kind.field == self.field)
        item = kind.model.model_validate(self.item)
        if choice.option == ACCEPT:
            _tell(game, character, None, item)
            return
        recipient = game.character(choice.character) if choice.character else character
        with game.heard_by(players=recipient.is_open):
            _tell(game, None, recipient, item)
            if not _put(game, recipient, kind, item):
                raise _no_room(recipient, kind, "character")


class Gift(Model):
    to: CharacterId | None = None
    """Leave it out to use the item up, or drop it."""
    item: ItemName
    """Its id or name. With no `from`, the name of a new one."""
    quantity: Quantity = 1
    """How many, of something in an inventory."""
    detail: Line | None = None
    """With no `from`: what the new item's line says."""

    kinds: ClassVar[Sequence[Equipment]] = ()
    asks: ClassVar[Sequence[type[Question]]] = (LeftOver,)
    example = {"from": SOME_CHARACTER, "to": OTHER_CHARACTER, "item": "Rope"}


class ItemPassed(Fact, about="is_seen"):
    giver: Character | None
    recipient: Character | None
    things: Phrase
    is_seen: Unsaid[bool]


class NoRoomToKeep(Fact, about="recipient"):
    recipient: Character
    name: str


class ItemLost(Fact, tell=False, event="item_lost", about="actor"):
    actor: Character
    item: str
    amount: int


class ItemGained(Fact, tell=False, event="item_gained", about="target"):
    target: Character
    item: str
    amount: int


def give_command(*equipment: Equipment) -> Command:
    """`POST resources/give`, for a game whose sheet has `inventory` and whose `questions` have `LeftOver`."""
    # Not in the class, since `from` is one of Python's own words.
    fields: dict[str, Any] = {
        "from": (CharacterId | None, Field(default=None, description="Leave it out for the GM to grant a new item."))
    }
    for kind in equipment:
        about = f"With no `from`: the new item goes in `{kind.field}` with these fields, and not in the inventory."
        fields[kind.granted_as] = (_unnamed(kind.model) | None, Field(default=None, description=about))

    model = create_model("Gift", __base__=Gift, **fields)
    model.kinds = (*equipment, _INVENTORY)
    model.gm_fields = [kind.granted_as for kind in model.kinds]

    @command("POST resources/give", request=model)
    def give(game: AnyGame, request: Gift) -> None:
        """Give, grant or drop an item

        A player gives only what their own character has. Like things in an inventory are put together.
        """
        kinds, source = request.kinds, getattr(request, "from")
        if source is None:
            game.require_gm(say("grant_an_item"), "from")
        giver = game.actor(source, "from") if source else None
        recipient = game.character(request.to, "to") if request.to else None
        if recipient is giver:
            raise Malformed("to", say("given_to_nobody", giver=giver))
        kind, item = _take(game, giver, request, kinds) if giver else _make(request, kinds)
        _tell(game, giver, recipient, item)
        if recipient:
            _deliver(game, recipient, kind, item)

    return give


def _unnamed(model: type[Listed]) -> type[Model]:
    fields: dict[str, Any] = {name: (info.annotation, info) for name, info in model.model_fields.items()}
    del fields["name"]
    return create_model(f"Granted{model.__name__}", __base__=Model, **fields)


def _make(request: Gift, kinds: Sequence[Equipment]) -> tuple[Equipment, Listed]:
    kind, *others = _described(request, kinds) or [_INVENTORY]
    if others:
        raise Malformed(others[0].granted_as, say("not_with", other=label_of("field", kind.granted_as)))
    if kind is _INVENTORY:
        return kind, InventoryItem(name=request.item, quantity=request.quantity, detail=request.detail)
    if request.quantity > 1:
        raise Malformed("quantity", say("given_singly", item=request.item))
    fields = getattr(request, kind.granted_as).doc() | {"name": request.item}
    return kind, checked(kind.model, fields, within=kind.granted_as)


def _described(request: Gift, kinds: Sequence[Equipment]) -> list[Equipment]:
    return [kind for kind in kinds if getattr(request, kind.granted_as) is not None]


def _take(game: AnyGame, giver: Character, request: Gift, kinds: Sequence[Equipment]) -> tuple[Equipment, Listed]:
    if described := _described(request, kinds):
        raise Malformed(described[0].granted_as, say("only_for_a_new_item"))
    held = [(kind, item) for kind in kinds for item in getattr(giver, kind.field) or ()]
    item = pick_listed(request.item, [item for _, item in held], "item", say("carried_by", character=giver))
    kind = next(kind for kind, other in held if other is item)
    had = item.quantity if kind is _INVENTORY else 1
    if request.quantity > had:
        detail = say("has_too_few", character=giver, item=item, held=had, wanted=request.quantity)
        raise Illegal("cannot_afford", detail, field="quantity")
    if kind is not _INVENTORY:
        # Or a weapon could be handed over between a roll's dice and its wear.
        game.rolls.require_none_open(giver)
    kind.before_leaving(game, giver, item)
    game.record(ItemLost(giver, item.key, request.quantity))
    if request.quantity < had:
        item.quantity -= request.quantity
        return kind, item.model_copy(update={"quantity": request.quantity})
    setattr(giver, kind.field, [other for other in getattr(giver, kind.field) if other is not item])
    return kind, item


def _tell(game: AnyGame, giver: Character | None, recipient: Character | None, item: Listed) -> None:
    name, quantity = item.name, _amount(item)

    def passed(giver: Character | None, recipient: Character | None) -> ItemPassed:
        is_seen = any(character and character.is_open for character in (giver, recipient))
        return ItemPassed(
            giver, recipient, say("item_count", name=name, quantity=quantity if quantity > 1 else None), is_seen
        )

    # To players, a gift from a hidden character reads as a grant, and one to it as a drop.
    known = [None if character is None or character.is_hidden else character for character in (giver, recipient)]
    game.record_apart(gm=[passed(giver, recipient)], players=[passed(*known)])


def _amount(item: Listed) -> int:
    return item.quantity if isinstance(item, InventoryItem) else 1


def _deliver(game: AnyGame, recipient: Character, kind: Equipment, item: Listed) -> None:
    sees_the_sheet = recipient.is_open or game.caller.is_gm
    # Whether or not the gift will fit, which the refusal must not tell.
    if not sees_the_sheet and game.is_live and run_of(game).before.source.count("decision") >= MAX_DECISIONS:
        raise Illegal("no_room", say("too_many_decisions", limit=MAX_DECISIONS), field="to")
    if _put(game, recipient, kind, item):
        return
    if sees_the_sheet:
        raise _no_room(recipient, kind, "to")
    game.record(NoRoomToKeep(recipient, item.name))
    game.ask(LeftOver(field=kind.field, item=item.doc()), recipient)


def _no_room(recipient: Character, kind: Equipment, field: str) -> Illegal:
    return Illegal("no_room", say("no_room_for_items", character=recipient, limit=kind.limit), field=field)


def _put(game: AnyGame, recipient: Character, kind: Equipment, item: Listed) -> bool:
    """Returns whether there was room."""
    held, amount = getattr(recipient, kind.field) or [], _amount(item)
    if stack := next((other for other in held if _stacks(other, item)), None):
        stack.quantity += amount
        game.record(ItemGained(recipient, stack.key, amount))
    elif len(held) < kind.limit:
        item.id = _free_id(recipient, item)
        setattr(recipient, kind.field, [*held, item])
        game.record(ItemGained(recipient, item.key, amount))
        kind.after_arriving(game, recipient, item)
    else:
        return False
    return True


def _stacks(held: Listed, new: Listed) -> bool:
    if not (isinstance(held, InventoryItem) and isinstance(new, InventoryItem)):
        return False
    is_alike = (name_key(held.name), held.detail) == (name_key(new.name), new.detail)
    return is_alike and held.quantity + new.quantity <= MAX_AMOUNT


def _free_id(recipient: Character, item: Listed) -> str:
    taken = {name_key(line.id) for line in recipient.items()}
    ids = (item.key if n == 1 else f"{item.key[:90]}_{n}" for n in count(1))
    return next(id for id in ids if name_key(id) not in taken)
