"""PATCH for any model: its schema with every field optional, and how such an edit is applied."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import Field, ValidationError, create_model
from pydantic.fields import FieldInfo

from app.engine.facts.phrases import label_of, say
from app.engine.model.fields import Doc, Line, Model, find_name, name_key, pick, plain_key
from app.engine.model.metadata import merged_metadata
from app.engine.model.own_data import METADATA
from app.engine.model.refusals import Invalid, Malformed

M = TypeVar("M", bound=Model)


class Edit(Model):
    clear: Annotated[list[Line], Field(max_length=100)] = []
    """Fields to unset or put back to their defaults. `a.b` names one key of the object `a`."""

    def changes(self) -> Doc:
        return self.model_dump(mode="json", exclude_none=True, exclude={"clear"})


def optional(fields: Mapping[str, FieldInfo], *, deep: bool = True) -> dict[str, Any]:
    """Definitions for `create_model`: the same fields with no defaults, none required."""
    loose = {}
    for name, info in fields.items():
        inner = without_none(info.annotation)
        if deep and isinstance(inner, type) and issubclass(inner, Model):
            inner = _partial(inner)
        bounded = Annotated[(inner, *info.metadata)] if info.metadata else inner
        described = Field(default=None, description=info.description, json_schema_extra=info.json_schema_extra)
        loose[name] = (bounded | None, described)
    return loose


def without_none(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType):
        return next(member for member in get_args(annotation) if member is not NoneType)
    return annotation


@cache
def _partial(model: type[Model]) -> type[Model]:
    partial = create_model(f"{model.__name__}Edit", __base__=Model, **optional(model.model_fields))
    partial.spell = model.spell
    return partial


def edited(doc: Doc, changes: Doc, clear: list[str], editable: Mapping[str, Any], *, by_accents: bool = True) -> Doc:
    """Objects are merged key by key, so an edit loses nothing it does not name. Lists are replaced.

    Keys are told apart `by_accents`, or else only where the object or the edit has both.
    """
    doc = dict(doc)
    for path in clear:
        typed, _, inner = path.partition(".")
        labels = (label_of("field", name) for name in editable)
        field = pick(typed, {name: name for name in editable}, "clear", say("a_clearable_field"), labels)
        if not inner:
            doc.pop(field, None)
        elif isinstance(doc.get(field), dict):
            keys = {key: key for key in doc[field]}
            gone = keys.get(inner) or pick(inner, keys, "clear", say("a_key_of", field=label_of("field", field)))
            doc[field] = {key: value for key, value in doc[field].items() if key != gone}
        else:
            raise Malformed("clear", say("no_keys_to_clear", field=label_of("field", field)))
    merged = _merged(doc, {key: value for key, value in changes.items() if key != METADATA}, by_accents)
    if METADATA in changes:
        # Its keys are a program's, and so are told apart exactly.
        merged[METADATA] = merged_metadata(doc.get(METADATA), changes[METADATA]) or {}
    return merged


def fields_in(clear: Iterable[str]) -> set[str]:
    """Those that these paths begin with, however they were typed."""
    return {plain_key(path.partition(".")[0]) for path in clear}


def _merged(doc: Doc, changes: Doc, by_accents: bool) -> Doc:
    merged = dict(doc)
    stored = {name_key(key): key for key in doc}
    alike = Counter(map(plain_key, changes))
    for typed, value in changes.items():
        key = stored.get(name_key(typed), typed)
        if not by_accents and alike[plain_key(typed)] == 1:
            key = find_name(typed, doc, typed) or typed
        both_objects = isinstance(value, dict) and isinstance(doc.get(key), dict)
        merged[key] = _merged(doc[key], value, by_accents) if both_objects else value
    return merged


def checked(model: type[M], doc: Doc, *, within: str | None = None) -> M:
    """Validates a document that holds a caller's input. `within` is the field of the request that it came in."""
    try:
        return model.model_validate(doc)
    except ValidationError as error:
        found = error.errors(include_url=False)
        raise Invalid([fault | {"loc": (within, *fault["loc"])} for fault in found] if within else found) from None
