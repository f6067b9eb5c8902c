"""Copying Termtide's tables and id counters to another database of the same revision, SQLite or PostgreSQL.

Tables are read from the databases themselves, so this serves any revision. Anyone else's tables are left alone.
"""

from collections.abc import Set
from itertools import batched
from typing import Any

from sqlalchemy import (
    JSON,
    Connection,
    MetaData,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    func,
    insert,
    inspect,
    null,
    select,
    text,
    update,
)
from sqlalchemy.exc import IntegrityError
from sqlalchemy.types import NullType

from models.revisions import revision_of, table_names

# Few, since a row may hold a long report or an uploaded file.
_ROWS_AT_ONCE = 1000


def tables_of(connection: Connection) -> list[Table]:
    """Return Termtide's own tables, each after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(connection, only=table_names(revision_of(connection) or "base"))
    return metadata.sorted_tables


def copy_tables(source: Connection, target: Connection) -> None:
    """Replace the target's rows, within the caller's transaction. It gives out no id that either has had."""
    originals = tables_of(source)
    copies = {table.name: table for table in tables_of(target)}
    _check_unreferenced(target, copies.keys())
    for original in reversed(originals):
        target.execute(delete(copies[original.name]))
    for original in originals:
        _copy(source, original, target, copies[original.name])
        skip_ids(target, copies[original.name], last_id(source, original))


def _check_unreferenced(connection: Connection, own: Set[str]) -> None:
    """Refuse if emptying those tables would delete or change someone else's rows, by way of a foreign key."""
    inspector = inspect(connection)
    for schema in [name for name in inspector.get_schema_names() if name != "information_schema"]:
        is_ours = schema == inspector.default_schema_name
        for (_, name), keys in inspector.get_multi_foreign_keys(schema=None if is_ours else schema).items():
            inward = (key for key in keys if key["referred_schema"] in {None, inspector.default_schema_name})
            referred = sorted(own & {key["referred_table"] for key in inward if key.get("options", {}).get("ondelete")})
            if referred and not (is_ours and name in own):
                cause = (
                    f"the table {name!r} is not Termtide's, and its foreign key to {referred[0]} would "
                    "delete or change its rows. Drop that key, or restore into another database."
                )
                raise IntegrityError(None, None, ValueError(cause))


def _copy(source: Connection, original: Table, target: Connection, copy: Table) -> None:
    # A row may refer to a later row of its own table, so such columns are filled last.
    inward = [key.parent for key in original.foreign_keys if key.column.table is original]
    values: dict[str, Any] = dict(original.columns.items())
    for column in (column for column in original.columns if isinstance(column.type, JSON)):
        # As text, or NULL and JSON's null would become one.
        values[column.name], copy.columns[column.name].type = cast(column, Text), NullType()
    values |= {column.name: null() for column in inward}
    query = select(*(value.label(name) for name, value in values.items())).order_by(*original.primary_key)
    with source.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as rows:
        for some in batched(rows, _ROWS_AT_ONCE):
            target.execute(insert(copy), [dict(zip(values, row, strict=True)) for row in some])
    for column in inward:
        links = source.execute(select(original.c.id, column).where(column.is_not(None)))
        if changes := [{"row": id_, column.name: value} for id_, value in links]:
            target.execute(update(copy).where(copy.c.id == bindparam("row")), changes)


def last_id(connection: Connection, table: Table) -> int:
    """Return the highest id that the table has ever had, as far as its counter knows."""
    if (column := table.autoincrement_column) is None:
        return 0
    if connection.dialect.name == "postgresql":
        query = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(quote_ident(:table), :column))")
    else:
        query = text("SELECT seq FROM sqlite_sequence WHERE name = :table")
    counted = connection.scalar(query, {"table": table.name, "column": column.name})
    return int(max(counted or 0, connection.scalar(select(func.max(column))) or 0))


def skip_ids(connection: Connection, table: Table, last: int) -> None:
    """Make the table's next id higher than `last`, and than any that it has had."""
    if (column := table.autoincrement_column) is None or not (last := max(last, last_id(connection, table))):
        return
    values = {"table": table.name, "column": column.name, "last": last}
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT setval(pg_get_serial_sequence(quote_ident(:table), :column), :last)"), values)
    else:
        counting = "FROM sqlite_master WHERE name = :table AND sql LIKE '%AUTOINCREMENT%'"
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        connection.execute(text(f"INSERT INTO sqlite_sequence SELECT name, :last {counting}"), values)
