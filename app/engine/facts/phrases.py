"""Phrases: a key with values, in the GM's version and in everyone else's."""

import re
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from enum import Enum
from functools import cache
from numbers import Real
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from app.text.translator import LABEL, SOMEONE_UNSEEN, Words


class Sayable:
    """Something that a sentence can name, and that knows who may hear its name."""

    __slots__ = ()

    def as_phrase(self) -> "Phrase | str":
        raise NotImplementedError


class Phrase:
    """`shown` is `full` itself where nothing is withheld, and None where everything is."""

    __slots__ = ("full", "names_the_hidden", "shown")

    def __init__(self, full: Words, shown: Words | None, names_the_hidden: bool = False) -> None:
        self.full, self.shown, self.names_the_hidden = full, shown, names_the_hidden

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrase) and (self.full, self.shown) == (other.full, other.shown)

    def __repr__(self) -> str:
        return f"Phrase({self.full!r}, {self.shown!r})"

    def __str__(self) -> str:
        """In a plain sentence it leaves a placeholder, which `phrase_of` turns back into the phrase."""
        held = in_plain_sentences.get([])
        held.append(self)
        return f"{_opening(held)}{len(held) - 1}>"


# The phrases that this request has put into f-strings.
in_plain_sentences: ContextVar[list[Phrase]] = ContextVar("in_plain_sentences")


def _opening(held: list[Phrase]) -> str:
    # With the list's address, which a user cannot know, so that no name can pass for a placeholder.
    return f"<phrase {id(held)}:"


def say(key: str, /, **values: Any) -> Phrase:
    """A sentence of the catalog, with its values: text, numbers, flags, `Word`s, characters, phrases, or lists.

    A value that is None, False or an empty list is left out, and so is one that the reader may not see.
    """
    return message(key, values)


def message(key: str, values: Mapping[str, Any], withheld: Collection[str] = ()) -> Phrase:
    full: dict[str, Words] = {"key": key}
    covers: dict[str, Words | None] = dict.fromkeys(withheld) if withheld else {}
    names_the_hidden = False
    for name, value in values.items():
        if value is None or value is False:
            continue
        kind = type(value)
        inner = value if kind is int or kind is Phrase or kind is bool else _words_or_phrase(value)
        if type(inner) is not Phrase:
            full[name] = inner
            continue
        if inner.full is not None:
            full[name] = inner.full
        if inner.shown is not inner.full and name not in withheld:
            covers[name] = inner.shown
            names_the_hidden |= inner.names_the_hidden
    if not covers:
        return Phrase(full, full)
    shown = full | covers
    for name, cover in covers.items():
        if cover is None:
            del shown[name]
    return Phrase(full, shown, names_the_hidden)


def phrase_of(value: Any) -> Phrase:
    found = value if type(value) is Phrase else _words_or_phrase(value)
    return found if type(found) is Phrase else Phrase(found, found)


def _words_or_phrase(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return _plain(value) if "<phrase " in value else value
    if kind is Phrase or kind is int:
        return value
    if isinstance(value, Sayable):
        return value.as_phrase()
    if isinstance(value, Enum):
        return {"key": f"{snake_case(kind.__name__)}.{value._value_}"}
    if isinstance(value, (list, tuple)):
        return _row([phrase_of(item) for item in value])
    if isinstance(value, Real):
        return str(value)
    raise TypeError(f"A sentence cannot hold a {kind.__name__}")


def _row(items: list[Phrase]) -> Phrase:
    full = [item.full for item in items if item.full is not None] or None
    if not [item for item in items if item.shown is not item.full]:
        return Phrase(full, full)
    shown = [item.shown for item in items if item.shown is not None] or None
    return Phrase(full, shown, any(item.names_the_hidden for item in items))


def _plain(sentence: str) -> Phrase | str:
    held = in_plain_sentences.get([])
    split = re.split(f"{_opening(held)}([0-9]+)>", sentence)
    if len(split) == 1:
        return sentence
    parts = _row([held[int(part)] if place % 2 else Phrase(part, part) for place, part in enumerate(split) if part])
    whole = say("plain", parts=parts)
    return Phrase(parts.full and whole.full, parts.shown and whole.shown, parts.names_the_hidden)


def with_placeholders_filled(sentence: str, fill: Callable[[Phrase], str]) -> str:
    held = in_plain_sentences.get([])
    return re.sub(f"{_opening(held)}([0-9]+)>", lambda found: fill(held[int(found[1])]), sentence)


def gm_only(text: Any, otherwise: Any = None) -> Phrase:
    """Reads `text` for the GM, and `otherwise` for everyone else. Either may be None, for nothing."""
    cover = phrase_of(otherwise) if otherwise not in (None, "") else Phrase(None, None)
    return Phrase(phrase_of(text).full if text not in (None, "") else None, cover.shown, cover.names_the_hidden)


def hidden_name(name: str) -> Phrase:
    return Phrase(name, {"key": SOMEONE_UNSEEN}, names_the_hidden=True)


def term(kind: str, id: str) -> Phrase:
    """An id in words, such as `term("field", "max_ev")`. A `Word` needs no such call."""
    words = {"key": f"{kind}.{id}"}
    return Phrase(words, words)


def label_of(kind: str, id: str) -> Phrase:
    """An id as a form shows it. Only for a refusal, since no wording version covers labels."""
    words = {"key": f"{LABEL}{kind}.{id}"}
    return Phrase(words, words)


def term_key(kind: type, value: str) -> str:
    return f"{snake_case(kind.__name__)}.{value}"


@cache
def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def quoted(text: str | None) -> Phrase:
    """Ends a sentence, with what a person typed if there is any. The marks keep that apart from the rules' words."""
    return say("quotation", text=text or None, punctuated=bool(text and text.endswith((".", "!", "?"))))


def _load(value: Any) -> Phrase | str:
    if type(value) is not dict:
        found = _words_or_phrase(value)
        return found if type(found) in (str, Phrase) else Phrase(found, found)
    if "key" in value:
        return Phrase(value, value)
    return Phrase(value.get("full"), value.get("shown"), value.get("names_the_hidden", False))


def _dump(text: Phrase | str) -> Words:
    phrase = phrase_of(text)
    if phrase.shown is phrase.full and type(phrase.full) in (str, dict):
        return phrase.full
    both = {"full": phrase.full, "shown": phrase.shown, "names_the_hidden": phrase.names_the_hidden or None}
    return {name: value for name, value in both.items() if value is not None}


# A phrase, or text that needs no translating. A model can store one.
Text = Annotated[Phrase | str, PlainValidator(_load), PlainSerializer(_dump, return_type=Any)]
