"""The PO files of one package: `text/LANGUAGE/*.po`."""

import gettext
import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from string import Formatter
from typing import NamedTuple

from babel.messages.pofile import PoFileError, read_po

ENGLISH = "en"
# No log holds a refusal, so rewording one changes no wording version.
_NEVER_LOGGED = "refusals.po"
# Nor a label. Their keys are apart from the sentences', since `field.name` is also a term.
_LABELS = "labels.po"
# A sign or thousands for a number, a case for a phrase, or what goes between a list's items, which holds a space.
_SPEC = re.compile(r"|[+,]|title|capital|joined|.*\s.*")


class BadCatalog(Exception):
    """A catalog that cannot be used. The message says where and why."""


class Piece(NamedTuple):
    """Some text, and the placeholder that follows it."""

    text: str
    field: str | None
    spec: str
    conversion: str | None


class Variant(NamedTuple):
    """One entry of a PO file. A key has several when its sentence depends on its values."""

    forms: Sequence[Sequence[Piece]]
    # The values that its text holds.
    needs: frozenset[str]
    # With its `msgctxt`: the values that must be there, those that must not, and those that must be just so.
    wants: frozenset[str]
    shuns: frozenset[str]
    equal: Sequence[tuple[str, str]]
    is_conditional: bool
    # The value that its `msgid_plural` names, and the language's rule for choosing a form by it.
    counted: str | None
    plural: Callable[[int], int]
    source: str


Sentences = Mapping[str, Sequence[Variant]]


class Catalog:
    def __init__(self, folder: Traversable) -> None:
        self.languages: dict[str, dict[str, list[Variant]]] = {}
        self.labels: dict[str, dict[str, str]] = {}
        self._logged: set[str] = set()
        for language in sorted(filter(lambda found: found.is_dir(), folder.iterdir()), key=lambda found: found.name):
            for file in sorted(language.iterdir(), key=lambda found: found.name):
                if file.name.endswith(".po"):
                    self._read(language.name, file)
        record = folder / "released.json"
        self._released: dict[str, str] = json.loads(record.read_bytes()) if record.is_file() else {}

    def _read(self, language: str, file: Traversable) -> None:
        sentences = self.languages.setdefault(language, {})
        try:
            if file.name == _LABELS:
                self.labels[language] = {key: _text_of(variant) for key, variant in _variants(file)}
                return
            for key, variant in _variants(file):
                sentences.setdefault(key, []).append(variant)
                # Whatever the file's order, a sentence with conditions is tried before the plain one.
                sentences[key].sort(key=lambda variant: not variant.is_conditional)
                if language == ENGLISH and file.name != _NEVER_LOGGED:
                    self._logged.add(key)
        except (PoFileError, ValueError) as error:
            raise BadCatalog(f"{file} cannot be read: {error}") from None

    @cached_property
    def fingerprints(self) -> list[str]:
        """One for each English sentence that a log can hold."""
        english = self.languages.get(ENGLISH, {})
        return sorted(_digest([key, *(variant.source for variant in english[key])]) for key in self._logged)

    @cached_property
    def version(self) -> str:
        """It changes by itself with any of those sentences, so that nobody can forget to raise it."""
        return _digest(self.fingerprints)

    def texts(self, term: str, language: str | None = None) -> Iterator[str]:
        """How a term reads in that language, or else in each that has an entry for it."""
        for sentences in [self.languages.get(language, {})] if language else self.languages.values():
            yield from map(_text_of, sentences.get(term, ()))

    def still_has(self, version: str) -> bool:
        """Whether every sentence of that wording version is here, unchanged."""
        released = self._released.get(version)
        return version == self.version or (released is not None and set(released.split()) <= set(self.fingerprints))


@cache
def catalog_in(package: str) -> Catalog:
    folder = files(package) / "text"
    if not folder.is_dir():
        raise BadCatalog(f"{package} has no folder named text.")
    return Catalog(folder)


def catalog_around(module: str) -> Catalog:
    """That of the nearest package which has one, or else the core's."""
    package = module
    while package := package.rpartition(".")[0]:
        if (files(package) / "text" / ENGLISH).is_dir():
            return catalog_in(package)
    return catalog_in("app")


def _variants(file: Traversable) -> Iterator[tuple[str, Variant]]:
    with file.open(encoding="utf-8-sig") as opened:
        po = read_po(opened, abort_invalid=True)
    plural = gettext.c2py(po.plural_expr)
    for entry in po:
        key, counted = (entry.id, None) if isinstance(entry.id, str) else entry.id
        texts = list(entry.string) if isinstance(entry.string, list | tuple) else [entry.string or ""]
        # As in gettext, an empty or a fuzzy translation is no translation.
        if not key or not all(texts) or entry.fuzzy:
            continue
        forms = [[Piece(t, field, spec or "", c) for t, field, spec, c in Formatter().parse(text)] for text in texts]
        for piece in (piece for form in forms for piece in form):
            if not _SPEC.fullmatch(piece.spec) or piece.conversion not in (None, "r"):
                raise ValueError(f"in {key}, {{{piece.field}:{piece.spec}}} is no known format")
        clauses = [clause.strip() for clause in (entry.context or "").split(",") if clause.strip()]
        needs = frozenset(piece.field for form in forms for piece in form if piece.field is not None)
        needs |= {counted} if counted else set()
        shuns = frozenset(clause.removeprefix("without ") for clause in clauses if clause.startswith("without "))
        stated = [clause.partition("=") for clause in clauses if not clause.startswith("without ")]
        wants, equal = needs | {field for field, _, _ in stated}, [(field, to) for field, sign, to in stated if sign]
        source = "\n".join([entry.context or "", counted or "", *texts])
        yield key, Variant(forms, needs, wants, shuns, equal, bool(clauses), counted, plural, source)


def _text_of(variant: Variant) -> str:
    return "".join(piece.text for piece in variant.forms[0])


def _digest(texts: Sequence[str]) -> str:
    return f"{zlib.crc32(json.dumps(texts).encode()):08x}"
