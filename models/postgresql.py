"""A workspace in a PostgreSQL database, made to behave as one in SQLite does."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from typing import Any

from sqlalchemy import URL, Connection, Engine, Integer, NullPool, create_engine, event, func, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.orm import Session

from models.columns import without_nul
from models.copying import tables_of
from models.heartbeats import ServerHeartbeats
from models.locks import BusyError

# Each side notices within about a minute that the other's machine is gone. The server then frees its locks.
_CLIENT = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3, "tcp_user_timeout": 60_000}
_SERVER = {
    "tcp_keepalives_idle": 30,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
# An administrator's limits would free a lock in mid-work, or end a long step. Older servers lack some of them.
_NO_TIMEOUTS = """
SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN (
    'idle_session_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout', 'statement_timeout',
    'lock_timeout'
)"""
_GRANTED = text(
    "SELECT pid, CAST(classid AS bigint) << 32 | CAST(objid AS bigint) FROM pg_locks"
    " WHERE locktype = 'advisory' AND granted"
)
_POLL_SECONDS = 0.05


class UnsuitableDatabaseError(Exception):
    """The URL, or the database that it names, cannot hold a workspace."""


class PostgreSQL:
    def __init__(self, url: str) -> None:
        self._url = _parsed(url)
        self.description = f"PostgreSQL's database {self._url.database} on {self._url.host or 'this machine'}"
        # All connections of this process have one name, by which they are ended if it hangs.
        self._application = f"{str(self._url.query.get('application_name', 'termtide'))[:50]} {secrets.token_hex(6)}"
        # The locks that writes depend on, each as its connection's server process and its key.
        self._relied_on: set[tuple[int, int]] = set()
        self.engine = self._engine(pool_pre_ping=True, max_overflow=20, isolation_level="READ COMMITTED")
        dialect = self.engine.dialect
        # A parameter would be cast to 32 bits, and a larger id or offset would fail instead of matching nothing.
        dialect.colspecs = {**dialect.colspecs, Integer: Integer}
        event.listen(self.engine, "before_cursor_execute", _without_nul, retval=True)
        event.listen(self.engine, "do_execute", _copy_in)
        self.reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
        self.writer = self.engine.execution_options()
        event.listen(self.writer, "begin", _lock_for_writing)
        self._locks = self._engine(poolclass=NullPool, isolation_level="AUTOCOMMIT")
        self.heartbeats = ServerHeartbeats(self.engine, self._locks)

    def data_version(self) -> str:
        """Return a value that changes whenever any process commits a change, in any database of the server."""
        with self.engine.connect() as connection:
            return str(connection.exec_driver_sql("SELECT CAST(pg_current_snapshot() AS text)").scalar_one())

    @contextmanager
    def lock(self, name: str, wait: bool, guards_writes: bool) -> Iterator[None]:
        """Hold an advisory lock, on a connection of its own."""
        with self._locks.connect() as connection:
            # Waiting in a statement would hold a snapshot, which the holder's CREATE INDEX CONCURRENTLY waits out.
            while not connection.scalar(select(func.pg_try_advisory_lock(_key(name)))):
                if not wait:
                    raise BusyError(name)
                time.sleep(_POLL_SECONDS)
            held = connection.scalar(select(func.pg_backend_pid())), _key(name)
            try:
                if guards_writes:
                    self._relied_on.add(held)
                yield
            finally:
                self._relied_on.discard(held)
                # Closing frees it too, but only some time after `close` has returned.
                with suppress(DBAPIError):
                    connection.execute(select(func.pg_advisory_unlock(_key(name))))

    def check_locks(self, session: Session) -> None:
        """Raise if a lock of this process has gone with its connection, since another may be doing its work now."""
        if relied_on := self._relied_on.copy():
            missing = relied_on - {(pid, key) for pid, key in session.execute(_GRANTED)}
            # Another thread may have given its lock back meanwhile.
            if missing & self._relied_on:
                raise OperationalError(None, None, ConnectionError("a connection was lost, and with it a lock"))

    def damage(self, connection: Connection) -> str | None:
        """Describe any corruption, or return None.

        The server checks its pages as it reads them, if it has checksums.
        """
        failures = connection.exec_driver_sql(
            "SELECT checksum_failures FROM pg_stat_database WHERE datname = current_database()"
        ).scalar()
        return f"the server has met {failures:,} pages with a wrong checksum" if failures else None

    def compact(self) -> None:
        """Rewrite each table without its dead rows, and renew its statistics. A table's users wait meanwhile."""
        with self._locks.connect() as connection:
            tables = tables_of(connection)
        self.wipe_deleted(*(table.name for table in tables))

    def wipe_deleted(self, *tables: str) -> None:
        """Rewrite these tables without their deleted rows."""
        with self._locks.connect() as connection:
            for table in tables:
                connection.exec_driver_sql(f'VACUUM (FULL, ANALYZE) "{table}"')

    def queue_engine(self) -> Engine:
        """Return an engine for the job queues, which have a schema of their own."""
        return self._engine(pool_pre_ping=True)

    def _engine(self, **options: Any) -> Engine:
        defaults: dict[str, Any] = _CLIENT | {"connect_timeout": 10}
        arguments = {name: value for name, value in defaults.items() if name not in self._url.query}
        arguments |= {"client_encoding": "utf8", "application_name": self._application}
        engine = create_engine(self._url, connect_args=arguments, hide_parameters=True, **options)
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
    connection.execute(_NO_TIMEOUTS)
    connection.commit()


def _lock_for_writing(connection: Connection) -> None:
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_key('write')})")


def _key(name: str) -> int:
    return int.from_bytes(blake2b(f"termtide {name}".encode(), digest_size=8).digest()) >> 1


def _copy_in(cursor: Any, statement: str, _parameters: Any, context: Any) -> bool:
    """Feed a COPY statement the rows in its option `copied`. That is several times faster than INSERT."""
    if not (rows := context.execution_options.get("copied")):
        return False
    with cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)
    return True


def _without_nul(_connection: Any, _cursor: Any, statement: str, parameters: Any, *_: Any) -> tuple[str, Any]:
    """Replace NUL in named parameters. Positional ones come from `bulk`, which has already done so."""
    for row in [parameters] if isinstance(parameters, dict) else parameters:
        if isinstance(row, dict) and row:
            row |= {name: without_nul(value) for name, value in row.items()}
    return statement, parameters
