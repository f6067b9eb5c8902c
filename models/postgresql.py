"""A workspace in a PostgreSQL database, made to behave as one in SQLite does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from typing import Any

from sqlalchemy import URL, Connection, Engine, Integer, NullPool, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from models.columns import without_nul
from models.copying import tables_of
from models.locks import BusyError, Held

# Each side notices within about a minute that the other's machine is gone. The server then frees its locks.
_CLIENT = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3, "tcp_user_timeout": 60_000}
_SERVER = {
    "tcp_keepalives_idle": 30,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
_POLL_SECONDS = 0.05


class UnsuitableDatabaseError(Exception):
    """The URL, or the database that it names, cannot hold a workspace."""


class PostgreSQL:
    def __init__(self, url: str) -> None:
        self._url = _parsed(url)
        self.description = f"PostgreSQL's database {self._url.database} on {self._url.host or 'this machine'}"
        self.engine = self._engine(pool_pre_ping=True, max_overflow=20, isolation_level="READ COMMITTED")
        dialect = self.engine.dialect
        # A parameter would be cast to 32 bits, and a larger id or offset would fail instead of matching nothing.
        dialect.colspecs = {**dialect.colspecs, Integer: Integer}
        event.listen(self.engine, "before_cursor_execute", _without_nul, retval=True)
        event.listen(self.engine, "do_execute", _copy_in)
        self.reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
        self.writer = self.engine.execution_options()
        event.listen(self.writer, "begin", _take_turn)
        self._locks = self._engine(poolclass=NullPool, isolation_level="AUTOCOMMIT")

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[Held]:
        """An advisory lock, on a connection of its own."""
        with self._locks.connect() as connection:
            # Waiting in a statement would hold a snapshot, which the holder's CREATE INDEX CONCURRENTLY waits out.
            while not connection.scalar(select(func.pg_try_advisory_lock(_key(name)))):
                if not wait:
                    raise BusyError(name)
                time.sleep(_POLL_SECONDS)
            try:
                yield lambda: _answers(connection)
            finally:
                # Closing frees it too, but only some time after `close` has returned.
                if _answers(connection):
                    connection.execute(select(func.pg_advisory_unlock(_key(name))))

    def damage(self, connection: Connection) -> str | None:
        """The server checks its own pages as it reads them, and counts the failures if it has checksums."""
        failures = connection.exec_driver_sql(
            "SELECT checksum_failures FROM pg_stat_database WHERE datname = current_database()"
        ).scalar()
        return f"the server has met {failures:,} pages with a wrong checksum" if failures else None

    def compact(self) -> None:
        """Rewrites each table without its dead rows, and takes new samples of it. Its users wait meanwhile."""
        with self._locks.connect() as connection:
            for table in tables_of(connection):
                connection.exec_driver_sql(f'VACUUM (FULL, ANALYZE) "{table.name}"')

    def queue_engine(self) -> Engine:
        """For the job queues, which keep to a schema of their own."""
        return self._engine(pool_pre_ping=True)

    def _engine(self, **options: Any) -> Engine:
        defaults = _CLIENT | {"connect_timeout": 10, "application_name": "termtide"}
        arguments = {name: value for name, value in defaults.items() if name not in self._url.query}
        engine = create_engine(
            self._url, connect_args=arguments | {"client_encoding": "utf8"}, hide_parameters=True, **options
        )
        event.listen(engine, "connect", _configure)
        return engine


def _parsed(url: str) -> URL:
    # The parser's own message would quote the password.
    with suppress(ArgumentError, ValueError):
        parsed = make_url(url.strip())
        if parsed.get_backend_name() in {"postgresql", "postgres"}:
            return parsed.set(drivername="postgresql+psycopg")
    raise UnsuitableDatabaseError("database_url must look like postgresql://user:password@host/database.")


def _configure(connection: Any, _record: Any) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        connection.close()
        raise UnsuitableDatabaseError(f"its database has the encoding {encoding}. Create one with UTF8.")
    connection.execute("; ".join(f"SET {name} = {value}" for name, value in _SERVER.items()))
    connection.commit()


def _take_turn(connection: Connection) -> None:
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_key('write')})")


def _key(name: str) -> int:
    return int.from_bytes(blake2b(f"termtide {name}".encode(), digest_size=8).digest()) >> 1


def _answers(connection: Connection) -> bool:
    with suppress(DBAPIError):
        return not connection.invalidated and connection.scalar(select(1)) == 1
    return False


def _copy_in(cursor: Any, statement: str, _parameters: Any, context: Any) -> bool:
    """Gives a COPY statement the rows in its option `copied`. It takes them several times faster than INSERT."""
    if not (rows := context.execution_options.get("copied")):
        return False
    with cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)
    return True


def _without_nul(_connection: Any, _cursor: Any, statement: str, parameters: Any, *_: Any) -> tuple[str, Any]:
    """Rows that are not by name come from `bulk`, which has seen to it."""
    for row in [parameters] if isinstance(parameters, dict) else parameters:
        if isinstance(row, dict) and row:
            row |= {name: without_nul(value) for name, value in row.items()}
    return statement, parameters
