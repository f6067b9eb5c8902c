"""Opening a workspace's database, and transactions on it."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import Session

from models.locks import Held
from models.postgresql import PostgreSQL
from models.sqlite import SQLite

_PACKAGED = Path(__file__).with_name("migrations")
MIGRATIONS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "alembic"


class NewerSchemaError(Exception):
    """The database was written by a later release."""


class Database:
    """The PostgreSQL database at the URL, or else the SQLite file."""

    def __init__(self, file: Path, url: str | None = None) -> None:
        self.file = file
        self.backend = PostgreSQL(url) if url else SQLite(file)
        self.engine = self.backend.engine
        # Threads queue here, where they hold no connection and need not poll.
        self._turn = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which neither waits for writers nor holds them up."""
        with Session(self.backend.reader) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, committed at the end. Writers take turns, so ids become visible in order. Keep it short."""
        with self._turn, Session(self.backend.writer, expire_on_commit=False) as session, session.begin():
            yield session

    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[Held]:
        """Keeps long work to one process or thread at a time, without blocking writers. It ends with its holder.

        Without `wait`, a lock that is taken raises `BusyError`.
        """
        return self.backend.lock(name, wait)

    def migrate(self) -> None:
        config = migration_config()
        scripts = ScriptDirectory.from_config(config)
        with self.lock("migration"):
            with self.engine.connect() as connection:
                current = MigrationContext.configure(connection).get_current_revision()
            if current == scripts.get_current_head():
                return
            if current and current not in {script.revision for script in scripts.walk_revisions()}:
                raise NewerSchemaError("its database was written by a newer Termtide. Upgrade to open it.")
            with self.backend.writer.begin() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config
