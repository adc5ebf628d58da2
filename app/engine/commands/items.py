"""One entry of a sheet's list at a time, so that a client need not send back the others as it once read them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import create_model

from app.engine.commands import editing
from app.engine.commands.sheets import unsettable
from app.engine.facts.phrases import say, snake_case
from app.engine.model.edits import checked, edited, optional
from app.engine.model.fields import Doc, Listed, Model, Nothing, name_key
from app.engine.model.lenient import LenientEdit, bare
from app.engine.model.refusals import Malformed, NotFound
from app.engine.rolls.run import Run
from app.engine.state.entities import Character
from app.engine.state.ruleset import Command, Ruleset

_PUT = """Add or change one of a character's {field}

With a new `item_id` it adds one, and needs the fields that a sheet does. Otherwise what is left out stays as it is.
The rights are those of a PATCH, so an owner may rename it.
"""
_DELETE = """Remove one of a character's {field}

The rights are those of a PATCH.
"""


class SheetList(NamedTuple):
    field: str
    model: type[Model]
    # The field that the path's `item_id` gives.
    key: str

    def put(self, run: Run, request: LenientEdit) -> None:
        character, items, place = self._find(run)
        changes = request.changes()
        held = {self.key: run.item} if place is None else items[place]
        if name_key(changes.pop(self.key, run.item)) != name_key(run.item):
            raise Malformed(self.key, say("differs_from_the_path"))
        # A list's objects are replaced, or a Power could never lose a modifier.
        kept = {name: value for name, value in held.items() if name not in changes}
        fields = {name: info for name, info in self.model.model_fields.items() if name != self.key}
        item = checked(self.model, self._within_caps(edited(kept, changes, request.clear, fields), held)).doc()
        changed = [*items, item] if place is None else [*items[:place], item, *items[place + 1 :]]
        editing.edit(run, character, {self.field: changed}, [])

    def delete(self, run: Run, request: Nothing) -> None:
        character, items, place = self._find(run)
        if place is None:
            raise NotFound(say("no_such_item", character=character))
        editing.edit(run, character, {self.field: items[:place] + items[place + 1 :]}, [])

    def _within_caps(self, item: Doc, held: Doc) -> Doc:
        for level, cap in self.model.capped_by.items():
            if level in item and item[level] == held.get(level):
                if cap in item:
                    item[level] = min(item[level], item[cap])
                elif not self.model.model_fields[level].is_required():
                    del item[level]
        return item

    def _find(self, run: Run) -> tuple[Character, list[Doc], int | None]:
        character = run.own_character(run.subject, "character_id")
        items = [item.doc() for item in getattr(character, self.field) or ()]
        # Accents count, or a PUT that adds `péché` would overwrite `pêche`.
        places = {name_key(item[self.key]): place for place, item in enumerate(items)}
        return character, items, places.get(name_key(run.item)) if len(run.item) <= 100 else None


def list_edited_by(command: Command) -> SheetList | None:
    listed = getattr(command.handler, "__self__", None)
    return listed if isinstance(listed, SheetList) else None


def item_commands(rules: Ruleset) -> Iterator[Command]:
    taken = {name for command in rules.commands for name in (command.name, command.path)}
    for listed in _lists_of(rules.sheet):
        path, noun = f"characters/{{character_id}}/{listed.field}/{{item_id}}", snake_case(listed.model.__name__)
        for method, request, handler, text in (
            ("PUT", _put_request(listed, rules.sheet.example.get(listed.field, ())), listed.put, _PUT),
            ("DELETE", Nothing, listed.delete, _DELETE),
        ):
            # A game that was written before these routes keeps its own.
            if taken.isdisjoint((name := f"{method.lower()}_{noun}", path)):
                taken.add(name)
                about = text.format(field=listed.field).strip()
                yield Command(name, method, path, request, handler, "player", about, built_in=True)


def _lists_of(sheet: type[Model]) -> Iterator[SheetList]:
    for field, info in sheet.model_fields.items():
        kind = bare(info.annotation)
        model: Any = get_args(kind)[0] if get_origin(kind) is list else None
        if isinstance(model, type) and issubclass(model, Listed):
            yield SheetList(field, model, "id")
        elif isinstance(model, type) and issubclass(model, Model) and "key" in model.model_fields:
            yield SheetList(field, model, "key")


def _put_request(listed: SheetList, examples: Sequence[Doc]) -> type[Model]:
    fields = optional(listed.model.model_fields, deep=False)
    model = create_model(f"{listed.model.__name__}Edit", __base__=LenientEdit, **fields)
    model.unset_by_blank = [
        name for name in unsettable(listed.model) if name not in (listed.key, *listed.model.capped_by)
    ]
    model.example = {name: value for example in examples[:1] for name, value in example.items() if name != listed.key}
    return model
