from collections import Counter

from app.engine.commands import handover
from app.engine.commands.characters import MAX_CHARACTERS
from app.engine.commands.roll_requests import is_request, require_room_for_requests
from app.engine.facts.fact import Fact
from app.engine.facts.phrases import gm_only, say
from app.engine.log.history import summary_in
from app.engine.model.fields import Flag, Model
from app.engine.model.refusals import Illegal
from app.engine.rolls.run import Run
from app.engine.state.entities import Member
from app.engine.state.records import TABLE
from app.engine.state.ruleset import built_in
from app.engine.undo.confirming import Seq, Undoes, require_as_shown
from app.engine.undo.selecting import Past, entries_to_undo, take_back


class TakenBack(Fact):
    gm: Member
    entries: list[int]


class Undo(Model):
    seq: Seq
    """The entry to take back. Any entry of a roll takes the whole roll."""
    cascade: Flag = False
    """Also take back the later entries that changed the same things."""
    dry_run: Flag = False
    """Answer with what would happen, and write nothing."""
    undoes: Undoes = None
    """The `undoes` of a dry run's receipt. If it would now take back any others, the answer is 409."""

    example = {"seq": 12}


@built_in("POST undo", who="gm", of_game=False)
def undo(run: Run, request: Undo) -> None:
    """Undo an entry

    A new entry restores what it changed. Its dice stay in the log, and its rolls are marked `undone`.
    If later entries changed the same things the answer is 409 and names them, unless `cascade` is set.
    Membership, reveals, disclosures, renewals and undos cannot be undone.
    """
    past = Past(run)
    target = past[request.seq]
    if request.seq in past.undone:
        raise Illegal("already_undone", say("entry_already_undone", seq=past.undone[request.seq]), field="seq")
    if not target.can_be_undone:
        raise Illegal("cannot_undo", say("cannot_undo"), field="seq")
    entries = entries_to_undo(past, {request.seq}, cascade=request.cascade)
    require_as_shown(request.undoes, [entry.seq for entry in entries], lambda seq: summary_in(past[seq].fields))
    take_back(run, entries)
    if run.moment.engine_version > 1:
        handover.follow_undo(run)
    if run.is_live:
        _require_room_for_restored(run)
    run.undoes = sorted(entry.seq for entry in entries)
    del entries
    past.release()
    run.record(TakenBack(run.caller, run.undoes))
    # The last part with a summary is the GM's, and the first is the table's, if it has one.
    full = next((body for _, body in reversed(target.parts) if "summary" in body), {})
    shown = next((body for audience, body in target.parts if audience == TABLE), {})
    cover = say("undone", summary=summary_in(shown)) if shown.get("summary") else None
    run.story.tell(gm_only(say("undone", summary=summary_in(full)), cover))


def _require_room_for_restored(run: Run) -> None:
    """What was removed may since have had its place taken."""
    pairs = [(stored, run.before.get_live(key)) for key, stored in run.before.originals.items()]
    back = [now for stored, now in pairs if now and not stored]
    gone = [stored for stored, now in pairs if stored and not now]
    more = sum(record.kind == "character" for record in back) - sum(record.kind == "character" for record in gone)
    if more > 0:
        run.require_room("character", more, MAX_CHARACTERS)
    asked = Counter(record.full["character"] for record in back if is_request(record))
    asked.subtract(record.full["character"] for record in gone if is_request(record))
    require_room_for_requests(run, list(asked.elements()))
