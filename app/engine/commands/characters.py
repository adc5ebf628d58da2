"""Creating, editing and removing characters, typed by each game's sheet."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import Field, create_model

from app.engine.commands import approval, editing, roster
from app.engine.commands.roll_requests import RequestedRoll
from app.engine.commands.sheets import NewSheet, kept_by_rules, new_sheet, sheet_edit
from app.engine.decisions.questions import close, question_of
from app.engine.facts.fact import Fact, Secret
from app.engine.facts.phrases import Phrase, Text, quoted, say, term
from app.engine.game import Game
from app.engine.log.size import require_fits
from app.engine.model.edits import Edit, checked, optional
from app.engine.model.fields import (
    MAX_AMOUNT,
    SOME_CHARACTER,
    Doc,
    Line,
    Nothing,
    compact,
    name_key,
    plain_key,
    size_of,
)
from app.engine.model.references import CharacterId, EncounterId
from app.engine.model.refusals import Forbidden, Illegal, Malformed
from app.engine.model.views import NpcVisibility
from app.engine.rolls.run import Run
from app.engine.secrecy.journals import with_journal_sealed
from app.engine.state.entities import Character, Identity, Member, sheet_fields
from app.engine.state.pending import Decision
from app.engine.state.ruleset import Command, Ruleset, built_in

MAX_CHARACTERS = 5_000
MAX_GROUP = 50


class Group(NewSheet):
    count: Annotated[int, Field(strict=True, ge=1, le=MAX_GROUP)]
    """How many to make. Each `name` and `external_id` gets a number: "Raider 1", "Raider 2"."""
    start: Annotated[int, Field(strict=True, ge=1, le=MAX_AMOUNT)] | None = None
    """The first number. Unless set, it goes on from the last of that name. Only a hidden group counts the hidden."""
    encounter: EncounterId | None = None
    """An encounter that they all join."""


class Override(Edit):
    character: CharacterId
    reason: Line
    """Goes in the log, for all who see the character."""


class EnterTheStory(Fact):
    characters: list[Character]


class LeavesTheStory(Fact):
    character: Character


class Overridden(Fact):
    gm: Member
    character: Character
    fields: Annotated[list[Text], Secret("character")]
    reason: Phrase


def character_commands(rules: Ruleset) -> list[Command]:
    group = new_sheet(rules, "NewGroup", Group)
    group.example = rules.sheet.example | {"name": "Raider", "kind": "npc", "count": 4}
    anything = create_model("Override", __base__=Override, **optional(sheet_fields(rules.character)))
    anything.example = {"character": SOME_CHARACTER, "reason": "The last hit was meant for the door"}
    # An override must set something, and a game need have no bar.
    on_the_sheet = [(field, value) for field, value in rules.sheet.example.items() if field in rules.sheet.model_fields]
    anything.example |= {bar.key: 1 for bar in rules.character.bars[:1]} or dict(on_the_sheet[:1])
    return [
        replace(create_character, request=new_sheet(rules, "NewCharacter")),
        replace(create_group, request=group),
        replace(edit_character, request=sheet_edit(rules)),
        replace(override, request=anything),
        remove_character,
    ]


@built_in("POST characters", creates="character")
def create_character(run: Run, request: Identity) -> None:
    """Create a character

    A player may create their own PC, which waits for the GM under the house rule `approve_characters`.
    Everything else is the GM's. A sheet as `GET` gives it will do: its derived fields are ignored.
    """
    sheet = request.doc()
    if not run.caller.is_gm:
        if sheet["kind"] != "pc":
            run.require_gm(say("create_an_npc"), "kind")
        if sheet.setdefault("owner", run.caller.id) != run.caller.id:
            run.require_gm(say("create_for_another"), "owner")
        if "notes" in sheet:
            run.require_gm(say("write_notes"), "notes")
        for field in filter(sheet.get, run.rules.character.granted_by_gm):
            run.require_gm(say("change_field", field=term("field", field)), field)
    run.require_room("character", 1, MAX_CHARACTERS)
    run.logged = with_journal_sealed(request.doc())
    character = create(run, sheet)
    run.record(EnterTheStory([character]))
    if approval.binds_caller(run):
        approval.hold(run, character)


@built_in("POST characters/group", who="gm", scans=True)
def create_group(run: Run, request: Group) -> None:
    """Create several characters from one sheet"""
    sheet = {key: value for key, value in request.doc().items() if key not in Group.model_fields}
    # The entry names it, so that a replay need not know of every character. Release 0.1.0 always began at 1.
    start = request.start or (_next_number(run, sheet) if run.is_live else 1)
    run.logged = with_journal_sealed(request.doc()) | {"start": start}
    run.require_room("character", request.count, MAX_CHARACTERS)
    if run.is_live:
        # The least that its entry will hold. Building the group first would take a second.
        require_fits(request.count * size_of(compact(sheet)))
    group = []
    for n in range(start, start + request.count):
        numbered = {key: f"{sheet[key]} {n}" for key in ("name", "external_id") if key in sheet}
        group.append(create(run, sheet | numbered))
    run.record(EnterTheStory(group))
    if request.encounter:
        encounter = roster.unfinished(run, request.encounter, "encounter")
        roster.join(run, encounter, group)
        run.rules.after_joining(run.game, encounter, group)


@built_in("PATCH characters/{character_id}")
def edit_character(run: Run, request: Edit) -> None:
    """Edit a character

    Objects are merged key by key, and lists are replaced. Lowering a maximum lowers its resource with it.
    A sheet as `GET` gives it will do: derived fields are ignored, and only a value that changes needs a right.
    An owner may edit what is not a number; the numbers are for the GM and trusted players.
    While it is `unapproved` its owner edits those too, and each edit puts it before the GM anew.
    """
    before = run.own_character(run.subject, "character_id")
    changes, clear = request.changes(), request.clear
    if changes.get("notes") == "":
        del changes["notes"]
        clear = [*clear, "notes"] if run.caller.is_gm else clear
    touched = editing.edit(run, before, changes, clear)
    run.logged = with_journal_sealed(editing.as_logged({"clear": clear} | changes, touched))


@built_in("POST resources/override", who="gm", edits_character=True)
def override(run: Run, request: Override) -> None:
    """Override the rules, with a reason

    Sets anything on a character, what only the rules can normally change included.
    """
    before = run.character(request.character)
    changes = {key: value for key, value in request.changes().items() if key not in Override.model_fields}
    if not changes and not request.clear:
        raise Malformed("body", say("nothing_to_override"))
    after = editing.rewrite(run, before, changes, request.clear, sheet_fields(run.rules.character))
    known = run.rules.character.model_fields
    fields = [
        run.in_words("field", name) if name in known else _cleared(run, name) for name in (*changes, *request.clear)
    ]
    run.record(Overridden(run.caller, after, fields, quoted(request.reason)))
    run.rules.after_edit(run.game, after, before)


def _cleared(run: Run, path: str) -> Text:
    """As it was typed, such as `attributes.luck`."""
    if run.moment.engine_version == 1:
        return path
    field, _, part = path.partition(".")
    return say("in_words", term=term("field", plain_key(field)), part=part.replace("_", " ") or None)


@built_in("DELETE characters/{character_id}")
def remove_character(run: Run, request: Nothing) -> None:
    """Remove a character

    By its owner or the GM. It leaves its encounter and its decisions close. Its rolls stay in the log.
    An owner must first settle what it owes, and under `approve_characters` removes only an unapproved one.
    """
    character = run.own_character(run.subject, "character_id")
    if character.encounter and not run.caller.is_gm:
        raise Forbidden(say("gm_removes_from_encounter"), code="gm_only")
    if not character.unapproved and approval.binds_caller(run):
        run.require_gm(say("remove_an_approved_character"))
    for roll in run.open_rolls.all():
        if character.id in (roll.actor, *roll.targets):
            raise Illegal("roll_open", say("part_of_an_open_roll", character=character))
    # An older log may hold such a removal. A decision with a key goes with its roll.
    questions = (d for d in run.decisions.all() if d.key is None) if run.is_live and not run.caller.is_gm else ()
    if any(_is_owed(run, decision, character) for decision in questions):
        raise Illegal("unsettled", say("has_something_to_settle", character=character))
    if character.encounter:
        roster.dismiss(run, character)
    for decision in run.decisions.all():
        if decision.character == character.id:
            close(run, decision)
    run.record(LeavesTheStory(character))
    del run.characters[character.id]


def _is_owed(run: Run, decision: Decision, character: Character) -> bool:
    question = question_of(run, decision)
    if isinstance(question, RequestedRoll):
        return decision.character == character.id and bool(question.risks_of_declining(Game(run)))
    return question.is_owed_by(character.id, decision.character)


def create(run: Run, sheet: Doc, *, among_others: bool = False) -> Character:
    """`among_others` is for an entry that may make hidden characters together with known ones."""
    model = run.rules.character
    sheet = model.respelled(sheet, None) if run.moment.engine_version > 1 else sheet
    id = run.new_id("character", unseen=among_others and sheet.get("visibility") == NpcVisibility.HIDDEN)
    character = checked(model, model.complete(sheet) | {"id": id})
    editing.check_owner(run, character)
    run.characters[id] = character
    run.warnings += character.warnings()
    if not kept_by_rules(run.rules).keys().isdisjoint(sheet):
        # What the rules keep must be in a state that they could have left.
        run.edited_fields = sheet.keys()
        run.rules.after_edit(run.game, character, character.model_copy(deep=True))
    return character


def _next_number(run: Run, sheet: Doc) -> int:
    """A group whose names players see passes over no hidden one's number, or the gap would count those."""
    numbered = re.compile(rf"{re.escape(name_key(sheet['name']))}_([0-9]{{1,6}})")
    counts_hidden = sheet.get("visibility") == NpcVisibility.HIDDEN
    names = (record.full["name"] for record in run.before.source.live("character") if record.shown or counts_hidden)
    return 1 + max((int(found[1]) for name in names if (found := numbered.fullmatch(name_key(name)))), default=0)
