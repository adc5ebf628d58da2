"""The building blocks of requests and sheets: bounded, strict, and lenient only about spelling."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache, lru_cache
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, SupportsFloat, TypeVar

from msgspec import json
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    PlainSerializer,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema, ErrorDetails, InitErrorDetails, PydanticCustomError

from app.dice.arithmetic import simplest
from app.engine.facts.phrases import Sayable, Text, phrase_of, say, term_key
from app.engine.model.findings import for_people
from app.engine.model.refusals import MAX_FAULTS, UnknownName
from app.text.catalog import catalog_around

T = TypeVar("T")
Doc = dict[str, Any]


# What a path can hold as an id.
ID = re.compile(r"[\w-]{1,100}", re.ASCII)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_LINE_BREAK = re.compile("[\t\r\n\u2028\u2029]")
_LONG_LIST = 250
_NOT_SCHEMAS = ("default", "metadata")
_SPELLINGS = {"defence": "defense", "armour": "armor"}
_APOSTROPHES = str.maketrans(dict.fromkeys("`\u00b4\u02b9\u02bb\u02bc\u2018\u2019\u201b\u2032\uff07", "'"))
# Not every combining mark: in Japanese or Hindi, one makes another word.
_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters that Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"})


def compact(value: Any) -> str:
    """JSON with no spaces, and no escapes but those it needs."""
    return json.encode(value).decode()


def size_of(text: str) -> int:
    """In bytes of UTF-8."""
    return len(text) if text.isascii() else len(text.encode())


def _text(value: str) -> str:
    if _CONTROL.search(value):
        raise invalid("", "Control characters are not allowed", say("text_has_controls"))
    if not value.strip():
        raise invalid("", "Text must not be blank", say("value_required"))
    return value.strip()


def _line(value: str) -> str:
    if value.isprintable() and (stripped := value.strip()):
        return stripped
    value = _text(value)
    if _LINE_BREAK.search(value):
        raise invalid("", "This must be a single line", say("text_has_lines"))
    return value


Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_line)]
Line = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_line)]
Prose = Annotated[str, Field(min_length=1, max_length=10_000), AfterValidator(_text)]
ShortProse = Annotated[str, Field(min_length=1, max_length=2_000), AfterValidator(_text)]
ProseOrBlank = Annotated[str, Field(max_length=10_000), AfterValidator(lambda value: value and _text(value))]
Id = Name
Flag = Annotated[bool, Field(strict=True)]
MAX_AMOUNT = 1_000_000
Amount = Annotated[int, Field(strict=True, ge=0, le=MAX_AMOUNT)]
Score = Annotated[int, Field(strict=True, ge=-1_000, le=1_000)]


def whole_or_decimal(value: SupportsFloat) -> float:
    """An int if it is whole, since a change tells 3 from 3.0 and a client's JSON does not."""
    return simplest(float(value))


# One that may have decimals.
Number = Annotated[
    float,
    Field(strict=True, ge=-MAX_AMOUNT, le=MAX_AMOUNT, allow_inf_nan=False),
    AfterValidator(whole_or_decimal),
    PlainSerializer(whole_or_decimal, return_type=int | float),
]

Face = Annotated[int, Field(strict=True, ge=-1_000_000, le=1_000_000)]
# Of physical dice, by purpose.
Faces = Annotated[dict[Name, Annotated[list[Face], Field(min_length=1, max_length=1_000)]], Field(max_length=8)]

# Stands for an id in the examples of the API documentation.
SOME_CHARACTER = "chr_00000003000a1b2"
OTHER_CHARACTER = "chr_00000004000c3d4"


def invalid(field: str, message: str, text: Text | None = None) -> PydanticCustomError:
    """For a model's own validator, so that the problem still names a field.

    `message` is for programmers. `text` is shown beside the field, and so does not name it.
    """
    words = text and phrase_of(text).shown
    return PydanticCustomError("invalid", "{message}", {"field": field, "words": words, "message": message})


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What two spellings of one name have in common."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    key = "_".join(folded.replace("-", " ").replace("_", " ").split())
    return _SPELLINGS.get(key, key)


@lru_cache(maxsize=4096)
def plain_key(name: str) -> str:
    """As `name_key`, and without accents or kinds of apostrophe. Two names on one sheet may share it."""
    return plain_text(name_key(name.translate(_APOSTROPHES)))


