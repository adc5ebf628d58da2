"""Which entries a reader asks for. A filter is given an entry only as that reader gets it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from app.db.entities import Entities
from app.engine.commands.registry import entry_types
from app.engine.facts.phrases import say
from app.engine.log.receipts import HIDDEN_TYPE
from app.engine.model.fields import Doc, pick, plain_text
from app.engine.model.refusals import Malformed
from app.engine.model.views import Role
from app.engine.state.records import GM, entity_key
from app.engine.state.ruleset import Ruleset

ANYONE = "any"


class Filter(NamedTuple):
    """An entry must meet each of these that is set."""

    types: frozenset[str] = frozenset()
    character: str | None = None
    # It must call on one of them.
    called: frozenset[str] = frozenset()
    # Its summary must hold them all.
    words: tuple[str, ...] = ()

    def could_match(self, bodies: list[str]) -> bool:
        """From the text of the parts that the reader hears, which spares parsing most of them."""
        text = "".join(bodies)
        if self.types and HIDDEN_TYPE not in self.types and not any(f'"{name}"' in text for name in self.types):
            return False
        if self.called and '"calls_on"' not in text and '"decision:' not in text:
            return False
        return not self.character or self.character in text

    def matches(self, entry: Doc) -> bool:
        """In all but its words."""
        if self.types and entry["type"] not in self.types:
            return False
        if self.called and not any(ANYONE in self.called or member in self.called for member in entry["calls_on"]):
            return False
        return not self.character or self.character in _characters_in(entry)

    def has_words(self, summary: str) -> bool:
        plain = plain_text(summary)
        return all(word in plain for word in self.words)


def types_named(rules: Ruleset, typed: Iterable[str], field: str) -> frozenset[str]:
    known = {name: name for name in entry_types(rules)}
    return frozenset(pick(name, known, field, say("a_type_of_entry")) for names in typed for name in names.split(","))


def called_as(entities: Entities, who: str | None) -> frozenset[str]:
    """What stands for them in an entry's `calls_on`."""
    if who is None or who in (GM, ANYONE):
        return frozenset([who] if who else [])
    member = entities.get(entity_key("member", who))
    if member is None:
        raise Malformed("calls_on", say("unknown_member", header="calls_on"), code="unknown_member")
    return frozenset([who, GM] if member.full["role"] == Role.GM else [who])


def words_in(text: str | None) -> tuple[str, ...]:
    return tuple(plain_text(text or "").split())


def _characters_in(entry: Doc) -> Iterator[str | None]:
    for told in (*entry["rolls"], *entry["events"]):
        yield from (told.get("actor"), told.get("target"), *told.get("targets", ()))
    for change in entry["changes"]:
        kind, _, id = change["entity"].partition(":")
        if kind == "character":
            yield id
        elif kind == "decision" and not change["path"]:
            yield (change.get("after") or change["before"]).get("character")
    yield from _strings_in(entry.get("command"))


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner)
