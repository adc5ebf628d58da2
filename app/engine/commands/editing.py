"""An edit of a character: what it leaves, and who may change which field. PATCH, imports and items share it."""

from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import Any

from app.engine.commands import approval, handover, roster
from app.engine.commands.sheets import editable_fields, kept_by_rules
from app.engine.facts.phrases import Phrase, gm_only, say, term
from app.engine.model.edits import checked, edited, fields_in
from app.engine.model.fields import Doc, Listed, Model
from app.engine.model.own_data import CLIENTS_FIELDS, JOURNAL, NOTES, OWN_DATA
from app.engine.model.refusals import Illegal
from app.engine.rolls.run import Run
from app.engine.state.entities import Character
from app.engine.state.ruleset import Ruleset

GM_FIELDS = ("kind", "owner", "visibility", NOTES)
_OWNERS_FIELDS = ("name", JOURNAL, *CLIENTS_FIELDS)


class Right(Enum):
    """Who may make a change. A judge is the GM or a trusted player."""

    OWNER = auto()
    JUDGE = auto()
    GM = auto()


def edit(run: Run, before: Character, changes: Doc, clear: list[str], *, tell: bool = True) -> list[str]:
    """Returns the fields whose values changed. Only those need the right to change them."""
    editable, old = editable_fields(run.rules), before.doc()
    named = changes.keys() | fields_in(clear)
    if NOTES in named:
        # Refused whatever they hold, or the answer would tell a player whether a guess is right.
        run.require_gm(say("write_notes"), NOTES)
    # The rules go by which of their own fields an edit gives, and a sheet that is sent back gives them all.
    kept = kept_by_rules(run.rules)
    changes = {field: value for field, value in changes.items() if field not in kept or value != old.get(field)}
    if run.moment.engine_version > 1:
        # A typed client sends an empty list for one that the sheet leaves out.
        changes = {field: value for field, value in changes.items() if value != [] or field in old}
    after = rewrite(run, before, changes, clear, editable)
    new = after.doc()
    # An audit may lack the text. A logged command names the journal only if it changed.
    sealed = () if run.is_live else named & {JOURNAL}
    touched = [field for field in editable if old.get(field) != new.get(field) or field in sealed]
    for field in () if run.caller.is_gm else touched:
        _require_right(run, field, before, after)
    if tell:
        _tell(run, after, touched)
    if JOURNAL in touched:
        run.journals_written.append(after.id)
    in_play = any(field not in OWN_DATA for field in touched)
    if not in_play and run.moment.engine_version > 1:
        run.only_annotated.append(after.id)
        return touched
    # In release 0.1.0, a roll request went on waiting for the old owner.
    if "owner" in touched and run.moment.engine_version > 1:
        handover.follow_owners(run, [after.id])
    approval.follow_edit(run, after, changed=bool(touched))
    run.rules.after_edit(run.game, after, before)
    return touched


def rewrite(run: Run, before: Character, changes: Doc, clear: list[str], editable: Mapping[str, Any]) -> Character:
    model, old, is_old_release = run.rules.character, before.doc(), run.moment.engine_version == 1
    changes = changes if is_old_release else model.respelled(changes, before)
    # In release 0.1.0, a key that differed by an accent made a second one.
    doc = model.complete(edited(old, changes, clear, editable, by_accents=is_old_release))
    for bar in model.bars:
        if bar.maximum in doc and bar.maximum and changes.get(bar.key) in (None, old[bar.key]):
            doc[bar.key] = min(doc[bar.key], doc[bar.maximum])
    if "visibility" not in changes and doc.get("kind") == "pc":
        doc.pop("visibility", None)
    if doc.get("kind") != "pc":
        doc.pop("unapproved", None)
    after = checked(model, doc)
    if after.owner != before.owner:
        check_owner(run, after)
    run.characters[after.id], run.edited_fields = after, changes.keys()
    known = before.warnings()
    run.warnings += (warning for warning in after.warnings() if warning not in known)
    if after.encounter and after.visibility != before.visibility:
        roster.note_visibility(run.encounters[after.encounter], after)
    return after


def check_owner(run: Run, character: Character) -> None:
    if character.owner:
        owner = run.members[run.require_visible("member", character.owner, "owner").id]
        if not owner.can_play:
            raise Illegal("cannot_own", say("cannot_own", member=owner), field="owner")


def right_to_edit(rules: Ruleset, field: str, *, unapproved: bool, needs_approval: bool = True) -> Right:
    is_fixed = field in rules.character.fixed_by_approval and needs_approval and not unapproved
    if field in GM_FIELDS or field in kept_by_rules(rules) or is_fixed:
        return Right.GM
    return Right.OWNER if unapproved or field in (*_OWNERS_FIELDS, *rules.character.owner_edits) else Right.JUDGE


def _require_right(run: Run, field: str, before: Character, after: Character) -> None:
    right = right_to_edit(run.rules, field, unapproved=bool(before.unapproved), needs_approval=approval.is_on(run))
    if right is Right.GM:
        run.require_gm(say("change_field", field=term("field", field)), field)
    elif right is Right.JUDGE and not _is_owners(field, before, after):
        run.require_judge(field, say("ask_the_gm_to_edit"))


def _is_owners(field: str, before: Character, after: Character) -> bool:
    """An owner may rename items, besides whatever the game leaves to them."""
    was, now = getattr(before, field), getattr(after, field)
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        before = before.model_copy(update={field: list(map(_as_its_owner_may, was, now))})
    return before.doc().get(field) == after.doc().get(field) or after.owner_may_change(field, before)


def owners_fields_of(item: type[Model]) -> list[str]:
    name = "name" if issubclass(item, Listed) else "label"
    return [field for field in (name, *item.owner_edits) if field in item.model_fields]


def _as_its_owner_may(item: Any, like: Any) -> Any:
    if not isinstance(item, Model):
        return item
    return item.model_copy(update={field: getattr(like, field) for field in owners_fields_of(type(item))})


def _tell(run: Run, character: Character, touched: list[str]) -> None:
    def sentence(fields: list[str]) -> Phrase:
        return say(
            "edits", by=run.caller, character=character, fields=[run.in_words("field", field) for field in fields]
        )

    shown = [field for field in touched if field != NOTES] if character.is_open else []
    if shown == touched and character.is_open:
        run.story.tell(sentence(touched))
    else:
        run.story.tell(gm_only(sentence(touched), sentence(shown) if shown else None))


def as_logged(sent: Doc, touched: Collection[str]) -> Doc:
    """Less the private text that changed nothing, which would keep the table from checking the entry."""
    idle = {NOTES, JOURNAL} - set(touched)
    logged = {field: value for field, value in sent.items() if field not in idle}
    if "clear" in logged:
        logged["clear"] = [path for path in logged["clear"] if idle.isdisjoint(fields_in([path]))]
    return logged