def plain_text(text: str) -> str:
    """Without case, accents or kinds of apostrophe."""
    if text.isascii():
        return text.lower().replace("`", "'")
    folded = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    decomposed = unicodedata.normalize("NFD", folded)
    return _ACCENTS.sub("", decomposed).translate(_PLAIN_LETTERS)


def find_name(typed: str, known: Collection[str], field: str) -> str | None:
    """The known name that was meant, if any. Accents and apostrophes count only to tell two of them apart."""
    key = name_key(typed)
    for name in known:
        if name_key(name) == key:
            return name
    alike = [name for name in known if plain_key(name) == plain_key(typed)]
    if len(alike) > 1:
        raise UnknownName(field, say("names_differ_by_accents", typed=typed, names=alike), alike)
    return alike[0] if alike else None


def spelled_like(typed: str, known: Collection[str]) -> set[str]:
    """As `find_name`, where several may be meant."""
    exact = {name for name in known if name_key(name) == name_key(typed)}
    return exact or {name for name in known if plain_key(name) == plain_key(typed)}


def pick(typed: str, known: Mapping[str, T], field: str, what: Text, names: Iterable[Text] | None = None) -> T:
    """Looks up a name as someone typed it. Where the known ones are ids, `names` has them as people read them."""
    if (name := find_name(typed, known, field)) is not None:
        return known[name]
    typed, names = (typed, known) if names is None else (typed.replace("_", " "), names)
    raise UnknownName(field, say("unknown_name", typed=typed, what=what, known=list(names)), list(known))


def distinct(names: Iterable[str], field: str) -> None:
    """For a validator: no two of these may be spellings of one name."""
    seen: set[str] = set()
    for name in names:
        if name_key(name) in seen:
            raise invalid(field, f'"{name}" is given twice', say("given_twice", name=name))
        seen.add(name_key(name))


class Word(StrEnum):
    """A closed set of names that match whatever their case, accents or spacing, and in any language."""

    if not TYPE_CHECKING:
        # Pydantic reads it for every word that it dumps, and `Enum`'s own goes through two Python calls.
        value = property(attrgetter("_value_"))

    @classmethod
    def other_spellings(cls) -> Mapping[str, str]:
        return {}

    @classmethod
    def meant_by(cls, typed: str) -> str | None:
        """The value that it names, if any."""
        word = typed if typed in cls._value2member_map_ else cls._missing_(typed)
        return word and str(word)

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str) or len(value) > 100:
            return None
        key = name_key(value)
        key = cls.other_spellings().get(key, key)
        exact = next((word for word in cls if word.value == key), None)
        key = cls.other_spellings().get(plain_key(key), plain_key(key))
        alike = exact or next((word for word in cls if plain_key(word.value) == key), None)
        return alike or (cls(meant) if (meant := _translations(cls).get(key)) else None)


@cache
def _translations(kind: type[Word]) -> dict[str, str]:
    """Each value, by the names that the catalogs show for it. A name that two of them share is left out."""
    catalog = catalog_around(kind.__module__)
    shown = {(plain_key(text), word.value) for word in kind for text in catalog.texts(term_key(kind, word.value))}
    return {text: value for text, value in shown if sum(other == text for other, _ in shown) == 1}


def _mark_judgments(schema: Doc, model: Any) -> None:
    for name in (*model.judgments, *model.judged_by_handler):
        field = schema["properties"][name]
        field["description"] = f"{field.get('description', '')} A judgment: the GM's, or a trusted player's.".strip()


def _stop_at_first_error(schema: Any) -> None:
    """Pydantic builds an error for each bad item of an object or a list, and checks an object's size only after."""
    if isinstance(schema, dict):
        kind = schema.get("type")
        if kind == "dict" or (kind == "list" and schema.get("max_length", _LONG_LIST) >= _LONG_LIST):
            schema["fail_fast"] = True
        schema = [inner for key, inner in schema.items() if not (isinstance(kind, str) and key in _NOT_SCHEMAS)]
    for inner in schema if isinstance(schema, list) else ():
        _stop_at_first_error(inner)


def raised_again(found: ErrorDetails) -> InitErrorDetails:
    """For a validator that gathers faults into one error."""
    context = {"field": found.get("ctx", {}).get("field"), "words": for_people(found).full, "message": found["msg"]}
    return InitErrorDetails(type=PydanticCustomError(found["type"], "{message}", context), loc=found["loc"], input=None)


