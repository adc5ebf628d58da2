"""The log as one member may read it: readable pages, the exact bytes, and an audit of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

from msgspec import Raw
from msgspec.json import Decoder, decode, encode
from sqlalchemy import Connection

from app.audit.chain import Sealed, export_line
from app.audit.checkpoint import Signer
from app.audit.opening import Disclosed
from app.db import campaigns
from app.db.campaigns import Head, StoredEntry
from app.db.database import Database
from app.db.entry_hashes import hashes_between
from app.engine.commands.campaign import edit_campaign
from app.engine.facts.phrases import say
from app.engine.log import receipts
from app.engine.log.stored import from_stored
from app.engine.model.fields import Doc, Word, size_of
from app.engine.model.pacing import give_way
from app.engine.model.refusals import Illegal
from app.engine.state.records import Part, SealedPart, Viewer, entity_key, member_audience
from app.services.access import Visit
from app.services.disclosing import disclosed_in
from app.services.log_filters import Filter, called_as, types_named, words_in
from app.services.read_cache import ReadCache, ShownEntry
from app.text.translator import Translator

# A page ends with the item that takes it past this.
PAGE_BYTES = 2 * 1024 * 1024
# How far one request looks for the entries that fit its filters.
SEARCH_ENTRIES, SEARCH_BYTES = 1_000, 8 * 1024 * 1024
_SUMMARISED = Decoder(receipts.Summarised)


@dataclass(frozen=True)
class Span:
    """The entries to export. They never change, so each batch can have a short transaction of its own."""

    head: Head
    viewer: Viewer
    after: int = 0
    disclosed: Disclosed = field(default_factory=Disclosed)


class Order(Word):
    """Oldest first, or newest first."""

    ASC = "asc"
    DESC = "desc"


class Wanted(NamedTuple):
    """A page of the entries between `after` and `before`, which are not among them."""

    after: int
    limit: int
    before: int | None = None
    order: Order = Order.ASC
    types: Sequence[str] = ()
    character: str | None = None
    calls_on: str | None = None
    text: str | None = None

    @property
    def is_filtered(self) -> bool:
        return bool(self.types or self.character or self.calls_on or self.text)


def page(visit: Visit, wanted: Wanted, cache: ReadCache) -> Doc:
    """Where it ends goes by entries, which every member can count, and by the bytes that this one may read."""
    _require_reached(visit, wanted.after)
    seqs = _stretch(visit, wanted)[: wanted.limit]
    if not seqs:
        return {"items": []}
    hashes = hashes_between(visit.connection, visit.head.id, min(seqs) - 1, max(seqs))
    shown = {seq: found for seq in seqs if (found := cache.entry(visit, hashes[seq]))}
    unread = campaigns.entries_at(visit.connection, visit.head.id, [seq for seq in seqs if seq not in shown])
    fresh: list[tuple[Doc, int]] = []
    room = PAGE_BYTES
    for place, seq in enumerate(seqs):
        if seq in shown:
            room -= shown[seq].size
        else:
            entry = _sealed(next(unread))
            fresh.append((readable(entry, visit.viewer, visit.translator), size_for(entry, visit.viewer)))
            room -= fresh[-1][1]
        if room < 0:
            seqs = seqs[: place + 1]
            break
    visit.times.stamp_entries([doc for doc, _ in fresh])
    for doc, size in fresh:
        shown[doc["seq"]] = ShownEntry(encode(doc), size)
        cache.keep_entry(visit, doc["hash"], shown[doc["seq"]])
    return {"items": [Raw(shown[seq].json) for seq in seqs]} | _next(visit, wanted, seqs[-1])


def search(visit: Visit, wanted: Wanted) -> Doc:
    """A page of the entries that fit the filters. It caches none, since it may look at far more than it sends."""
    _require_reached(visit, wanted.after)
    types = types_named(visit.rules, wanted.types, "type") if wanted.types else frozenset()
    filter = Filter(types, wanted.character, called_as(visit.entities, wanted.calls_on), words_in(wanted.text))
    items: list[Doc] = []
    reached, room, searched = None, PAGE_BYTES, 0
    for entry in _entries_in(visit, _stretch(visit, wanted)[:SEARCH_ENTRIES]):
        give_way()
        reached, size = entry.seq, size_for(entry, visit.viewer)
        searched += size
        if found := _found_in(entry, filter, visit):
            items.append(found)
            room -= size
        if room < 0 or searched > SEARCH_BYTES or len(items) == wanted.limit:
            break
    visit.entities.bytes_handled += searched
    answer = {"items": visit.times.stamp_entries(items)} | (_next(visit, wanted, reached) if reached else {})
    return answer | ({"through": reached or wanted.after} if wanted.order is Order.ASC else {})


def _found_in(entry: Sealed, filter: Filter, visit: Visit) -> Doc | None:
    """The cheapest tests come first, and only an entry that passes them is parsed whole."""
    viewer, translator = visit.viewer, visit.translator
    heard = [part for part in entry.parts if viewer.hears(part.audience)]
    if not filter.could_match([part.body for part in heard]):
        return None
    if filter.words:
        parts = [Part(part.audience, cast(Doc, _SUMMARISED.decode(part.body))) for part in heard]
        if not filter.has_words(receipts.summary_of(parts, viewer, translator)):
            return None
    found = readable(entry, viewer, translator)
    return found if filter.matches(found) else None


def _stretch(visit: Visit, wanted: Wanted) -> range:
    """The `seq` of each entry that is asked about, in the order that is asked for."""
    seqs = range(wanted.after + 1, min(wanted.before or visit.head.seq + 1, visit.head.seq + 1))
    return seqs if wanted.order is Order.ASC else seqs[::-1]


def _next(visit: Visit, wanted: Wanted, reached: int) -> Doc:
    return {} if reached == _stretch(visit, wanted)[-1] else {"next": str(reached)}


def _entries_in(visit: Visit, seqs: range) -> Iterator[Sealed]:
    if seqs.step > 0:
        return entries_between(visit.connection, visit.head.id, seqs.start - 1, seqs.stop - 1)
    return map(_sealed, campaigns.entries_backwards(visit.connection, visit.head.id, seqs.stop, seqs.start))


def size_for(entry: Sealed, viewer: Viewer) -> int:
    """Only what the viewer reads, or a short page would tell of something large that is hidden."""
    return sum([size_of(body) for audience, _, body in entry.parts if viewer.hears(audience)])


def entries_between(connection: Connection, campaign: str, after: int, through: int) -> Iterator[Sealed]:
    while after < through and (batch := sealed(connection, campaign, after, through)):
        yield from batch
        after = batch[-1].seq


def readable(entry: Sealed, viewer: Viewer, translator: Translator) -> Doc:
    """Its rolls and decisions still lack their times."""
    heard = [Part(audience, from_stored(decode(body))) for audience, _, body in entry.parts if viewer.hears(audience)]
    header, told = decode(entry.header), receipts.readable(heard, viewer, translator)
    place = {"seq": entry.seq, "hash": entry.hash, "prev": header["prev"], "at": header["at"]}
    found = place | told
    if pending := header.get("commitments", {}).get(viewer.member):
        found["commitment"] = pending
    for change in told["changes"]:
        if change["path"] == "/role" and change["entity"] == entity_key("member", viewer.member):
            found["resync"] = True
    if told["type"] == edit_campaign.name:
        # A client's copy has no `campaign` entity to change: those fields are the snapshot's own.
        found |= {"changes": [], "resync": True}
    return found


def singled_out(entry: Sealed) -> set[str]:
    """The audiences of all members for whom `readable` can differ from what it gives others of their role."""
    members = set(decode(entry.header).get("commitments", ()))
    for part in entry.bodies():
        roles = (change for change in part.body.get("changes", ()) if change["path"] == "/role")
        members.update(change["entity"].partition(":")[2] for change in roles)
    return {*map(member_audience, members), *(part.audience for part in entry.parts)}


def sealed(connection: Connection, campaign: str, after: int, through: int) -> list[Sealed]:
    """The first batch of them, which may end short of `through`."""
    return [_sealed(entry) for entry in campaigns.entries(connection, campaign, after, through)]


def _sealed(entry: StoredEntry) -> Sealed:
    return Sealed(entry.seq, entry.hash, entry.header, list(map(SealedPart._make, entry.parts)))


def span(visit: Visit, after: int = 0) -> Span:
    _require_reached(visit, after)
    return Span(visit.head, visit.viewer, after)


def disclosed_span(visit: Visit, after: int = 0) -> Span:
    return replace(span(visit, after), disclosed=disclosed_in(visit.entities, visit.viewer))


def export(database: Database, signer: Signer, span: Span) -> Iterator[list[bytes]]:
    """Lines, in batches. It blocks, so it belongs on a thread."""
    head, after = span.head, span.after
    while after < head.seq:
        with database.reading() as connection:
            entries = sealed(connection, head.id, after, head.seq)
        if not entries:
            # The campaign has been purged. With no checkpoint, the file is seen to be cut short.
            return
        after = entries[-1].seq
        yield [entry.line(span.viewer.hears, span.disclosed.opened(entry, span.viewer.hears)) for entry in entries]
    yield [export_line({"checkpoint": checkpoint(signer, head)})]


def checkpoint(signer: Signer, head: Head) -> Doc:
    return signer.sign(head.id, head.seq, head.hash).model_dump()


def _require_reached(visit: Visit, after: int) -> None:
    if after > visit.head.seq:
        raise Illegal("ahead_of_log", say("ahead_of_log", seq=visit.head.seq), field="after")
