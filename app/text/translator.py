"""Turns words into text.

Words are JSON. A string or a number stands for itself, and a list for its items in a row. An object is a message:
its `key` names a sentence in a catalog, and the rest are that sentence's values. Only a catalog's text is ever read
as a template, so a name that a user typed stays as it is.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from app.text.catalog import ENGLISH, Catalog, Piece, Sentences, Variant, catalog_in
from app.text.labels import Labels

Words = Any

# Stands in for a hidden character's name, so it takes a capital where a name would have one anyway.
SOMEONE_UNSEEN = "someone_unseen"
# Whole sentences, quoted within another.
_PARAGRAPH = "paragraph"
# Before a label's key, for a sentence that names a field or a button as a form shows it.
LABEL = "label."
_SENTENCE_ENDS = (". ", "! ", "? ")


class MissingWords(LookupError):
    """No sentence of a translation fits this message. A log can outlive a key, so readers fall back on English."""


def is_words(value: Any) -> bool:
    """Whether it can be rendered. An export's words may be anything."""
    if isinstance(value, dict):
        return isinstance(value.get("key"), str) and all(map(is_words, value.values()))
    return all(map(is_words, value)) if isinstance(value, list) else isinstance(value, str | int)


class Translator:
    """One language, for one game."""

    def __init__(
        self, language: str, sentences: Sentences, labels: Labels, fallback: "Translator | None" = None
    ) -> None:
        self.language, self.labels = language, labels
        self._sentences, self._fallback = sentences, fallback
        # English is rendered on every write, and most keys have one sentence, many of them with no value.
        sole = {key: found[0] for key, found in sentences.items() if len(found) == 1 and not found[0].is_conditional}
        self._sole = {key: variant for key, variant in sole.items() if not variant.counted}
        self._fixed = {key: "".join(p.text for p in v.forms[0]) for key, v in self._sole.items() if not v.needs}

    @property
    def english(self) -> "Translator":
        return self._fallback or self

    def strict(self) -> "Translator":
        """One that raises `MissingWords` where this one would make do."""
        return _Strict(self.language, self._sentences, self.labels)

    def knows(self, key: str) -> bool:
        return key in self._sentences

    def text(self, words: Words) -> str:
        return words if type(words) is str else self._render(words, "", None, True)

    def paragraph(self, sentences: Sequence[Words]) -> str:
        return " ".join([text for sentence in sentences if (text := self.text(sentence).strip())])

    def _render(self, words: Words, spec: str, conversion: str | None, opening: bool) -> str:
        if type(words) is not dict:
            return self._row(words, spec, conversion, opening) if type(words) is list else _bare(words, spec)
        key: str = words["key"]
        if conversion and "." in key:
            return key.partition(".")[2]
        text = self._fixed.get(key) or self._message(key, words, opening or key == _PARAGRAPH)
        if spec == "capital" or (opening and key == SOMEONE_UNSEEN):
            return text[:1].upper() + text[1:]
        return text.title() if spec == "title" else text

    def _row(self, items: list[Words], spec: str, conversion: str | None, opening: bool) -> str:
        text, between = "", "" if spec == "joined" else spec or ", "
        for place, item in enumerate(items):
            text += between if place else ""
            text += self._render(item, "", conversion, text.endswith(_SENTENCE_ENDS) if text else opening)
        return text

    def _message(self, key: str, message: Mapping[str, Any], opening: bool) -> str:
        variant = self._sole.get(key) or (_fitting(self._sentences[key], message) if key in self._sentences else None)
        if variant is None:
            return self.missing(key, message, opening)
        text = ""
        for literal, field, spec, conversion in _form(variant, message) if variant.counted else variant.forms[0]:
            if field is None:
                text += literal
            elif (value := message.get(field)) is None:
                return self.missing(key, message, opening)
            elif type(value) is str or (type(value) is int and not spec):
                text = f"{text}{literal}{value}"
            else:
                text += literal
                text += self._render(value, spec, conversion, text.endswith(_SENTENCE_ENDS) if text else opening)
        return text

    def missing(self, key: str, message: Mapping[str, Any], opening: bool) -> str:
        if key.startswith(LABEL):
            return self.labels.of(key.removeprefix(LABEL))
        if self._fallback is None and key in self._sentences:
            # The plain sentence, with a gap for the value that it lacks, says more than its key would.
            blanks = dict.fromkeys(self._sentences[key][-1].wants - message.keys(), "")
            if blanks:
                return self._message(key, {**message, **blanks}, opening)
        if self._fallback is None:
            # In English a term, such as `zone.melee`, needs an entry only if it does not read as it is spelled.
            return key.rpartition(".")[2].replace("_", " ")
        if "." not in key:
            raise MissingWords(key)
        return self._fallback._message(key, message, opening)


class _Strict(Translator):
    def missing(self, key: str, message: Mapping[str, Any], opening: bool) -> str:
        if (self.language != ENGLISH and not key.startswith(LABEL)) or "." not in key:
            raise MissingWords(key)
        return super().missing(key, message, opening)


def _bare(value: Words, spec: str) -> str:
    return format(value, spec) if type(value) is int and spec in ("+", ",") else str(value)


def _fitting(variants: Sequence[Variant], message: Mapping[str, Any]) -> Variant | None:
    present = message.keys()
    for variant in variants:
        if present >= variant.wants and present.isdisjoint(variant.shuns):
            for field, wanted in variant.equal:
                value = message[field]
                if (value["key"].rpartition(".")[2] if type(value) is dict else str(value)) != wanted:
                    break
            else:
                return variant
    return None


def _form(variant: Variant, message: Mapping[str, Any]) -> Sequence[Piece]:
    value = message[variant.counted or ""]
    count = len(value) if isinstance(value, list) else abs(value) if isinstance(value, int) else 1
    return variant.forms[min(variant.plural(count), len(variant.forms) - 1)]


class Wording:
    """A game's catalog on top of the core's. Without one, the game speaks English alone."""

    def __init__(self, game: Catalog | None, *, core_only: bool = False) -> None:
        core = catalog_in("app")
        self._catalogs = [game, core] if game else [core]
        spoken = game.languages if game else core.languages if core_only else ()
        self.english = Translator(ENGLISH, self._sentences(ENGLISH), Labels(ENGLISH, self._catalogs))
        others = [language for language in core.languages if language in spoken and language != ENGLISH]
        self.translators = {ENGLISH: self.english}
        for code in others:
            labels = Labels(code, self._catalogs, self.english.labels)
            self.translators[code] = Translator(code, self._sentences(code), labels, self.english)
        self.version = ".".join(catalog.version for catalog in reversed(self._catalogs))

    def _sentences(self, language: str) -> Sentences:
        merged: dict[str, list[Variant]] = {}
        for catalog in self._catalogs:
            for key, variants in catalog.languages.get(language, {}).items():
                merged.setdefault(key, []).extend(variants)
        return merged

    def translator(self, preferred: Sequence[str]) -> Translator:
        """For the first of these languages that the game speaks."""
        return next((self.translators[code] for code in preferred if code in self.translators), self.english)

    def still_has(self, version: str) -> bool:
        """Whether an entry of that wording version must read today as it did. Release 0.1.0 named none."""
        named = version.split(".") if version else [""] * len(self._catalogs)
        pairs = zip(reversed(self._catalogs), named, strict=False)
        return len(named) == len(self._catalogs) and all(catalog.still_has(own) for catalog, own in pairs)


@cache
def core_wording() -> Wording:
    """For what belongs to no game."""
    return Wording(None, core_only=True)
