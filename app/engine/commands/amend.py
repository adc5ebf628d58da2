"""Amend: an undo and a redo in one entry, with the same faces."""

from copy import copy
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, create_model
from pydantic.fields import FieldInfo

from app.engine.commands.roll_requests import RequestedRoll
from app.engine.commands.rolls import roll_dice
from app.engine.facts.fact import Fact
from app.engine.facts.phrases import label_of, say
from app.engine.log.history import PastEntry
from app.engine.model.edits import Edit, checked, edited, optional, without_none
from app.engine.model.fields import Doc, name_key
from app.engine.model.metadata import MetadataEdit
from app.engine.model.references import AMONG, KEYWORD
from app.engine.model.refusals import Illegal, Malformed
from app.engine.model.views import Die
from app.engine.rolls.roll import AND, choice_key
from app.engine.rolls.run import Run
from app.engine.state.entities import Member
from app.engine.state.pending import Lineage
from app.engine.state.records import entity_key
from app.engine.state.ruleset import Command, Ruleset, built_in
from app.engine.state.stand_ins import Unseen
from app.engine.undo.rewinding import UNDONE
from app.engine.undo.selecting import Past, entries_to_undo, take_back

# The dice stay, and so does whoever threw them.
_SPENT = ("dice", "request")
_FIXED = (*_SPENT, "actor", "character", "ask_gm")


def _amendable(rules: Ruleset) -> dict[str, Command]:
    return {known.name: known for known in (*rules.commands, roll_dice) if known.rolls and known.subject is None}


def amend_commands(rules: Ruleset) -> list[Command]:
    by_name: dict[str, list[FieldInfo]] = {}
    for known in reversed(_amendable(rules).values()):
        for name, info in known.request.model_fields.items():
            if name not in _FIXED:
                by_name.setdefault(name, []).append(info)
    changeable = optional({name: _widest(infos) for name, infos in by_name.items()}, deep=False)
    for name, infos in by_name.items():
        if any(_type_of(info) != _type_of(infos[0]) for info in infos):
            # Which type it has is known only with the roll, whose own command then checks it.
            changeable[name] = (Any, Field(default=None, description="As the roll's own command takes it."))
    changeable["metadata"] = (MetadataEdit | None, Field(default=None, description="Merged by key."))
    model = create_model("Amendment", __base__=Edit, **changeable)
    model.example = {"label": "Forcing the door, not the window"}
    return [replace(amend, request=model)]


def _widest(infos: list[FieldInfo]) -> FieldInfo:
    """The last, without a narrowing of its choices that the other rolls do not share."""
    hints = [info.json_schema_extra if isinstance(info.json_schema_extra, dict) else {} for info in infos]
    if AMONG not in hints[-1] or all(hint.get(AMONG) == hints[-1][AMONG] for hint in hints):
        return infos[-1]
    widest = copy(infos[-1])
    widest.json_schema_extra = {key: value for key, value in hints[-1].items() if key != AMONG}
    return widest


def _type_of(info: FieldInfo) -> object:
    """As JSON Schema, in which two spellings of one type are the same."""
    inner = without_none(info.annotation)
    schema = TypeAdapter(Annotated[(inner, *info.metadata)] if info.metadata else inner).json_schema()
    return {key: value for key, value in schema.items() if key not in (KEYWORD, AMONG)}


class RollAmended(Fact):
    gm: Member


@built_in("POST rolls/{roll_id}/amend", who="gm")
def amend(run: Run, request: Edit) -> None:
    """Amend a roll

    Takes it back and makes it again with the fields that you change, and the same faces. Any further dice
    are drawn. What was spent after the dice is spent again if it still helps, and otherwise returned.
    If later entries changed the same things, such as by ending the turn, the answer is 409: undo those first.
    """
    roll = run.require_visible("roll", run.subject, or_gone=True).full
    if roll["status"] == UNDONE:
        raise Illegal("already_undone", say("roll_already_undone"))
    past = Past(run)
    chain = _amendments_behind(past, roll)
    entries = entries_to_undo(past, {entry.seq for entry in chain}, cascade=False)
    lineages = _lineages(run, [*chain, *entries])
    known, fields = _original(run, chain[-1])
    editable = {name: info for name, info in known.request.model_fields.items() if name not in _FIXED}
    if unknown := request.changes().keys() - editable.keys():
        raise Malformed(min(unknown), say("roll_takes_no", field=label_of("field", min(unknown))))
    for amendment in reversed(chain[:-1]):
        if amendment.fields["type"] == amend.name:
            fields = _changed(fields, amendment.fields["command"], editable)
    again = checked(known.request, _changed(fields, request.doc(), editable))

    take_back(run, entries)
    run.record(RollAmended(run.caller))
    _answer_request_again(run, chain[-1])
    known.handler(run if known.built_in else run.game, again)
    sender, spends = run.members[chain[-1].fields["by"]], spends_in(entries)
    for state in (new.state for new in run.queued):
        if earlier := _claim(lineages, state.actor):
            state.carry_on(earlier, spends)
        if state.actor is None and not sender.is_gm:
            # With no character to say whose it is, it would become the GM's.
            state.roller = sender.id
    for state in (new.state for new in run.queued):
        state.for_targets = {id: earlier for id in state.targets if (earlier := _claim(lineages, id))} or None