def _unknown_fields(model: type[BaseModel], data: Doc, known: Sequence[str]) -> ValidationError:
    """With the faults of the known ones. Left to itself, pydantic would build an error for each of thousands."""
    first, *others = islice((key for key in data if key not in known), MAX_FAULTS)
    errors = [invalid(first, f"Unknown field. Known: {', '.join(known) or 'none'}", say("value_not_taken"))]
    errors += [invalid(key, "Unknown field", say("value_not_taken")) for key in others]
    faults = [InitErrorDetails(type=error, loc=(), input=None) for error in errors]
    try:
        model.model_validate({key: data[key] for key in known if key in data})
    except ValidationError as error:
        faults += map(raised_again, error.errors(include_url=False)[:MAX_FAULTS])
    return ValidationError.from_exception_data(model.__name__, faults, hide_input=True)


class Model(BaseModel):
    """A request, or a part of the game's state."""

    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, hide_input_in_errors=True, json_schema_extra=_mark_judgments
    )

    example: ClassVar[Doc] = {}
    # The fields that only the GM, a trusted player or a roll request may move from their defaults.
    judgments: ClassVar[Sequence[str]] = ()
    # More of them, where the handler knows better than the engine when to refuse, or what to advise.
    judged_by_handler: ClassVar[Sequence[str]] = ()
    # Those that the handler refuses from any player, so that a form can leave them out.
    gm_fields: ClassVar[Sequence[str]] = ()
    # For a character, or an entry of a sheet's list: the fields that an owner may edit without being trusted.
    owner_edits: ClassVar[Collection[str]] = ()
    # Set where a model's keys are names that people type, such as essences.
    spell: ClassVar[Callable[[str], str] | None] = None
    # For an entry of a sheet's list: each field that another caps, with that one. It falls with its cap.
    capped_by: ClassVar[Mapping[str, str]] = {}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /) -> CoreSchema:
        schema = handler(source)
        _stop_at_first_error(handler.resolve_ref_schema(schema))
        return schema

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if cls.spell is not None:
            respelled = [cls.spell(key) for key in data]
            distinct(respelled, "")
            data = dict(zip(respelled, data.values(), strict=True))
        if not data.keys() <= cls.__pydantic_fields__.keys():
            known = [info.alias or name for name, info in cls.__pydantic_fields__.items()]
            if any(key not in known for key in data):
                raise _unknown_fields(cls, data, known)
        return data

    @classmethod
    def value_in_words(cls, field: str, value: Any) -> Text | None:
        """For a free-text field whose value can be one of the game's own words. None leaves it as it was typed."""
        return None

    def doc(self) -> Doc:
        doc: Doc = self.__pydantic_serializer__.to_python(self, mode="json", exclude_none=True)
        return doc


class Nothing(Model):
    """This command takes no fields."""


class Named(Sayable):
    """A sentence says its name, and an event holds its id."""

    __slots__ = ()

    def as_phrase(self) -> Text:
        return str(vars(self)["name"])


class Listed(Model, Named):
    """Something in a list on a sheet, which a command can name by its id or by its name."""

    id: Name | None = None
    """Of the client's choosing, and unique on the sheet. Made from the name unless set."""
    name: Name

    @model_validator(mode="after")
    def _fill_id(self) -> Self:
        self.id = self.id or name_key(self.name)[:100] or self.name
        return self

    @property
    def key(self) -> str:
        return self.id or self.name

    def changed_in_play(self, sheet: Doc) -> Doc:
        """The fields that it keeps when an import gives it again as `sheet`, unless that has them."""
        return {}


L = TypeVar("L", bound=Listed)


def pick_listed(typed: str, listed: Sequence[L], field: str, what: Text) -> L:
    """By id, or else by name."""
    by_id = {item.key: item for item in listed}
    wanted = name_key(typed)
    for id, item in by_id.items():
        if name_key(id) == wanted:
            return item
    name = find_name(typed, {name_key(item.name): item.name for item in listed}.values(), field)
    named = [item for item in listed if name and name_key(item.name) == name_key(name)]
    if len(named) > 1:
        raise UnknownName(field, say("name_is_shared", name=name), [item.key for item in named])
    return named[0] if named else pick(typed, by_id, field, what, (item.name for item in listed))
