"""A player's own undo. Unlike the GM's it has limits, and it says only what its reader may know."""

from collections.abc import Callable, Collection, Sequence

from app.engine.facts.fact import Event, Fact, filtered
from app.engine.facts.phrases import Text, gm_only, say
from app.engine.log.history import summary_in
from app.engine.model.fields import Doc
from app.engine.model.refusals import MAX_FAULTS, Illegal, InTheWay
from app.engine.rolls.run import Run
from app.engine.state.entities import Character
from app.engine.state.records import TABLE, entity_key, member_audience
from app.engine.state.story import Told
from app.engine.undo.confirming import Undoes, require_as_shown
from app.engine.undo.latest import TAKEN_BACK, Deed, Plan, Recent
from app.engine.undo.portion import Portion
from app.engine.undo.rewinding import rewind

MAX_QUOTED = 20
_EDITS = ("edit_character", "override", "import_characters", "edit_house_rules")

Hears = Callable[[str], bool]


class EntryTakenBack(Fact, tell=False, event=TAKEN_BACK):
    entry: int


def take_back_latest(
    run: Run, character: Character, since: str, commands: Collection[str], *, cascade: bool, undoes: Undoes = None
) -> bool:
    recent = Recent(run, since)
    deed = recent.latest(character.id, commands)
    if deed is None:
        return False
    plan = recent.plan(deed)
    if plan.revives_a_roll or not recent.reaches(plan.entries[-1].seq):
        raise Illegal("changed_since", say("tied_to_what_is_past"))
    if any(_is_final(run, entry) for entry in plan.entries):
        raise Illegal("changed_since", say("sheet_edited_since"))
    if not cascade:
        _require_alone(run, deed, plan)
    # Only those that the reader was told of, or a refusal would give the others away.
    run.takes_back = _summaries(plan.standing, run.shown_to.hears)
    require_as_shown(undoes, run.takes_back, run.takes_back.__getitem__)
    run.read_a_secret |= any(part.audience != TABLE for entry in plan.entries for part in entry.parts)
    rewind(run, plan.changes)
    _tell(run, plan)
    return True


def _is_final(run: Run, entry: Portion) -> bool:
    if any(key.startswith("character:") for key in entry.whole("before") | entry.whole("after")):
        return True
    is_edit = entry.fields.get("type") in _EDITS or "item_id" in entry.fields.get("command", ())
    return is_edit and run.members[entry.fields["by"]].is_gm


def _require_alone(run: Run, deed: Deed, plan: Plan) -> None:
    others = [entry for entry in plan.standing if entry.seq not in deed.seqs]
    first = next(entry for entry in plan.entries if entry.seq == deed.first.seq)
    if siblings := {entity_key("roll", id) for id in first.rolls.keys() - deed.rolls if len(first.begun) > 1}:
        others.append(Portion.of(deed.first, siblings.__contains__))
    if others:
        heard = _summaries(others, run.viewer.hears)
        quoted = [say("entry_in_the_way", seq=seq, summary=heard[seq]) for seq in list(heard)[:MAX_FAULTS]]
        raise InTheWay(heard, say("would_take_back_more", entries=quoted), "cascade")


def _tell(run: Run, plan: Plan) -> None:
    full = _summaries(plan.standing, lambda audience: True)
    public = _summaries(plan.standing, TABLE.__eq__)
    own = _summaries(plan.standing, run.viewer.hears)
    # Each reader's quota is their own, or what the GM is told would use up the table's.
    for seq in list(full)[:MAX_QUOTED]:
        run.story.tell(gm_only(say("undone", summary=full[seq])))
    for seq in list(public)[:MAX_QUOTED]:
        run.story.tell(gm_only(None, say("undone", summary=public[seq])))
    for seq in [] if run.caller.is_gm else sorted(own.keys() - public.keys())[:MAX_QUOTED]:
        run.story.told.append(Told(member_audience(run.caller.id), gm_only(None, say("undone", summary=own[seq]))))
    more = [say("more_undone", count=len(of) - MAX_QUOTED) if len(of) > MAX_QUOTED else None for of in (full, public)]
    if any(more):
        run.story.tell(gm_only(*more))
    for entry in reversed(plan.entries):
        if len(entry.begun) == len(entry.entry.begun) and (event := filtered(EntryTakenBack(entry.seq)).event):
            run.story.report(event if _summary(entry, TABLE.__eq__) else Event(event.full, None))


def _summaries(entries: Sequence[Portion], hears: Hears) -> dict[int, Text]:
    """Oldest first, of those that this reader was told of."""
    found = {entry.seq: _summary(entry, hears) for entry in entries}
    return {seq: summary for seq in sorted(found) if (summary := found[seq])}


def _summary(entry: Portion, hears: Hears) -> Text | None:
    bodies = [body for audience, body in entry.parts if hears(audience)]
    if len(entry.entry.begun) > 1 and len(entry.begun) < len(entry.entry.begun):
        rolls = {roll["id"]: roll for body in bodies for roll in body.get("rolls", ()) if roll["id"] in entry.rolls}
        return say("paragraph", sentences=[summary_in(roll) for roll in rolls.values()]) if rolls else None
    # A summary with no `type` beside it gives only the visible effects of something unseen.
    told = [body for body in bodies if body.get("summary") and "type" in body]
    return summary_in(_shortened(told[-1])) if told else None


def _shortened(body: Doc) -> Doc:
    """Quotations of quotations would double in size each time."""
    words = body.get("words") or ()
    quotes = [
        place for place, sentence in enumerate(words) if isinstance(sentence, dict) and sentence["key"] == "undone"
    ]
    return {"words": words[: max(quotes[0], 1)]} if quotes else body