def _amendments_behind(past: Past, roll: Doc) -> list[PastEntry]:
    """The entry that began the roll, then those that it replaced, back to the command itself."""
    chain = [past[roll["seq"]]]
    while "command" in chain[-1].fields and (chain[-1].fields["type"] == amend.name or _reopened(chain[-1])):
        replaced = _reopened(chain[-1]) or chain[-1].rolls.get(chain[-1].fields["command"]["roll_id"])
        if replaced is None:
            raise Unseen(roll["id"])
        chain.append(past[replaced["seq"]])
    if "command" not in chain[-1].fields:
        raise Unseen(roll["id"])
    return chain


def _reopened(entry: PastEntry) -> Doc | None:
    """The resolved roll that the entry made a spend on, and so replaced."""
    first = entry.begun[0].get("amends") if entry.begun and entry.fields.get("type") != amend.name else None
    undone = (roll for roll in entry.rolls.values() if roll["status"] == UNDONE)
    return next((roll for roll in undone if roll.get("amends", roll["id"]) == first), None)


def _requested(entry: PastEntry) -> tuple[Doc, RequestedRoll] | None:
    """The roll request that the entry answered, with its decision."""
    sent = entry.fields["command"]
    for doc in entry.whole("before").values():
        if doc.get("kind") == RequestedRoll.kind and ("request" in sent or sent.get("decision_id") == doc["id"]):
            if "state" not in doc:
                raise Unseen(doc["id"])
            return doc, RequestedRoll.model_validate(doc["state"]["memo"])
    return None


def _original(run: Run, entry: PastEntry) -> tuple[Command, Doc]:
    name, fields = entry.fields["type"], entry.fields["command"]
    if requested := _requested(entry):
        decision, asked = requested
        if "decision_id" in fields:
            name, fields = asked.command, {"actor": decision["character"]}
        fields = fields | asked.given
    if name not in _amendable(run.rules):
        raise Illegal("cannot_amend", say("cannot_amend"))
    return _amendable(run.rules)[name], {key: value for key, value in fields.items() if key not in _SPENT}


def _changed(fields: Doc, amendment: Doc, editable: dict[str, Any]) -> Doc:
    changes = {key: value for key, value in amendment.items() if key not in ("clear", "roll_id")}
    return edited(fields, changes, amendment.get("clear", []), editable)


def _answer_request_again(run: Run, entry: PastEntry) -> None:
    if requested := _requested(entry):
        del run.decisions[requested[0]["id"]]
        run.given = requested[1].given


def _lineages(run: Run, entries: list[PastEntry]) -> dict[str, list[Doc]]:
    """The rolls that these entries hold, oldest first, by the first roll that each carries on from."""
    held = [roll for entry in entries for roll in entry.rolls.values()]
    ids = sorted({id for roll in held for id in (roll["id"], roll.get("amends")) if id})
    lineages: dict[str, list[Doc]] = {}
    for record in filter(None, (run.before.get(entity_key("roll", id)) for id in ids)):
        lineages.setdefault(record.full.get("amends", record.id), []).append(record.full)
    return lineages


def _claim(lineages: dict[str, list[Doc]], actor: str | None) -> Lineage | None:
    """Takes out the actor's first. A die that one amendment left unused waits for the next."""
    first = next((id for id, rolls in lineages.items() if rolls[0].get("actor") == actor), None)
    if first is None:
        return None
    dice = (die for roll in lineages.pop(first) for die in roll["dice"] if die["seq"] >= roll["seq"])
    return Lineage(first=first, dice=[Die.model_validate(die) for die in dice])


def spends_in(entries: list[PastEntry]) -> dict[str, str]:
    """Or a player would choose again, knowing this time what a reroll will show."""
    spends = {}
    for entry in reversed(entries):
        sent = entry.fields.get("command", {})
        decision = entry.whole("before").get(entity_key("decision", sent.get("decision_id", "")))
        if decision and decision["blocking"]:
            taken = sent["options"] if "options" in sent else [sent["option"]]
            spends[choice_key(decision["kind"], decision.get("character"))] = AND.join(map(name_key, taken))
        if reopened := _reopened(entry):
            spends[choice_key(entry.fields["type"], reopened.get("actor"))] = entry.fields["type"]
    return spends
