"""A stored document in the reader's language. Its `words` go no further than this."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from app.engine.log.likeness import TEXT_FIELDS, text_field
from app.engine.model.fields import Doc
from app.engine.secrecy.effects import BY_ID
from app.text.catalog import ENGLISH
from app.text.translator import MissingWords, Translator, Words

# For each kind of document, its lists that hold text, and the kind of their items.
_LISTS: dict[str, dict[str, str]] = {
    "entry": {},
    "roll": {"steps": "line", "modifiers": "line", "decisions": "decision"},
    "decision": {"options": "option"},
    "character": {"items": "line", "resources": "resource", "effects": "line"},
    "encounter": {"effects": "line", "pairs": "line"},
    "table": {"resources": "resource"},
    "option": {},
    "line": {},
    "resource": {},
}
# The text that a change can replace by itself, without the rest of its document.
_OWN_TEXT = {"roll": "summary", "decision": "prompt", "encounter": "detail"}


def in_words(kind: str, doc: Doc, translator: Translator) -> Doc:
    """English is as it was stored. So is whatever release 0.1.0 wrote, which has no words to translate."""
    if kind not in _LISTS:
        return doc
    translating = translator.language != ENGLISH
    if kind == "resource":
        key = f"resource.{doc['key']}"
        return doc | {"label": translator.text({"key": key})} if translating and translator.knows(key) else doc
    worded = dict(doc)
    if (words := worded.pop("words", None)) and translating:
        with suppress(MissingWords):
            worded |= _translated(kind, doc, words, translator)
    for field, inner in _LISTS[kind].items():
        if (items := worded.get(field)) and (translating or inner != "resource"):
            is_plain = inner == "line" and not translating
            worded[field] = _without_words(items) if is_plain else [in_words(inner, item, translator) for item in items]
    if BY_ID in worded:
        worded[BY_ID] = {id: in_words("line", line, translator) for id, line in worded[BY_ID].items()}
    return worded


def _without_words(lines: Sequence[Doc]) -> list[Doc]:
    copies = list(map(dict, lines))
    for line in copies:
        line.pop("words", None)
    return copies


def _translated(kind: str, doc: Doc, words: list[Words], translator: Translator) -> Doc:
    if kind == "option":
        return {"label": translator.text(words[0]), "warnings": [translator.text(warning) for warning in words[1:]]}
    return {text_field(doc) or TEXT_FIELDS[0]: translator.paragraph(words)}


def changes_in_words(changes: Sequence[Doc], translator: Translator) -> list[Doc]:
    """They must turn one snapshot into the next in that language too."""
    by_place = {(change["entity"], change["path"]): change for change in changes}
    return [worded for change in changes for worded in _change_in_words(change, by_place, translator)]


def _change_in_words(change: Doc, by_place: dict[tuple[str, str], Doc], translator: Translator) -> Iterator[Doc]:
    entity, field = change["entity"], change["path"][1:]
    kind = entity.partition(":")[0]
    sides = {side: change[side] for side in ("before", "after") if side in change}
    own, translating = _OWN_TEXT.get(kind), translator.language != ENGLISH
    if not field:
        yield change | {side: in_words(kind, doc, translator) for side, doc in sides.items()}
    elif field.startswith(f"{BY_ID}/"):
        yield from _effect_change(change, sides, by_place, translator)
    elif field == BY_ID or field in _LISTS.get(kind, ()):
        yield change | {side: in_words(kind, {field: items}, translator)[field] for side, items in sides.items()}
    elif own and field == "words":
        if translating:
            yield from _text_change(change, by_place.get((entity, f"/{own}")), own, translator)
    elif not (translating and field == own and (entity, "/words") in by_place):
        yield change


def _effect_change(
    change: Doc, sides: Mapping[Any, Doc], by_place: dict[tuple[str, str], Doc], translator: Translator
) -> Iterator[Doc]:
    """To one effect of a character, or to a field of one."""
    line, _, field = change["path"].rpartition("/")
    translating = translator.language != ENGLISH
    if line == f"/{BY_ID}":
        yield change | {side: in_words("line", doc, translator) for side, doc in sides.items()}
    elif field == "words":
        if translating:
            english = by_place.get((change["entity"], f"{line}/detail"))
            yield from _text_change(change, english, f"{line[1:]}/detail", translator)
    elif not (translating and field == "detail" and (change["entity"], f"{line}/words") in by_place):
        yield change


def _text_change(words: Doc, english: Doc | None, field: str, translator: Translator) -> Iterator[Doc]:
    texts: dict[str, str] = {}
    for side in ("before", "after"):
        if side in words:
            with suppress(MissingWords):
                texts[side] = translator.paragraph(words[side])
        if side not in texts and english is None:
            # Only its words came or went, so on this side it reads as the English that the other's words give.
            texts[side] = translator.english.paragraph(words.get("before") or words["after"])
        elif side not in texts and english and side in english:
            texts[side] = english[side]
    if texts.get("before") != texts.get("after"):
        yield {"entity": words["entity"], "path": f"/{field}", **texts}
