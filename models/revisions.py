"""Which release's tables a database has, and bringing it up to date."""

import threading
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, create_engine, inspect

_PACKAGED = Path(__file__).with_name("migrations")
MIGRATIONS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "alembic"
# Alembic keeps the running migration in module globals.
_migrating = threading.Lock()


class NewerSchemaError(Exception):
    """The database was written by a later release."""


def revision_of(connection: Connection) -> str | None:
    """Return the database's Alembic revision, or None if Termtide has not written to it."""
    current = MigrationContext.configure(connection).get_current_revision()
    if current and current not in {script.revision for script in _scripts().walk_revisions()}:
        if not inspect(connection).has_table("fact"):
            raise NewerSchemaError("its table alembic_version is another program's. Give Termtide its own database.")
        raise NewerSchemaError("it was written by a newer Termtide. Upgrade to open it.")
    return current


def newest_revision() -> str | None:
    return _scripts().get_current_head()


@cache
def table_names(revision: str) -> list[str]:
    """Return the tables that Termtide has at that revision, by migrating an empty database in memory."""
    with create_engine("sqlite://", poolclass=NullPool).begin() as connection:
        upgrade(connection, revision)
        return [name for name in inspect(connection).get_table_names() if name != "alembic_version"]


def upgrade(connection: Connection, revision: str = "head") -> None:
    config = migration_config()
    config.attributes["connection"] = connection
    with _migrating:
        command.upgrade(config, revision)


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _scripts() -> ScriptDirectory:
    return ScriptDirectory.from_config(migration_config())
