"""A workspace in one SQLite file, with its locks in files beside it."""

import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, ExceptionContext, create_engine, event
from sqlalchemy.orm import Session

from models.heartbeats import FileHeartbeats
from models.locks import file_lock
from models.privacy import create_private

WRITER_PATIENCE_SECONDS = 600
# The locks that a command may take before it has stored anything.
_FIRST_LOCKS = ("migration", "ingest", "ranking", "label-studio")


class SQLite:
    def __init__(self, file: Path) -> None:
        self._file, self.description = file, f"SQLite in {file}"
        # The driver would open transactions only at the first write, after the reads that the write depends on.
        self.engine = self.reader = _engine(
            file, None, "synchronous = FULL", "cache_size = -65536", "secure_delete = ON"
        )
        event.listen(self.engine, "begin", _begin)
        self.writer = self.engine.execution_options(writes=True)
        self.heartbeats = FileHeartbeats(file.parent)
        # Each connection has a count of its own, of the commits by others.
        self._observer = _engine(file, None, pool_size=1, max_overflow=0)
        event.listen(self.engine, "engine_disposed", lambda _: self._observer.dispose())

    def data_version(self) -> str:
        """Return a value that changes whenever any process commits a change. It reads no table."""
        with self._observer.connect() as connection:
            return str(connection.exec_driver_sql("PRAGMA data_version").scalar_one())

    def lock(self, name: str, wait: bool, guards_writes: bool) -> AbstractContextManager[None]:
        return file_lock(self._file.with_name(f".{name}.lock"), wait)

    def check_locks(self, session: Session) -> None:
        """Do nothing, since a file's lock lasts as long as its process."""

    def damage(self, connection: Connection) -> str | None:
        """Describe any corruption, or return None. It reads the whole file."""
        if (found := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()) != "ok":
            return str(found)
        orphan = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
        return f"a row of {orphan.table} refers to a missing row of {orphan.parent}" if orphan else None

    def compact(self) -> None:
        compact_file(self._file)

    def wipe_deleted(self, *_tables: str) -> None:
        """Empty the write-ahead log, which is all that still holds deleted rows."""
        compact_file(self._file, rewrite=False)

    def queue_engine(self) -> Engine:
        """Return an engine for the job queues. They have their own file, so they never wait for a long write."""
        return _engine(self._file.with_name("queues.sqlite"), "IMMEDIATE", "synchronous = NORMAL")


def compact_file(file: Path, *, rewrite: bool = True) -> None:
    """Rewrite a database without its free space, and empty its write-ahead log. Writers wait meanwhile."""
    engine = _engine(file, None)
    try:
        with engine.connect() as connection:
            if rewrite:
                connection.exec_driver_sql("VACUUM")
            # It waits for readers and writers, but gives up at once beside another checkpoint.
            while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                time.sleep(0.1)
    finally:
        engine.dispose()


def delete_unless_open(file: Path) -> bool:
    """Delete a database with its queues and locks, and tell whether it did. One that is open has a write-ahead log."""
    if not file.exists() or file.with_name(f"{file.name}-wal").exists():
        return False
    locks = (file.with_name(f".{name}.lock") for name in _FIRST_LOCKS)
    for one in [file, *file.parent.glob("queues.sqlite*"), *locks]:
        one.unlink(missing_ok=True)
    return True


def _engine(file: Path, isolation_level: str | None, *pragmas: str, **pool: int) -> Engine:
    def configure(connection: Any, _record: Any) -> None:
        connection.isolation_level = isolation_level
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", *pragmas):
            connection.execute(f"PRAGMA {pragma}")

    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": WRITER_PATIENCE_SECONDS},
        # Errors would otherwise quote report text, and they end up in logs.
        hide_parameters=True,
        **{"max_overflow": -1} | pool,
    )
    # SQLite would let everyone read a new file. It gives its other files the mode of this one.
    event.listen(engine, "do_connect", lambda *_: create_private(file))
    event.listen(engine, "connect", configure)
    event.listen(engine, "handle_error", _keep_connection)
    return engine


def _keep_connection(context: ExceptionContext) -> None:
    # On Ctrl-C SQLAlchemy closes the connection without a rollback, and a traceback's cursor then keeps it locked.
    context.is_disconnect = False


def _begin(connection: Connection) -> None:
    # A transaction that starts as a reader fails at once, without waiting, when it cannot become a writer.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
