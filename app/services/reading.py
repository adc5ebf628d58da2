"""Reads. Each hands out the documents that the filter stored for the viewer's audience."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from app.dice.draw import commitment
from app.engine.facts.phrases import say
from app.engine.log.receipts import VIEWS, in_snapshot, neutral, presented, with_sheet
from app.engine.model.fields import Doc, compact, pick, size_of
from app.engine.play.availability import Trials
from app.engine.play.executing import Call
from app.engine.play.preview import preview as work_out_preview
from app.engine.secrecy.onlookers import NotViewable
from app.engine.state.records import Record, entity_key
from app.engine.state.world import no_such
from app.services.access import Visit, pending_secret
from app.services.log import PAGE_BYTES, Order
from app.services.read_cache import ReadCache


def campaign(visit: Visit) -> Doc:
    head = visit.head
    own = {"archived": False} | _seen(visit, "campaign")
    caller = {"member": visit.caller.member, "commitment": visit.commitment}
    if (member := visit.viewer.member) and not visit.is_own_view:
        # As the log's entries have it in this view.
        caller = {"member": member, "commitment": commitment(pending_secret(visit.connection, head.id, member))}
    return own | {"seq": head.seq, "hash": head.hash} | caller


def me(visit: Visit) -> Doc:
    member = visit.caller.member
    own = [r.id for r in visit.entities.scan(visit.viewer, "character") if r.full.get("owner") == member]
    role = _seen(visit, "member", member)["role"]
    return {"campaign": visit.head.id, "game": visit.head.game, "member": member, "role": role, "characters": own}


def snapshot(visit: Visit) -> Doc:
    lists: Doc = {f"{kind}s": [] for kind in VIEWS}
    for record in visit.entities.in_view(visit.viewer):
        if record.kind in VIEWS:
            lists[f"{record.kind}s"].append(in_snapshot(record, visit.viewer, visit.translator))
    visit.times.stamp_lists(lists)
    shared = {"resources": _seen(visit, "table")["resources"], "house_rules": house_rules(visit)}
    # The campaign's version is not the snapshot's, which would then be sent as its ETag.
    head = {field: value for field, value in campaign(visit).items() if field != "version"}
    return head | lists | shared


def house_rules(visit: Visit) -> Doc:
    return _seen(visit, "house_rules")


def one(visit: Visit, kind: str, id: str) -> Doc:
    doc = neutral(visible(visit, kind, id), visit.viewer, visit.translator) or {}
    docs = _with_open_decisions(visit, [doc]) if kind == "roll" else [doc]
    return visit.times.stamp(docs)[0] if kind in ("roll", "decision") else doc


def sheet(visit: Visit, id: str) -> Doc:
    return with_sheet(_seen(visit, "character", id))


def listing(visit: Visit, kind: str, after: str | None, limit: int, **equal: str | None) -> Doc:
    return _page(_matching(_scan(visit, kind, after=after or ""), equal), limit)


def characters(visit: Visit, status: str | None, **query: Any) -> Doc:
    known = {str(name): str(name) for name in visit.rules.statuses}
    return listing(visit, "character", status=status and pick(status, known, "status", "a status"), **query)


def rolls(visit: Visit, after: str | None, before: str | None, order: Order, limit: int, **equal: str | None) -> Doc:
    status = equal.get("status")
    narrowed = {"character": equal.get("actor"), "parent": equal.get("encounter")}
    between = {"after": after or "", "before": before, "newest_first": order is Order.DESC}
    undone = {"undone": True, "resolved": False}.get(status or "")
    found = _scan(
        visit, "roll", **between, live=status == "open" or None, undone=undone, expected=limit + 1, **narrowed
    )
    page = _page(_matching(found, equal), limit)
    return page | {"items": visit.times.stamp(_with_open_decisions(visit, page["items"]))}


def decisions(visit: Visit, after: str | None, limit: int, **equal: str | None) -> Doc:
    """The GM may answer any, so is shown all."""
    found = _scan(visit, "decision", after=after or "")
    reader = visit.viewer if visit.viewer.member else visit.caller
    if not reader.is_gm:
        found = (decision for decision in found if decision["waits_for"] == reader.member)
    page = _page(_matching(found, equal), limit)
    visit.times.stamp(page["items"])
    return page


def resources(visit: Visit, after: str | None, limit: int, character: str | None) -> Doc:
    def cursor(resource: Doc) -> str:
        return f"{resource.get('character', '')}.{resource['key']}"

    holder, _, key = (after or "").partition(".")
    found = _matching(_resources(visit, holder), {"character": character})
    return _page(_past(found, holder, key) if after else found, limit, cursor)


def available_commands(visit: Visit, id: str, cache: ReadCache) -> Doc:
    record = visible(visit, "character", id)
    if visit.caller.is_gm and "sheet" not in (record.seen_by(visit.viewer) or {}):
        # What it can do follows from its sheet.
        raise NotViewable
    trials = Trials(visit.rules, visit.entities, visit.moment, record.id, [visit.translator.language])
    found = trials.listed(cache.verdicts(visit, record.id, trials.verdicts))
    if visit.archived:
        closed = {"available": False, "code": "archived", "reason": visit.translator.text(say("archived").full)}
        found = [command | closed for command in found]
    return {"items": found}


def preview(visit: Visit, call: Call) -> Doc:
    visit.require_unarchived()
    return work_out_preview(visit.rules, visit.entities, visit.moment, call, visit.translator)


def visible(visit: Visit, kind: str, id: str) -> Record:
    record = visit.entities.get(entity_key(kind, id))
    if record is None or record.seen_by(visit.viewer) is None or not (record.live or kind == "roll"):
        raise no_such(kind)
    return record


def _seen(visit: Visit, kind: str, id: str = "") -> Doc:
    return presented(visible(visit, kind, id), visit.viewer, visit.translator) or {}


def _scan(visit: Visit, kind: str, **conditions: Any) -> Iterator[Doc]:
    records = visit.entities.scan(visit.viewer, kind, **conditions)
    return (doc for record in records if (doc := neutral(record, visit.viewer, visit.translator)))


def _matching(docs: Iterable[Doc], equal: dict[str, str | None]) -> Iterator[Doc]:
    """On the viewer's documents, so that a filter cannot find what they leave out."""
    wanted = {key: value for key, value in equal.items() if value is not None}
    status = wanted.pop("status", None)
    for doc in docs:
        has_status = status is None or status in (doc.get("status"), *doc.get("statuses", ()))
        if has_status and wanted.items() <= doc.items():
            yield doc


