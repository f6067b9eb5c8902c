"""Many rows at once, without an object for each."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ARRAY, BigInteger, bindparam, cast, func, insert, literal, select, update
from sqlmodel import Session, SQLModel

T = TypeVar("T")


def chunks(values: Iterable[T], size: int = 10_000) -> Iterator[list[T]]:
    """The default size is under the number of parameters that one statement may have."""
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def select_in(session: Session, query: Any, column: Any, values: Iterable[Any]) -> list[Any]:
    """The query's rows whose column has one of the values, however many those are."""
    return [row for some in chunks(values) for row in session.execute(query.where(column.in_(some)))]


def among(session: Session, column: Any, ids: Iterable[int]) -> Any:
    """`column IN ids` with one parameter, so that a single statement can take any number of them."""
    listed = json.dumps(sorted(ids))
    if session.get_bind().dialect.name == "postgresql":
        # Not `= ANY`, which may go through the whole list again for each row.
        return column.in_(select(func.unnest(cast(literal(f"{{{listed[1:-1]}}}"), ARRAY(BigInteger)))))
    return column.in_(select(func.json_each(listed).table_valued("value").c.value))


def count_rows(session: Session, query: Any) -> int:
    return int(session.execute(select(func.count()).select_from(query.subquery())).scalar_one())


def insert_all(session: Session, table: type[SQLModel], rows: Iterable[dict[str, Any]]) -> None:
    for some in chunks(rows):
        session.connection().execute(insert(table).execution_options(in_bulk=True), some)


def update_all(session: Session, table: Any, changes: Iterable[tuple[int, dict[str, Any]]]) -> None:
    """Takes each row's id and new values."""
    statement = update(table).where(table.id == bindparam("row_id"))
    for some in chunks(changes):
        session.connection().execute(statement, [{"row_id": row_id, **values} for row_id, values in some])
