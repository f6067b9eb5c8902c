import importlib
import pkgutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlmodel import SQLModel

import models
from curation import TermtideError, Workspace
from models.tables import Fact


def test_the_migrations_make_the_tables(empty):
    for module in pkgutil.iter_modules(models.__path__):
        importlib.import_module(f"models.{module.name}")
    with empty.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_several_may_open_a_new_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(Workspace.open, [tmp_path / "new"] * 4))
    assert [workspace.reports() for workspace in opened] == [[]] * 4


def test_writers_take_turns(empty):
    def add_one(_):
        with empty.database.write() as session:
            fact = session.get(Fact, "count")
            session.merge(Fact(name="count", value=fact.value + 1 if fact else 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(40)))
    with empty.database.read() as session:
        assert session.get(Fact, "count").value == 40


def test_a_workspace_from_a_later_release_is_refused(empty):
    with sqlite3.connect(empty.database.file) as connection:
        connection.execute("UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(TermtideError, match="newer Termtide"):
        Workspace.open(empty.folder)


def test_a_file_that_is_no_database_is_named(write):
    file = write("broken/termtide.sqlite", "minutes of the meeting " * 50)
    with pytest.raises(TermtideError, match="broken cannot be opened: file is not a database"):
        Workspace.open(file.parent)
