"""Opening a workspace's database, and transactions on it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from sqlmodel import Session

from models.backups import dated_file, writing_backup
from models.locks import BusyError
from models.postgresql import PostgreSQL
from models.revisions import newest_revision, revision_of, upgrade
from models.sqlite import SQLite


class Database:
    """The PostgreSQL database at the URL, or else the SQLite file."""

    def __init__(self, file: Path, url: str | None = None) -> None:
        self.file = file
        self.backend = PostgreSQL(url) if url else SQLite(file)
        self.engine = self.backend.engine
        # Threads queue here, where they hold no connection.
        self._write_lock = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Open a session on one consistent view, which neither waits for writers nor blocks them."""
        with Session(self.backend.reader) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Open a transaction that commits at the end.

        Keep it short: writers take turns, so that ids appear in order.
        """
        # In short waits, since a worker takes a thread that never runs for a hung one.
        while not self._write_lock.acquire(timeout=0.05):
            pass
        try:
            with Session(self.backend.writer, expire_on_commit=False) as session, session.begin():
                yield session
                self.backend.check_locks(session)
        finally:
            self._write_lock.release()

    def lock(self, name: str, *, wait: bool = True, guards_writes: bool = True) -> AbstractContextManager[None]:
        """Return a named lock for long work, across processes and threads. It does not block writers.

        It ends with its holder. Without `wait`, a lock that is taken raises `BusyError`. If one that `guards_writes` is
        lost with its connection, this process can write nothing until the block has ended.
        """
        return self.backend.lock(name, wait, guards_writes)

    @contextmanager
    def changing_reports(self) -> Iterator[None]:
        """Hold the ingest lock. Its holder may take hours, so whoever has to wait is told why."""
        with ExitStack() as held:
            try:
                held.enter_context(self.lock("ingest", wait=False))
            except BusyError:
                logging.getLogger(__name__).warning("Waiting for another ingest, removal, rebuild or restore to end...")
                held.enter_context(self.lock("ingest"))
            yield

    def exists(self) -> bool:
        """Tell whether the database has a workspace's tables, without creating anything."""
        if isinstance(self.backend, SQLite) and not self.file.exists():
            return False
        with self.engine.connect() as connection:
            return revision_of(connection) is not None

    def migrate(self) -> None:
        """Upgrade the schema, after backing up any tables. A database from a newer release is left as it is."""
        with self.lock("migration"):
            with self.engine.connect() as connection:
                current = revision_of(connection)
            if current == newest_revision():
                return
            if current:
                with writing_backup(self.backend.reader, dated_file(self.file.parent, "before-upgrade")):
                    pass
            with self.backend.writer.begin() as connection:
                upgrade(connection)
