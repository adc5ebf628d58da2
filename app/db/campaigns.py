"""A campaign's row, and its log."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import BigInteger, ColumnElement, Connection, bindparam, case, cast, func, select

from app.db import driver
from app.db.batches import first_batch, first_rows, in_batches
from app.db.dialects import INSERTS
from app.db.packing import pack, unpack
from app.db.tables import CampaignRow, EntryRow, ServerRow, table_of
from app.db.write_buffer import write_rows
from app.engine.model.fields import compact, size_of

_campaign, _entry = table_of(CampaignRow), table_of(EntryRow)

# The hash of a campaign that is being deleted. Only then do the log's triggers let a row go.
PURGED = "purged"
EXISTS = _campaign.c.hash != PURGED
HEAD_COLUMNS = _campaign.c.id, _campaign.c.game, _campaign.c.seq, _campaign.c.hash

_stamped, _server = _campaign.alias("stamped").c.moved, table_of(ServerRow).c
# In the server's table: keeps SQLite's stamps from going back when the campaign with the last one is deleted.
STAMP_FLOOR = "stamp_floor"
_LAST_STAMPS = (
    select(func.max(_stamped)).where(_stamped.is_not(None)),
    select(cast(_server.value, BigInteger)).where(_server.name == STAMP_FLOOR),
)
# By dialect: what a write stamps a service's campaign with, for `movements`. SQLite's writes commit in order.
STAMPS: Mapping[str, ColumnElement[int]] = {
    "sqlite": func.max(*(func.coalesce(last.scalar_subquery(), 0) for last in _LAST_STAMPS)) + 1,
    "postgresql": func.txid_current(),
}

_OWN = _campaign.c.id == bindparam("campaign")
_HEADS = select(*HEAD_COLUMNS).where(EXISTS)
_HEAD = _HEADS.where(_OWN)
# On SQLite this locks nothing, and BEGIN IMMEDIATE has done the job.
_LOCK = _HEAD.with_for_update(key_share=True)
_ADVANCE = {
    dialect: _campaign.update().where(_OWN).values(moved=case((_campaign.c.service_id.is_not(None), stamp)))
    for dialect, stamp in STAMPS.items()
}
_APPEND = _entry.insert()
_STORED = _entry.c.seq, _entry.c.hash, _entry.c.header, _entry.c.parts, _entry.c.packed
_ENTRIES = (
    select(*_STORED)
    .where(_entry.c.campaign_id == bindparam("campaign"))
    .where(_entry.c.seq > bindparam("after"), _entry.c.seq <= bindparam("through"))
    .limit(50)
)
_IS_CHOSEN = _entry.c.campaign_id == bindparam("campaign"), _entry.c.seq.in_(bindparam("seqs", expanding=True))
# With bounds, or PostgreSQL may walk the log from one end to find them in order.
_CHOSEN = select(*_STORED).where(*_IS_CHOSEN, _entry.c.seq.between(bindparam("low"), bindparam("high"))).limit(50)
_CHOSEN_OLDEST_FIRST, _CHOSEN_NEWEST_FIRST = _CHOSEN.order_by(_entry.c.seq), _CHOSEN.order_by(_entry.c.seq.desc())
_HEADERS = select(_entry.c.seq, _entry.c.header, _entry.c.packed).where(*_IS_CHOSEN)
_OLDEST_FIRST, _NEWEST_FIRST = _ENTRIES.order_by(_entry.c.seq), _ENTRIES.order_by(_entry.c.seq.desc())


class Head(NamedTuple):
    id: str
    game: str
    seq: int
    hash: str


class Standing(NamedTuple):
    """Whenever this changes, a campaign's followers must look again."""

    seq: int
    rotations: int


class StoredEntry(NamedTuple):
    seq: int
    hash: str
    header: str
    # Each is (audience, salt, body).
    parts: Sequence[Sequence[str]]

    @property
    def at(self) -> str:
        return str(from_json(self.header)["at"])


def head(connection: Connection, campaign: str, *, lock: bool = False) -> Head | None:
    rows = driver.fetch(connection, _LOCK if lock else _HEAD, {"campaign": campaign})
    return Head(*rows[0]) if rows else None


def all_heads(connection: Connection) -> list[Head]:
    return [Head(*row) for row in connection.execute(_HEADS.order_by(_campaign.c.id))]


