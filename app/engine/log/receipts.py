"""An outcome, and an entry's bodies, as one member sees them."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from app.engine.facts.phrases import say
from app.engine.log.calls import called_to_decide
from app.engine.log.layout import OUT_OF_SIGHT
from app.engine.log.outcome import Outcome, Written
from app.engine.log.presenting import changes_in_words, in_words
from app.engine.log.whispers import whisper_in, with_whisper
from app.engine.model import views
from app.engine.model.fields import Doc
from app.engine.model.pacing import give_way
from app.engine.secrecy.effects import with_effects_listed
from app.engine.secrecy.journals import JOURNALS, owners_changes
from app.engine.secrecy.projection import Reading
from app.engine.state.records import FULL, Part, Record, Viewer, without_state
from app.text.translator import Translator

HIDDEN_TYPE = "hidden"
_TOLD = ("type", "by", "via", "events", "command", "rules_version", "undoes", "discloses")

VIEWS: Mapping[str, type[views.View]] = {
    "roll": views.Roll,
    "decision": views.Decision,
    "character": views.Character,
    "encounter": views.Encounter,
    "member": views.Member,
}
_RECEIPT_LISTS = (*(f"{kind}s" for kind in VIEWS), "resources", "removed")


def presented(record: Record, viewer: Viewer, translator: Translator) -> Doc | None:
    """The whole document that the viewer may see, in their language."""
    doc = with_effects_listed(record, viewer)
    return doc and in_words(record.kind, without_state(doc), translator)


def in_snapshot(record: Record, viewer: Viewer, translator: Translator) -> Doc | None:
    """The same, in the shape that an entry's changes apply to."""
    doc = record.seen_by(viewer)
    return doc and in_words(record.kind, without_state(doc), translator)


def neutral(record: Record, viewer: Viewer, translator: Translator) -> Doc | None:
    """In the shape that is the same for every game."""
    doc = with_effects_listed(record, viewer)
    return doc and _neutral(record.kind, doc, translator)


def _neutral(kind: str, doc: Doc, translator: Translator) -> Doc:
    return VIEWS[kind].narrow(in_words(kind, doc, translator))


def with_sheet(doc: Doc) -> Doc:
    """A character as its game's routes show it."""
    return {**{key: value for key, value in doc.items() if key != "sheet"}, **doc.get("sheet", {})}


def _for_snapshot(changes: Iterable[Doc]) -> list[Doc]:
    """Those that turn one snapshot into the next."""
    kept = [change for change in changes if change["path"].split("/")[1:2] != ["state"]]
    kept = [change for change in kept if (change["entity"], change["path"]) != ("table", "/version")]
    return [
        change | {side: without_state(change[side]) for side in ("before", "after") if side in change}
        if change["path"] == ""
        else change
        for change in kept
    ]


def readable(parts: Iterable[Part], viewer: Viewer, translator: Translator) -> Doc:
    """An entry as the API's log has it, less its place in the chain."""
    entry = read_parts(parts, viewer)
    rolls = [in_words("roll", roll, translator) for roll in entry["rolls"]]
    changes, calls_on = entry["changes"], set(entry.get("calls_on", ()))
    if changes:
        calls_on |= called_to_decide(changes)
        changes = changes_in_words(_for_snapshot(changes), translator)
    return _worded(entry, translator) | {"calls_on": sorted(calls_on), "rolls": rolls, "changes": changes}


class Summarised(TypedDict, total=False):
    """All of a body that its entry's summary depends on."""

    type: str
    command: Any
    summary: str
    words: Any


def summary_of(parts: Iterable[Part], viewer: Viewer, translator: Translator) -> str:
    """As `readable` has it. The bodies need only be `Summarised`."""
    summary: str = _worded(read_parts(parts, viewer), translator)["summary"]
    return summary


def _worded(entry: Doc, translator: Translator) -> Doc:
    return with_whisper(entry, translator) if whisper_in(entry) else _told(entry, translator)


def _told(entry: Doc, translator: Translator) -> Doc:
    if "summary" not in entry:
        entry = entry | {"summary": translator.paragraph(OUT_OF_SIGHT)}
    return in_words("entry", entry, translator)