def _page(docs: Iterable[Doc], limit: int, cursor: Callable[[Doc], str] = lambda doc: doc["id"]) -> Doc:
    items: list[Doc] = []
    room = PAGE_BYTES
    for doc in docs:
        if len(items) == limit or room < 0:
            return {"items": items, "next": cursor(items[-1])}
        items.append(doc)
        room -= size_of(compact(doc))
    return {"items": items}


def _resources(visit: Visit, start: str = "") -> Iterator[Doc]:
    """The table's, then each character's from `start` on."""
    if not start:
        yield from _seen(visit, "table")["resources"]
    # No id is the beginning of another, so all but the last letter sorts just before it.
    for character in _scan(visit, "character", after=start[:-1]):
        if character["id"] >= start:
            yield from character["resources"]


def _past(found: Iterable[Doc], holder: str, key: str) -> Iterator[Doc]:
    passed = False
    for resource in found:
        if passed or resource.get("character", "") != holder:
            yield resource
        passed = passed or resource["key"] == key


def _with_open_decisions(visit: Visit, rolls: list[Doc]) -> list[Doc]:
    """A resolved roll is stored once, and the decisions that it left may have been answered since."""
    owing = [roll["id"] for roll in rolls if roll["status"] == "resolved"]
    still: dict[str, list[Doc]] = {id: [] for id in owing}
    for record in visit.entities.children(owing) if owing else ():
        if (decision := neutral(record, visit.viewer, visit.translator)) and "roll" in decision:
            still[decision["roll"]].append(decision)
    return [roll | {"decisions": still[roll["id"]]} if roll["id"] in still else roll for roll in rolls]
