"""A workspace in one SQLite file, with its locks in files beside it."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

from models.locks import Held, file_lock

WRITER_PATIENCE_SECONDS = 600


class SQLite:
    def __init__(self, file: Path) -> None:
        self._file = file
        # The driver would open transactions only at the first write, after the reads that the write depends on.
        self.engine = self.reader = _engine(file, None, "synchronous = FULL", "cache_size = -65536")
        event.listen(self.engine, "begin", _begin)
        self.writer = self.engine.execution_options(writes=True)

    def lock(self, name: str, wait: bool) -> AbstractContextManager[Held]:
        return file_lock(self._file.with_name(f".{name}.lock"), wait)

    def queue_engine(self) -> Engine:
        """For the job queues. They get a file of their own, so that they never wait for a long write."""
        return _engine(self._file.with_name("queues.sqlite"), "IMMEDIATE", "synchronous = NORMAL")


def _engine(file: Path, isolation_level: str | None, *pragmas: str) -> Engine:
    def configure(connection: Any, _record: Any) -> None:
        connection.isolation_level = isolation_level
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", *pragmas):
            connection.execute(f"PRAGMA {pragma}")

    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": WRITER_PATIENCE_SECONDS},
        max_overflow=-1,
        # Errors would otherwise quote report text, and they end up in logs.
        hide_parameters=True,
    )
    event.listen(engine, "connect", configure)
    return engine


def _begin(connection: Connection) -> None:
    # A transaction that starts as a reader fails at once, without waiting, when it cannot become a writer.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
