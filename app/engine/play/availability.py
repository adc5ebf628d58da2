"""What a character can do now. Each command is declared on a copy that is thrown away, so no rule is repeated."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from app.dice.draw import ScriptedDraw
from app.engine.facts.phrases import say
from app.engine.model.edits import checked
from app.engine.model.fields import Doc
from app.engine.model.refusals import Forbidden, Illegal, Malformed, Refusal
from app.engine.play.executing import Call, declare, new_run, worded_for_caller
from app.engine.play.noting import Noting, Read, digest_of
from app.engine.rolls.dealer import Dealer
from app.engine.secrecy.onlookers import as_told
from app.engine.state.records import Source, entity_key
from app.engine.state.ruleset import Command, Ruleset
from app.engine.state.world import Moment, World

# The fields by which a command names its character, in order of preference.
_NAMING = ("actor", "source", "character", "from", "turn")
# Those that name another character, for which each one nearby is tried.
_OTHERS = ("target", "after")
MAX_TARGETS_TRIED = 30


class Verdicts(NamedTuple):
    """On one character's commands, for one caller, viewer and language. They can be kept, and brought up to date."""

    # A digest of what every trial was made from.
    setting: bytes
    # For each command, the code and the reason of its refusal.
    why_not: Sequence[tuple[str, str] | None]
    # The digest of each thing that the rules read, and the places of the commands that read it.
    reads: Mapping[Read, tuple[bytes, Sequence[int]]]


def availability(rules: Ruleset, source: Source, moment: Moment, id: str, languages: Sequence[str] = ()) -> list[Doc]:
    trials = Trials(rules, source, moment, id, languages)
    return trials.listed(trials.verdicts(None))


class _Form(NamedTuple):
    """What a trial needs to know of a command's fields."""

    command: Command
    path: str
    naming: str
    other: str | None
    # The required fields, as the command's example has them.
    example: Doc
    # Those that may name something on the character's sheet.
    required_names: Sequence[str]
    optional_names: Sequence[str]


@cache
def _forms(rules: Ruleset) -> list[_Form]:
    naming = (command for command in rules.commands if command.request.model_fields.keys() & _NAMING)
    return [_form(command, rules.path_of(command)) for command in naming]


def _form(command: Command, path: str) -> _Form:
    fields, example = command.request.model_fields, command.request.example
    required = [name for name, field in fields.items() if field.is_required()]
    return _Form(
        command,
        path,
        next(name for name in _NAMING if name in fields),
        next((name for name in _OTHERS if name in fields), None),
        {name: example[name] for name in required if name in example},
        [name for name in required if fields[name].annotation is str and name not in (*_NAMING, *_OTHERS)],
        [name for name in example if name not in (*required, *_NAMING, *_OTHERS)],
    )


