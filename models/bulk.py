"""Many rows at once, without an object for each. Writes go straight to the driver, which is quicker."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from operator import itemgetter
from typing import Any

from sqlalchemy import ARRAY, BigInteger, Connection, Integer, LargeBinary, String, cast, func, literal, select
from sqlmodel import Session

from models.columns import without_nul

ROWS_AT_ONCE = 10_000


def among(session: Session, column: Any, values: Iterable[int] | Iterable[str] | Iterable[bytes]) -> Any:
    """Return the condition `column IN values` with one parameter, so that a statement can take any number of them.

    Bytes are UTF-8.
    """
    listed: list[Any] = sorted(values)
    is_binary = isinstance(column.type, LargeBinary)
    if not _is_postgresql(session.connection()):
        as_json = json.dumps(listed, ensure_ascii=False, default=bytes.decode)
        value = func.json_each(as_json).table_valued("value").c.value
        return column.in_(select(cast(value, LargeBinary) if is_binary else value))
    array: Any
    if isinstance(column.type, Integer):
        array = cast(literal(f"{{{json.dumps(listed)[1:-1]}}}"), ARRAY(BigInteger))
    else:
        array = literal(list(map(without_nul, listed)), ARRAY(LargeBinary() if is_binary else String()))
    # Not `= ANY`, which may go through the whole list again for each row.
    return column.in_(select(func.unnest(array)))


def select_in(session: Session, query: Any, column: Any, values: Iterable[Any]) -> list[Any]:
    """Return the query's rows whose column is `among` the values."""
    return list(session.execute(query.where(among(session, column, values))))


def count_rows(session: Session, query: Any) -> int:
    return int(session.execute(select(func.count()).select_from(query.subquery())).scalar_one())


def insert_all(session: Session, table: Any, rows: Iterable[dict[str, Any]]) -> None:
    """Insert rows, which all have the same keys."""
    connection = session.connection()
    defaults = {column.name: column.default for column in table.__table__.columns if column.default is not None}
    for some in batched(rows, ROWS_AT_ONCE):
        columns = _as_columns(some)
        for name in sorted(defaults.keys() - columns.keys()):
            default = defaults[name]
            columns[name] = [default.arg(None) for _ in some] if default.is_callable else [default.arg] * len(some)
        into = f'"{table.__tablename__}" ({", ".join(map(_quoted, columns))})'
        values = list(zip(*_driver_values(connection, table, columns), strict=True))
        if _is_postgresql(connection):
            connection.exec_driver_sql(f"COPY {into} FROM STDIN", execution_options={"copied": values})
        else:
            connection.exec_driver_sql(f"INSERT INTO {into} VALUES ({', '.join('?' * len(columns))})", values)


def update_all(session: Session, table: Any, changes: Iterable[tuple[int, dict[str, Any]]]) -> None:
    """Update rows, each given as its id and its new values. All have the same keys."""
    connection = session.connection()
    mark = "%s" if _is_postgresql(connection) else "?"
    for some in batched(changes, ROWS_AT_ONCE):
        ids, rows = zip(*some, strict=True)
        columns = _as_columns(rows)
        setting = ", ".join(f"{_quoted(name)} = {mark}" for name in columns)
        values = list(zip(*_driver_values(connection, table, columns), ids, strict=True))
        connection.exec_driver_sql(f'UPDATE "{table.__tablename__}" SET {setting} WHERE id = {mark}', values)


def _as_columns(rows: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    return {name: list(map(itemgetter(name), rows)) for name in rows[0]}


def _driver_values(connection: Connection, table: Any, columns: dict[str, list[Any]]) -> Iterator[Iterable[Any]]:
    """Yield each column's values as the driver takes them."""
    for name, values in columns.items():
        kind = table.__table__.columns[name].type.dialect_impl(connection.dialect)
        process = None if isinstance(kind, LargeBinary) else kind.bind_processor(connection.dialect)
        processed = map(process, values) if process else values
        yield map(without_nul, processed) if _is_postgresql(connection) and str in map(type, values) else processed


def _quoted(name: str) -> str:
    return f'"{name}"'


def _is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
