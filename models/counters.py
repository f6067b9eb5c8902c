"""The counters from which a database gives out ids."""

from sqlalchemy import Connection, Table, func, select, text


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
