"""The words for all that a client shows of a game: its commands, their fields, and the values that answers hold."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from app.engine.commands.characters import Override
from app.engine.commands.items import list_edited_by
from app.engine.commands.registry import commands_of, entry_types
from app.engine.commands.roll_requests import RollRequest
from app.engine.commands.sheets import NewSheet, SheetEdit
from app.engine.facts.phrases import snake_case
from app.engine.model.fields import Doc
from app.engine.model.requests import RollOptions
from app.engine.state.ruleset import Command, Ruleset
from app.text.labels import Labels
from app.text.translator import Translator

DESCRIPTION = "game.description"
# Their keys are whatever the catalogs have, since no list in the rules holds them all.
OPEN_KINDS = ("status", "purpose", "key")


class Wanted(NamedTuple):
    """What a game needs words for."""

    # Each with the term that stands in for it.
    needed: dict[str, str]
    # Hints and overrides. Each has the catalog's keys that give it, the nearest first.
    optional: dict[str, list[str]]


def labels_of(rules: Ruleset, translator: Translator) -> dict[str, str]:
    words, wanted = translator.labels, wanted_by(rules)
    found = described(rules, translator) | {key: words.of(key, term) for key, term in wanted.needed.items()}
    found |= {key: words.of(key) for kind in OPEN_KINDS for key in words.keys_of(kind)}
    found |= {f"entry.{name}": _entry(words, name) for name in entry_types(rules)}
    found |= {f"resource.{bar.key}": bar.label for of in (rules.table, rules.character) for bar in of.bars if bar.label}
    for name, field in rules.house_rules.model_fields.items():
        if field.description and "`" not in field.description:
            found[f"hint.{name}"] = " ".join(field.description.split())
    for key, sources in wanted.optional.items():
        if text := next(filter(None, map(words.written.get, sources)), None):
            found[key] = text
    return found


def described(rules: Ruleset, translator: Translator) -> dict[str, str]:
    return {DESCRIPTION: translator.labels.written.get(DESCRIPTION, rules.description)}


def _entry(words: Labels, name: str) -> str:
    return words.own(f"entry.{name}") or words.of(f"command.{name}")


@cache
def wanted_by(rules: Ruleset) -> Wanted:
    commands = commands_of(rules)
    plain = [f"command.{name}" for name in commands]
    plain += [f"outcome.{outcome}" for outcome in rules.outcomes] + [f"status.{status}" for status in rules.statuses]
    plain += [f"resource.{bar.key}" for holder in (rules.table, rules.character) for bar in holder.bars]
    wanted = Wanted({key: key for key in plain}, {})
    for command in (command for command in commands.values() if command.creates != "campaign"):
        schema = command.request.model_json_schema()
        defs = schema.get("$defs", {})
        _want_fields(wanted, [command.name, *_kin_of_command(command)], schema, defs)
        for name, inner in defs.items():
            _want_fields(wanted, [name, _kin_of_definition(name)], inner, defs)
            for value in inner.get("enum", ()):
                wanted.needed[f"value.{name}.{value}"] = f"{snake_case(name)}.{value}"
    return wanted


def _want_fields(wanted: Wanted, owners: list[str], schema: Doc, defs: Doc) -> None:
    for name, field in schema.get("properties", {}).items():
        wanted.needed[f"field.{name}"] = f"field.{name}"
        wanted.optional[f"hint.{name}"] = [f"hint.{name}"]
        values = [("value", f"{name}.{value}") for value in _values_of(field, defs)]
        for kind, rest in (("field", name), ("hint", name), *values):
            wanted.optional[f"{kind}.{owners[0]}.{rest}"] = [f"{kind}.{owner}.{rest}" for owner in owners]


def _values_of(field: Doc, defs: Doc) -> list[str]:
    refs = [kind["$ref"] for kind in (field, *field.get("anyOf", ())) if "$ref" in kind]
    return [value for ref in refs for value in defs[ref.rpartition("/")[2]].get("enum", ())]


def _kin_of_command(command: Command) -> Iterator[str]:
    """The names under which a catalog words a field once, for all the commands that share it."""
    if listed := list_edited_by(command):
        yield listed.model.__name__
    if issubclass(command.request, (NewSheet, SheetEdit, Override)):
        yield "Sheet"
    if issubclass(command.request, (RollOptions, RollRequest)) or command.subject == "roll":
        yield "Roll"
    if {"stacks", "target"} <= command.request.model_fields.keys():
        yield "Effect"


def _kin_of_definition(name: str) -> str:
    return "Sheet" if name == "NewCharacter" else name.removeprefix("Granted").removesuffix("Edit")