class Trials:
    def __init__(self, rules: Ruleset, source: Source, moment: Moment, id: str, languages: Sequence[str]) -> None:
        self._rules, self._source, self._moment, self._languages = rules, Noting(source), moment, languages
        self._forms, world = _forms(rules), World(rules, source, moment)
        viewer = world.shown_to
        self._character = world.require_visible("character", id).seen_by(viewer) or {}
        fight = self._character.get("encounter")
        record = source.get(entity_key("encounter", fight)) if fight else None
        encounter = (record.seen_by(viewer) if record else None) or {}
        self._encounter: str | None = encounter.get("id")
        self._turn = encounter["turn"] if encounter.get("current") == id else None
        near = [participant["character"] for participant in encounter.get("participants", ())]
        others = near or (record.id for record in source.live("character") if record.seen_by(viewer))
        self._targets = [*islice((other for other in others if other != id), MAX_TARGETS_TRIED), id]

    def verdicts(self, earlier: Verdicts | None) -> Verdicts:
        """The `earlier` ones may be from any state of the campaign. Each stands if all that it read is unchanged."""
        source = self._source
        setting = digest_of([self._rules.id, self._character, self._encounter, self._turn, self._targets])
        readers: dict[Read, list[int]] = {}
        why_not: list[tuple[str, str] | None] = [None] * len(self._forms)
        stale = set(range(len(self._forms)))
        if earlier and earlier.setting == setting:
            changed = (places for read, (was, places) in earlier.reads.items() if not source.still_gives(read, was))
            why_not, stale = list(earlier.why_not), set[int]().union(*changed)
            readers = {read: [n for n in places if n not in stale] for read, (_, places) in earlier.reads.items()}
        for place in sorted(stale):
            source.reads.clear()
            why_not[place] = self._why_not(self._forms[place])
            for read in source.reads:
                readers.setdefault(read, []).append(place)
        reads = {read: (source.digest(read), places) for read, places in readers.items() if places}
        return Verdicts(setting, why_not, reads)

    def listed(self, verdicts: Verdicts) -> list[Doc]:
        campaign, encounter = self._moment.campaign, self._encounter or "{encounter_id}"
        found = []
        for form, why_not in zip(self._forms, verdicts.why_not, strict=True):
            path = form.path.replace("{campaign_id}", campaign).replace("{encounter_id}", encounter)
            doc: Doc = {"command": form.command.name, "method": form.command.method, "path": path}
            doc["available"], doc["body"] = why_not is None, self._body(form)
            if why_not:
                doc["code"], doc["reason"] = why_not
            found.append(doc)
        return found

    def _body(self, form: _Form) -> Doc:
        if form.naming == "turn":
            return {} if self._turn is None else {"turn": self._turn}
        return {form.naming: self._character["id"]}

    def _why_not(self, form: _Form) -> tuple[str, str] | None:
        if (refusal := self._refusal(form, self._body(form))) is None:
            return None
        refusal.wording, refusal.languages = self._rules.wording, self._languages
        told = as_told(refusal)
        return told.code, told.detail

    def _refusal(self, form: _Form, body: Doc) -> Refusal | None:
        name = self._character["name"]
        if form.command.subject and not self._encounter:
            return Illegal("not_in_encounter", say("in_no_encounter", character=name))
        if not body:
            return Illegal("not_your_turn", say("turn_has_not_come", character=name))
        refusals: list[Refusal] = []
        for choice in self._choices(form, body, refusals):
            for aimed in [choice | {form.other: target} for target in self._targets] if form.other else [choice]:
                refusal = self._attempt(form.command, aimed)
                if refusal is None:
                    return None
                if refusal.field in _NAMING or isinstance(refusal, Forbidden):
                    return refusal
                refusals.append(refusal)
                if refusal.field not in _OTHERS:
                    break
        # A reason that lies with the character says more than one that lies with a choice tried for it.
        return min(refusals, key=lambda refusal: (isinstance(refusal, Malformed), refusal.field in _OTHERS))

    def _choices(self, form: _Form, body: Doc, refusals: Sequence[Refusal]) -> Iterator[Doc]:
        """The command's example, and then that with each of the character's own."""
        example = form.example | body
        if "targets" in example:
            example["targets"] = self._targets[:1]
        yield example
        for name in form.required_names:
            yield from (example | {name: own} for own in self._own(name))
        # What an optional field defaults to may be all that is wrong, such as a weapon that is empty.
        at_fault = {refusal.field for refusal in refusals if isinstance(refusal, Illegal)}
        for name in form.optional_names:
            if name in at_fault:
                yield from (example | {name: own} for own in self._own(name))

    def _own(self, field: str) -> list[str]:
        if field == "resource":
            # Counters come last on a sheet, and are the ones that a player may move.
            return [resource["key"] for resource in reversed(self._character["resources"])]
        return [item["id"] for item in self._character["items"]]

    def _attempt(self, command: Command, body: Doc) -> Refusal | None:
        run = new_run(self._rules, self._source, self._moment, Dealer(ScriptedDraw()))
        run.is_trial = True
        try:
            with worded_for_caller(run):
                subject = (self._encounter or "") if command.subject else ""
                declare(run, Call(command, checked(command.request, body), subject))
        except Malformed as refusal:
            # It wants another field, which says nothing against it. An unknown name does.
            lacks = say("has_nothing_for_this", character=self._character["name"])
            return Malformed(refusal.field or "", lacks, code=refusal.code) if refusal.code == "unknown_name" else None
        except Refusal as refusal:
            # Its traceback would hold the list that it goes into, and leave both to the garbage collector.
            return refusal.with_traceback(None)
        finally:
            run.end()
        return None
