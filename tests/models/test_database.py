import importlib
import pkgutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import models
from curation import TermtideError, Workspace
from models.columns import Base
from models.locks import BusyError
from models.tables import Fact


def test_the_migrations_make_the_tables(open_again):
    for module in pkgutil.iter_modules(models.__path__):
        importlib.import_module(f"models.{module.name}")
    with open_again().database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_several_may_open_a_new_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(Workspace.open, [tmp_path / "new"] * 4))
    assert [workspace.reports() for workspace in opened] == [[]] * 4


def test_writers_take_turns(open_again):
    def add_one(workspace):
        with workspace.database.write() as session:
            fact = session.get(Fact, "count")
            session.merge(Fact(name="count", value=fact.value + 1 if fact else 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, [open_again() for _ in range(4)] * 10))
    with open_again().database.read() as session:
        assert session.get(Fact, "count").value == 40


def test_a_reader_keeps_its_view_and_holds_up_no_writer(open_again):
    database = open_again().database
    with database.read() as reader:
        assert reader.get(Fact, "new") is None
        with database.write() as writer:
            writer.add(Fact(name="new", value=1))
            writer.flush()
            with database.read() as meanwhile:
                assert meanwhile.get(Fact, "new") is None
        assert reader.get(Fact, "new") is None


def test_a_lock_has_one_holder(open_again):
    first, second = open_again().database, open_again().database
    with first.lock("work"):
        with second.lock("other work", wait=False):
            pass
        with pytest.raises(BusyError), second.lock("work", wait=False):
            pass
    with second.lock("work", wait=False):
        pass


def test_a_file_that_is_no_database_is_named(write):
    file = write("broken/termtide.sqlite", "minutes of the meeting " * 50)
    with pytest.raises(TermtideError, match="broken cannot be opened: file is not a database"):
        Workspace.open(file.parent)
