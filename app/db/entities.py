"""One campaign's entities, as the engine's records."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, pairwise
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ClauseElement, ColumnElement, Connection, Insert, bindparam, func, select, true

from app.db import campaigns, driver
from app.db.batches import Query, first_batch, is_full
from app.db.dialects import INSERTS
from app.db.logged_rolls import roll_in
from app.db.record_cache import CachedRecords
from app.db.tables import EntityRow, table_of
from app.db.write_buffer import write_rows
from app.engine.facts.phrases import say
from app.engine.log.stored import from_stored
from app.engine.model.fields import Doc, compact, size_of
from app.engine.model.pacing import give_way
from app.engine.model.refusals import Illegal
from app.engine.state.records import GM, REACH, Part, Record, SealedPart, Viewer

_entity = table_of(EntityRow)
_c = _entity.c

_ROWS = select(_c.key, _c.document, _c.shown, _c.audience, _c.live).where(_c.campaign_id == bindparam("campaign"))
_DOCUMENT = 1
_GET = _ROWS.where(_c.key == bindparam("entity"))
_IS_LIVE = _c.kind == bindparam("kind"), _c.live == true()
_LIVE = _ROWS.where(*_IS_LIVE).order_by(_c.key)
_COUNT = _ROWS.where(*_IS_LIVE).with_only_columns(func.count())
_ALL_LIVE = _ROWS.where(_c.live == true()).order_by(_c.kind, _c.key)
_IS_HEARD = _c.audience.in_([bindparam("table"), bindparam("own")])
_ALL_HEARD = _ALL_LIVE.where(_IS_HEARD)
# In no order, or SQLite would go through the whole campaign by key to get one.
_CHILDREN = _ROWS.where(_c.parent_id.in_(bindparam("parents", expanding=True)), _c.live == true())
_WATCHING = _ROWS.where(_c.character_id == bindparam("character"), _c.live == true()).order_by(_c.key)
# Those of a scan, by the value that each takes.
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    "own": _IS_HEARD,
    "kind": _c.kind == bindparam("kind"),
    "character": _c.character_id == bindparam("character"),
    "parent": _c.parent_id == bindparam("parent"),
    "before": _c.key < bindparam("before"),
}


@cache
def _scanning(conditions: frozenset[str], *, live: bool, undone: bool | None, newest_first: bool) -> Query:
    """Building a statement costs more than running it."""
    wanted = [_c.key > bindparam("after"), *(_CONDITIONS[name] for name in sorted(conditions))]
    if live:
        # Spelled out rather than bound, or the partial index would not be seen to fit.
        wanted.append(_c.live == true())
    if undone is not None:
        wanted.append(_c.undone == true() if undone else _c.undone.is_(None))
    return _ROWS.where(*wanted).order_by(_c.key.desc() if newest_first else _c.key).limit(bindparam("most"))


def _upserts(names: Sequence[str]) -> dict[str, Insert]:
    return {
        dialect: insert(_entity).on_conflict_do_update(
            index_elements=[_c.campaign_id, _c.key], set_={name: insert(_entity).excluded[name] for name in names}
        )
        for dialect, insert in INSERTS.items()
    }


_PUT = _upserts([column.name for column in _c if not column.primary_key])
# SQLite rewrites each index that holds a column which is set, even to the value that it had.
_REWRITE = _upserts(["document", "shown", "audience"])

_PARENTS = {"decision": "roll", "roll": "encounter"}
_BATCH = 200
# How far back each query goes. What a rule looks for is mostly in the last entry, or among the last few.
_LOOKS = (0, 1, 6, REACH)
# Other campaigns' writes wait while one reads back. Ordinary play comes to REACH long before this.
PAST_BYTES = 32 * 2**20


class Entities:
    def __init__(self, connection: Connection, campaign: str, known: CachedRecords | None = None) -> None:
        self._connection = connection
        self._campaign = campaign
        self.known = known or CachedRecords()
        # What the rules have loaded and stored through this, as a measure of the request's work.
        self.bytes_handled = 0
        # Of the entries that rolls were read from, by `seq`. It spares reading them again.
        self.entry_times: dict[int, str] = {}

    def get(self, key: str) -> Record | None:
        if key not in self.known.records:
            self.known.records[key] = next(iter(self._fetch(_GET, entity=key)), None)
        return self.known.records[key]

    def live(self, kind: str) -> list[Record]:
        return self._fetch(_LIVE, kind=kind)

    def in_view(self, viewer: Viewer) -> list[Record]:
        """All the live ones that the viewer may see, with one query. `get` then knows them."""
        table, own = viewer.audiences
        values = {"campaign": self._campaign, "table": table, "own": own}
        rows = driver.fetch(self._connection, _ALL_LIVE if viewer.is_gm else _ALL_HEARD, values)
        records = list(self._records(rows))
        self.known.records.update((record.key, record) for record in records)
        return records

    def count(self, kind: str) -> int:
        return int(self._connection.execute(_COUNT, {"campaign": self._campaign, "kind": kind}).scalar_one())

    def watching(self, character: str) -> list[Record]:
        if character not in self.known.watching:
            self.known.watching[character] = self._fetch(_WATCHING, character=character)
        return self.known.watching[character]

    def children(self, parents: Sequence[str]) -> list[Record]:
        """The open decisions of these rolls."""
        rows = self._connection.execute(_CHILDREN, {"campaign": self._campaign, "parents": parents})
        return self._weighed(sorted(rows, key=lambda row: row.key))

    def scan(
        self,
        viewer: Viewer,
        kind: str | None = None,
        *,
        after: str = "",
        before: str | None = None,
        newest_first: bool = False,
        live: bool | None = True,
        character: str | None = None,
        parent: str | None = None,
        undone: bool | None = None,
        expected: int = _BATCH,
    ) -> Iterator[Record]:
        """What the viewer may see, in the order of creation, fetched as far as it is read.

        `expected` is how many the caller will probably read.
        """
        if kind:
            # Keys begin with their kind, so a range serves whichever index the other conditions choose.
            after = f"{kind}:{after}"
            before = f"{kind}:{before}" if before else f"{kind};"
        table, own = (None, None) if viewer.is_gm else viewer.audiences
        of_kind = kind if live and not (character or parent) else None
        given = {"own": own, "kind": of_kind, "character": character, "parent": parent, "before": before or None}
        conditions = frozenset(name for name, value in given.items() if value is not None)
        batch = _scanning(conditions, live=bool(live), undone=undone, newest_first=newest_first)
        values: Doc = given | {
            "campaign": self._campaign,
            "table": table,
            "after": after,
            "most": min(expected, _BATCH),
        }
        while rows := first_batch(self._connection, batch, values, "document", descending=newest_first):
            yield from self._records(rows)
            if len(rows) < values["most"] and not is_full(row.document for row in rows):
                return
            values |= {"before" if newest_first else "after": rows[-1].key, "most": _BATCH}

    def past(self) -> Iterator[list[Part]]:
        head = campaigns.head(self._connection, self._campaign)
        through = head.seq if head else 0
        room = PAST_BYTES
        between = partial(campaigns.entries_backwards, self._connection, self._campaign)
        looks = (between(max(through - far, 0), through - near) for near, far in pairwise(_LOOKS))
        for entry in chain.from_iterable(looks):
            give_way()
            size = sum(size_of(body) for *_, body in entry.parts)
            self.bytes_handled += size
            if (room := room - size) < 0:
                raise Illegal("too_long_ago", say("too_much_since", mebibytes=PAST_BYTES // 2**20))
            yield [Part(audience, from_stored(from_json(body))) for audience, _, body in entry.parts]

    def sealed(self, seq: int) -> list[SealedPart]:
        (entry,) = campaigns.entries(self._connection, self._campaign, seq - 1, seq)
        return [SealedPart(*part) for part in entry.parts]

    def put(self, records: Iterable[Record], logged: Record | None = None) -> None:
        """`logged` is a roll as its entry holds it."""
        moved: list[Doc] = []
        in_place: list[Doc] = []
        for record in records:
            row = _columns(self._campaign, record, is_logged=record == logged)
            self.bytes_handled += size_of(row["document"])
            was = self.known.records.get(record.key)
            keeps_its_place = was and was.live and record.live and row["kind"] not in _PARENTS
            (in_place if keeps_its_place else moved).append(row)
        write_rows(self._connection, _PUT[self._connection.dialect.name], moved)
        write_rows(self._connection, _REWRITE[self._connection.dialect.name], in_place)

    def _fetch(self, query: ClauseElement, **values: str) -> list[Record]:
        give_way()
        return self._weighed(driver.fetch(self._connection, query, values | {"campaign": self._campaign}))

    def _weighed(self, rows: Sequence[Sequence[Any]]) -> list[Record]:
        self.bytes_handled += sum([size_of(row[_DOCUMENT]) for row in rows])
        return list(self._records(rows))

    def _records(self, rows: Sequence[Sequence[Any]]) -> Iterator[Record]:
        # In the order of their keys, which is also that of their entries.
        seqs = [int(row[_DOCUMENT]) for row in rows if _names_an_entry(row[_DOCUMENT])]
        entries = campaigns.entries_at(self._connection, self._campaign, seqs)
        for row in rows:
            if _names_an_entry(row[_DOCUMENT]):
                entry = next(entries)
                self.entry_times[entry.seq] = entry.at
                yield roll_in(entry)
            else:
                yield _record(*row)


def _names_an_entry(document: str) -> bool:
    return not document.startswith("{")


def _record(key: str, document: str, shown: str | None, audience: str, live: bool) -> Record:
    full = from_json(document)
    return Record(key, full, None if audience == GM else from_json(shown) if shown else full, audience, bool(live))


def _columns(campaign: str, record: Record, *, is_logged: bool) -> dict[str, Any]:
    kind = record.kind
    parent = _PARENTS.get(kind)
    return {
        "campaign_id": campaign,
        "key": record.key,
        "kind": kind,
        "live": record.live,
        "audience": record.audience,
        "document": str(record.full["seq"]) if is_logged else compact(record.full),
        "shown": None if is_logged or record.shown in (None, record.full) else compact(record.shown),
        "character_id": record.character,
        "parent_id": record.full.get(parent) if parent else None,
        "undone": (kind == "roll" and record.full["status"] == "undone") or None,
    }
