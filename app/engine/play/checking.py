"""Checks a game as it loads, so that its mistakes stop the start and never fail a request in play."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum
from fractions import Fraction
from functools import cache
from inspect import get_annotations
from types import NoneType
from typing import Any

from app.engine.commands.registry import every_command
from app.engine.commands.roll_requests import RollRequest
from app.engine.decisions.questions import Question
from app.engine.facts.fact import Fact, kind_of, shape_of
from app.engine.facts.phrases import Phrase, Sayable
from app.engine.model.requests import ActorRoll
from app.engine.play.vocabulary import Vocabulary, askable, defined_in, home_of, terms_of, vocabulary_of
from app.engine.rolls.free_dice import FreeDice
from app.engine.rolls.roll import Procedure
from app.engine.state.ruleset import Resumable, Ruleset
from app.text.catalog import ENGLISH, BadCatalog, Catalog, catalog_in

_MOST_LISTED = 10
_SAYABLE = (str, int, float, Fraction, Enum, Sayable, Phrase, NoneType)


class BadGame(Exception):
    """A game that cannot be run. The message says what to mend."""


@cache
def check_game(rules: Ruleset) -> None:
    try:
        faults = [*_command_faults(rules), *_kind_faults(rules), *_fact_faults(rules), *_text_faults(rules)]
    except BadCatalog as error:
        faults = [str(error)]
    if faults:
        more = f" There are {len(faults) - _MOST_LISTED} more." if len(faults) > _MOST_LISTED else ""
        raise BadGame(f"{rules.name} cannot be run. {' '.join(faults[:_MOST_LISTED])}{more}")


def _command_faults(rules: Ruleset) -> Iterator[str]:
    commands = every_command(rules)
    for status in sorted(set(rules.out_statuses) - set(rules.statuses)):
        yield f"{status} is among its out_statuses, and not among its statuses."
    for name, count in Counter(command.name for command in commands).items():
        if count > 1:
            yield f"Two commands are named {name}."
    for command in rules.commands:
        for field in (*command.request.judgments, *command.request.judged_by_handler):
            if field not in command.request.model_fields:
                yield f"{command.request.__name__} lists the judgment {field}, and has no such field."
        for field in sorted(set(command.request.gm_fields) - command.request.model_fields.keys()):
            yield f"{command.request.__name__} lists {field} in gm_fields, and has no such field."
    by_actor = {command.name: command for command in rules.commands if issubclass(command.request, ActorRoll)}
    requests = [command.request for command in rules.commands if issubclass(command.request, RollRequest)]
    if not requests and (judged := [name for name in by_actor if by_actor[name].request.judgments]):
        yield f"{judged[0]} has judgments, so the game needs a command whose request is a RollRequest."
    for request in requests:
        if "command" not in request.model_fields:
            yield f"{request.__name__} needs a field `command`, to name the roll that is asked for."
        for name in askable(request):
            if name not in by_actor:
                yield f"{request.__name__} can ask for {name}, which is not a command whose request is an ActorRoll."


def _kind_faults(rules: Ruleset) -> Iterator[str]:
    lists: tuple[tuple[type[Resumable], str], ...] = ((Procedure, "procedures"), (Question, "questions"))
    # A kit's command names the questions that it opens, since they are defined outside the game's package.
    for asked in (asked for command in rules.commands for asked in getattr(command.request, "asks", ())):
        if asked not in rules.questions:
            yield f"{asked.__name__} is missing from the ruleset's questions."
    for base, field in lists:
        listed: list[type[Resumable]] = list(getattr(rules, field))
        # One module may hold several games, so only a package with its own text is searched.
        for kind in defined_in(rules.text, base) if rules.text else ():
            if "kind" in vars(kind) and not any(issubclass(known, kind) for known in listed):
                yield f"{kind.__name__} is missing from the ruleset's {field}."
        yield from (f"{kind.__name__} needs a `kind`." for kind in listed if not hasattr(kind, "kind"))
        names = [getattr(kind, "kind", None) for kind in (*listed, *([FreeDice] if base is Procedure else []))]
        yield from (f"Two of its {field} have the kind {name}." for name, n in Counter(names).items() if name and n > 1)


def _fact_faults(rules: Ruleset) -> Iterator[str]:
    for fact in defined_in(home_of(rules), Fact):
        kind, shape = kind_of(fact), shape_of(fact)
        named = (*kind.about, *filter(None, [kind.value]), *(name for of in shape.secrets.values() for name in of))
        yield from (
            f"{fact.__name__} names {name}, and has no such field." for name in named if name not in shape.names
        )
        for name in shape.said if kind.has_words else ():
            for found in shape.types[name]:
                if isinstance(found, type) and found is not Any and not issubclass(found, _SAYABLE):
                    yield f"{fact.__name__}.{name} is a {found.__name__}, which no sentence can hold. Mark it Unsaid."
        for name in ("amount", "round") if kind.event else ():
            if shape.types.get(name, set()) - {int, NoneType}:
                yield f"{fact.__name__}.{name} goes into an event, so it must be an int."
        if kind.has_words and rules.text is None:
            yield f"{fact.__name__} needs a sentence, and the ruleset has no `text`."


def _text_faults(rules: Ruleset) -> Iterator[str]:
    if rules.text:
        yield from missing_words(catalog_in(rules.text), game_vocabulary(rules), catalog_in("app"))
        yield from _missing_shorter_sentences(catalog_in(rules.text), rules.text)


def _missing_shorter_sentences(catalog: Catalog, package: str) -> Iterator[str]:
    for fact in defined_in(package, Fact):
        key, shape = kind_of(fact).key, shape_of(fact)
        # An inherited field may be optional for other facts, and always set for this one.
        own = get_annotations(fact)
        optional = ([name] for name in shape.said if NoneType in shape.types[name] and name in own)
        for absent in filter(None, (list(shape.secrets), *optional)):
            for language, sentences in catalog.languages.items():
                if key in sentences and not any(variant.wants.isdisjoint(absent) for variant in sentences[key]):
                    yield f"In the {language} catalog, {key} needs a sentence without {', '.join(absent)}."


def game_vocabulary(rules: Ruleset) -> Vocabulary:
    return {key: set() for key in terms_of(rules)} | vocabulary_of(home_of(rules))


def missing_words(catalog: Catalog, vocabulary: Vocabulary, core: Catalog | None = None) -> Iterator[str]:
    for language in dict.fromkeys([ENGLISH, *catalog.languages]):
        own, shared = catalog.languages.get(language, {}), core.languages.get(language) if core else {}
        if shared is None:
            yield f"It has a catalog in {language}, which Rollbook's core has not."
            continue
        for key, values in sorted(vocabulary.items()):
            variants = own.get(key) or shared.get(key) or ()
            if not variants and not ("." in key and language == ENGLISH):
                yield f"The {language} catalog lacks {key}."
            elif variants and all(variant.is_conditional for variant in variants):
                yield f"In the {language} catalog, {key} needs a sentence with no msgctxt."
            used = {field for variant in own.get(key, ()) for field in variant.wants | variant.shuns}
            yield from (f"In the {language} catalog, {key} has no value {field}." for field in sorted(used - values))


def unused_words(catalog: Catalog, vocabulary: Vocabulary) -> Iterator[str]:
    """These do no harm in play, so they are left to a game's tests."""
    for language, sentences in catalog.languages.items():
        yield from (f"Nothing says {key}, of the {language} catalog." for key in sentences if key not in vocabulary)
