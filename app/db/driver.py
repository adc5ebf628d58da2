"""Runs the few Core statements that most requests need on the driver's own cursor.

`Connection.execute` costs several times what the database does for them, and docs/performance.md has what this saves.
Values go in and come out as the driver has them, so SQLite's booleans are 0 and 1, and errors are the driver's.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

from sqlalchemy import ClauseElement, Connection, Dialect
from sqlalchemy.sql.compiler import SQLCompiler

Values = Mapping[str, Any]


class _Compiled(NamedTuple):
    sql: str
    # The values that the statement itself holds.
    fixed: Values
    # The order of the parameters, unless the driver takes them by name.
    order: Sequence[str] | None

    def bind(self, given: Values) -> Values | tuple[Any, ...]:
        values = {**self.fixed, **given} if self.fixed else given
        return values if self.order is None else tuple(map(values.__getitem__, self.order))


def fetch(connection: Connection, query: ClauseElement, values: Values) -> list[tuple[Any, ...]]:
    """`query` must have been built once for all its uses, or it is compiled each time."""
    rows: list[tuple[Any, ...]] = cursor(connection, query, values).fetchall()
    return rows


def cursor(connection: Connection, query: ClauseElement, values: Values) -> Any:
    """The same, for rows that may not all be read. It must then be closed."""
    compiled = _compile(query, connection.dialect, None)
    return of(connection).execute(compiled.sql, compiled.bind(values))


def execute(connection: Connection, statement: ClauseElement, rows: Sequence[Values]) -> None:
    """Once for each row. They all have the same keys, which name the columns to set."""
    compiled = _compile(statement, connection.dialect, tuple(rows[0]))
    if len(rows) == 1:
        of(connection).execute(compiled.sql, compiled.bind(rows[0]))
    else:
        of(connection).cursor().executemany(compiled.sql, map(compiled.bind, rows))


def of(connection: Connection) -> Any:
    """Both drivers' connections have an `execute` that returns a cursor."""
    return connection.connection.dbapi_connection


@lru_cache(maxsize=256)
def _compile(statement: ClauseElement, dialect: Dialect, keys: tuple[str, ...] | None) -> _Compiled:
    compiled = cast(SQLCompiler, statement.compile(dialect=dialect, column_keys=keys and list(keys)))
    if compiled.post_compile_params:
        raise ValueError("the text of this statement depends on its values, so it needs Connection.execute")
    fixed = {name: bound.effective_value for bound, name in compiled.bind_names.items() if not bound.required}
    return _Compiled(compiled.string, fixed, compiled.positiontup)