def standings(connection: Connection, ids: Sequence[str]) -> dict[str, Standing]:
    found: dict[str, Standing] = {}
    query = select(_campaign.c.id, _campaign.c.seq, _campaign.c.rotations).where(EXISTS)
    for start in range(0, len(ids), 500):
        rows = connection.execute(query.where(_campaign.c.id.in_(ids[start : start + 500])))
        found.update((id, Standing(seq, rotations)) for id, seq, rotations in rows)
    return found


def count_rotation(connection: Connection, campaign: str) -> None:
    connection.execute(
        _campaign.update().where(_OWN).values(rotations=_campaign.c.rotations + 1), {"campaign": campaign}
    )


def create(connection: Connection, new: Head) -> bool:
    """False if the id is taken."""
    insert = INSERTS[connection.dialect.name](_campaign).on_conflict_do_nothing().returning(_campaign.c.id)
    return connection.execute(insert, new._asdict()).first() is not None


def append(connection: Connection, campaign: str, entries: Sequence[StoredEntry]) -> None:
    write_rows(connection, _APPEND, [_columns(campaign, *entry) for entry in entries])
    last = {"campaign": campaign, "seq": entries[-1].seq, "hash": entries[-1].hash}
    write_rows(connection, _ADVANCE[connection.dialect.name], [last])


def _columns(campaign: str, seq: int, hash: str, header: str, parts: Sequence[Sequence[str]]) -> dict[str, Any]:
    packed = pack(header, parts)
    header, text = ("", "") if packed else (header, compact(parts))
    return {"campaign_id": campaign, "seq": seq, "hash": hash, "header": header, "parts": text, "packed": packed}


def _stored(seq: int, hash: str, header: str, parts: str, packed: bytes | None) -> StoredEntry:
    return StoredEntry(seq, hash, *(unpack(packed) if packed else (header, from_json(parts))))


def _first_entries(rows: Iterable[Sequence[Any]]) -> list[StoredEntry]:
    """A query can weigh only the rows that are text, so all are weighed as they are unpacked."""
    return next(in_batches((_stored(*row) for row in rows), _size), [])


def _size(entry: StoredEntry) -> int:
    return sum([size_of(body) for _, _, body in entry.parts])


def times(connection: Connection, campaign: str, seqs: Collection[int]) -> dict[int, str]:
    found: dict[int, str] = {}
    wanted = sorted(seqs)
    for start in range(0, len(wanted), 500):
        rows = connection.execute(_HEADERS, {"campaign": campaign, "seqs": wanted[start : start + 500]})
        found.update((seq, from_json(header or unpack(packed)[0])["at"]) for seq, header, packed in rows)
    return found


def entries(
    connection: Connection, campaign: str, after: int, through: int, *, newest_first: bool = False
) -> list[StoredEntry]:
    """The first batch of them, which may end short of the range."""
    query, values = (_NEWEST_FIRST if newest_first else _OLDEST_FIRST), {"after": after, "through": through}
    with first_rows(connection, query, {**values, "campaign": campaign}, "parts", descending=newest_first) as rows:
        return _first_entries(rows)


def entries_at(connection: Connection, campaign: str, seqs: Sequence[int]) -> Iterator[StoredEntry]:
    """`seqs` rise or fall. The entries are fetched as far as they are read."""
    while seqs and (batch := _first_at(connection, campaign, seqs[:50])):
        yield from batch
        seqs = seqs[len(batch) :]


def _first_at(connection: Connection, campaign: str, seqs: Sequence[int]) -> list[StoredEntry]:
    low, high, falling = min(seqs), max(seqs), seqs[0] > seqs[-1]
    if high - low + 1 == len(seqs):
        return entries(connection, campaign, low - 1, high, newest_first=falling)
    query = _CHOSEN_NEWEST_FIRST if falling else _CHOSEN_OLDEST_FIRST
    values = {"campaign": campaign, "low": low, "high": high, "seqs": seqs}
    return _first_entries(first_batch(connection, query, values, "parts", descending=falling))


def entries_backwards(connection: Connection, campaign: str, after: int, through: int) -> Iterator[StoredEntry]:
    while through > after and (batch := entries(connection, campaign, after, through, newest_first=True)):
        yield from batch
        through = batch[-1].seq - 1
