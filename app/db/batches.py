"""Reads that are bounded by bytes as well as by rows, since one row can hold megabytes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, Select, func, select

from app.db import driver
from app.engine.model.fields import size_of

T = TypeVar("T")
Query = Select[*tuple[Any, ...]]

# A batch ends with the row that takes it past this.
BATCH_BYTES = 1024 * 1024


def in_batches(items: Iterable[T], size: Callable[[T], int], most: int | None = None) -> Iterator[list[T]]:
    batch: list[T] = []
    room = BATCH_BYTES
    for item in items:
        batch.append(item)
        room -= size(item)
        if room < 0 or len(batch) == most:
            yield batch
            batch, room = [], BATCH_BYTES
    if batch:
        yield batch


def first_batch(
    connection: Connection, query: Query, values: Mapping[str, Any], large: str, *, descending: bool = False
) -> list[Row[*tuple[Any, ...]]]:
    """The query is ordered by its first column and has a limit. `large` names the column that is weighed."""
    if connection.dialect.name == "postgresql":
        return list(connection.execute(_cut_short(query, large, descending), values))
    # SQLite reads each row only when it is asked for.
    with connection.execute(query, values) as rows:
        place = list(rows.keys()).index(large)
        return next(in_batches(rows, lambda row: size_of(row[place])), [])


@contextmanager
def first_rows(
    connection: Connection, query: Query, values: Mapping[str, Any], large: str, *, descending: bool
) -> Iterator[Iterable[tuple[Any, ...]]]:
    """The same on the driver's cursor, for a caller that weighs them itself as it reads them."""
    if connection.dialect.name == "postgresql":
        query = _cut_short(query, large, descending)
    with closing(driver.cursor(connection, query, values)) as rows:
        yield rows


def is_full(texts: Iterable[str]) -> bool:
    """Whether a batch may have ended for its size, with more rows to come."""
    return sum(map(size_of, texts)) > BATCH_BYTES


@lru_cache(maxsize=64)
def _cut_short(query: Query, large: str, descending: bool) -> Query:
    """PostgreSQL sends a whole result at once, but knows a value's length without reading it."""
    rows = query.subquery()
    size = func.octet_length(rows.c[large])
    before = func.sum(size).over(order_by=rows.c[0].desc() if descending else rows.c[0]) - size
    *columns, bytes_before = select(rows, before.label("bytes_before")).subquery().c
    return select(*columns).where(bytes_before <= BATCH_BYTES).order_by(columns[0].desc() if descending else columns[0])