def read_parts(parts: Iterable[Part], viewer: Viewer) -> Doc:
    """Merges the parts that the viewer may read. It has no `summary` if they have none."""
    entry: Doc = {"type": HIDDEN_TYPE, "events": []}
    rolls: dict[str, Doc] = {}
    changes: list[Doc] = []
    journals: list[Doc] = []
    wanted = {FULL} if viewer.is_gm else set(viewer.audiences)
    for audience, body in parts:
        if not viewer.hears(audience):
            continue
        entry |= {key: body[key] for key in _TOLD if key in body}
        if "summary" in body:
            entry |= {"summary": body["summary"], "words": body.get("words")}
        rolls |= {roll["id"]: roll for roll in body.get("rolls", ())}
        for listed in ("follows", "calls_on"):
            if listed in body:
                entry[listed] = [*entry.get(listed, ()), *body[listed]]
        if revealed := [*body.get("reveal", ()), *body.get("reveal_pieces", ())]:
            entry["reveals"] = sorted({part["seq"] for part in revealed})
        if wanted.intersection(body.get("views", ())):
            changes += body["changes"]
        elif JOURNALS in body and not viewer.is_gm:
            journals += owners_changes(body)
    # An entity can move between the table's view and the member's: it must go before it comes back.
    changes.sort(key=lambda change: change["path"] != "" or "after" in change)
    if journals:
        # A journal goes before its character does, and comes after.
        changes = [c for c in journals if "after" not in c] + changes + [c for c in journals if "after" in c]
    return entry | {"rolls": list(rolls.values()), "changes": changes}


def receipt(outcome: Outcome, parts: Iterable[Part], viewer: Viewer, translator: Translator) -> Doc:
    """Everything in a `Receipt` but the entry's place in the chain."""
    latest = {w.after.key: w for w in outcome.written}
    for record in outcome.marked:
        latest[record.key] = Written(None, record)
    found = what_changed(latest.values(), parts, viewer, translator)
    found |= warnings_of(outcome, viewer, translator)
    found |= {"discloses": outcome.discloses} if outcome.discloses else {}
    return found | ({"undoes": outcome.undoes} if outcome.undoes else {})


def idle_receipt(viewer: Viewer, translator: Translator) -> Doc:
    """For an edit that changed nothing, and so made no entry."""
    summary = translator.text(say("nothing_changed").full)
    return what_changed((), (), viewer, translator) | {"summary": summary, "unchanged": True}


def what_changed(written: Iterable[Written], parts: Iterable[Part], viewer: Viewer, translator: Translator) -> Doc:
    """A receipt's summary, its events and its lists."""
    told: Doc = {}
    events: list[Doc] = []
    for audience, body in parts:
        if viewer.hears(audience):
            told = {"summary": body["summary"], "words": body.get("words")} if "summary" in body else told
            events = body.get("events", events)
    found = _told(told, translator)
    found["events"] = events
    for name in _RECEIPT_LISTS:
        found[name] = []
    for was, record in written:
        give_way()
        kind = record.kind
        before = with_effects_listed(was, viewer) if was else None
        after = with_effects_listed(record, viewer) if record.live or kind == "roll" else None
        if after is None:
            if before is not None:
                found["removed"].append({"kind": kind, "id": record.id})
        elif after != before or kind == "roll":
            if kind in VIEWS:
                found[f"{kind}s"].append(_neutral(kind, after, translator))
            elif kind == "house_rules":
                found["house_rules"] = after
            had = before.get("resources", ()) if before else ()
            if moved := [resource for resource in after.get("resources", ()) if resource not in had]:
                found["resources"] += in_words("table", {"resources": moved}, translator)["resources"]
    return found


def warnings_of(outcome: Outcome, viewer: Viewer, translator: Translator) -> Doc:
    """The answer's field, if there are any. A group's sheets give each only once."""
    if not outcome.warnings:
        return {}
    read = Reading(translator.english, viewer.is_gm).all_words(outcome.warnings)
    return {"warnings": list(dict.fromkeys(map(translator.text, read)))} if read else {}
