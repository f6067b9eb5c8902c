"""Opening a workspace's database, and transactions on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event
from sqlmodel import Session

_PACKAGED = Path(__file__).with_name("migrations")
MIGRATIONS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "alembic"
WRITER_PATIENCE_SECONDS = 600


class NewerSchemaError(Exception):
    """The database was written by a later release."""


class Database:
    def __init__(self, file: Path) -> None:
        self.file = file
        url = URL.create("sqlite", database=str(file))
        # Errors would otherwise quote report text, and they end up in logs.
        self.engine = create_engine(url, connect_args={"timeout": WRITER_PATIENCE_SECONDS}, hide_parameters=True)
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        self._writer = self.engine.execution_options(writes=True)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which neither waits for writers nor holds them up."""
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, committed at the end. Writers take turns, so keep it short."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def lock(self, name: str) -> FileLock:
        """Keeps long work to one process or thread at a time, without blocking writers."""
        return FileLock(self.file.with_name(f".{name}.lock"))

    def migrate(self) -> None:
        config = migration_config()
        scripts = ScriptDirectory.from_config(config)
        with self.lock("migration"):
            with self.engine.connect() as connection:
                current = MigrationContext.configure(connection).get_current_revision()
            if current == scripts.get_current_head():
                return
            if current and current not in {script.revision for script in scripts.walk_revisions()}:
                raise NewerSchemaError(f"{self.file} was written by a newer Termtide. Upgrade to open it.")
            with self._writer.begin() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _configure(connection: Any, _record: Any) -> None:
    # The driver would open transactions only at the first write, after the reads that the write depends on.
    connection.isolation_level = None
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "cache_size = -65536"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A transaction that starts as a reader fails at once, without waiting, when it cannot become a writer.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
