import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import psycopg
import pytest
from sqlalchemy.exc import OperationalError
from sqlmodel import select

from curation import InputError, Kind, Status, TermtideError, Workspace
from curation.settings import write_setting
from models.bulk import among, insert_all
from models.locks import BusyError
from models.tables import Batch, Fact, Model
from tests.contents import rows_of


def as_administrator(workspace, statement):
    with psycopg.connect(workspace.settings.database_url.get_secret_value(), autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_the_same_input_and_decisions_give_the_same_results(on_postgresql, workspace, sample, answer):
    def results(workspace):
        for term, verdict in zip(workspace.terms(limit=12), ["accept", "reject"] * 6, strict=True):
            answer(workspace, term, verdict)
        for topic, verdict in zip(workspace.topics(limit=3), ["accept", "reject", "accept"], strict=True):
            answer(workspace, topic, verdict)
        workspace.retrain()
        workspace.ingest([sample[1]])
        trained_on = [workspace.models.serving(kind).decision_ids for kind in Kind]
        found = workspace.terms(status=Status.PENDING, search="pump", contexts=3)
        return workspace.terms(), workspace.topics(examples=2), workspace.reports(), trained_on, found

    remote = on_postgresql()
    remote.ingest(sample[:1])
    assert results(remote) == results(workspace)


def test_waiting_for_a_lock_does_not_hold_up_the_index_that_its_holder_builds(on_postgresql):
    database = on_postgresql().database

    def wait():
        with database.lock("migration"):
            return "taken"

    engine = database.engine.execution_options(isolation_level="AUTOCOMMIT")
    with ThreadPoolExecutor(1) as pool, database.lock("migration"), engine.connect() as connection:
        waiting = pool.submit(wait)
        time.sleep(0.5)
        connection.exec_driver_sql("SET statement_timeout = '10s'")
        connection.exec_driver_sql("CREATE INDEX CONCURRENTLY by_title ON report (title)")
        assert not waiting.done()
    assert waiting.result() == "taken"


def test_a_list_of_ids_is_not_searched_again_for_each_row(on_postgresql):
    with on_postgresql().database.write() as session:
        insert_all(session, Batch, ({"name": str(number)} for number in range(2000)))
        query = select(Batch.id).where(among(session, Batch.id, range(1990, 9000)))
        written = query.compile(session.get_bind(), compile_kwargs={"literal_binds": True})
        session.connection().exec_driver_sql("SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off")
        plan = session.connection().exec_driver_sql(f"EXPLAIN {written}").scalars().all()
        assert sorted(session.exec(query)) == list(range(1990, 2001))
    assert [step for step in plan if "Filter" in step] == []


def test_nul_and_large_numbers_are_no_errors(on_postgresql, answer):
    workspace = on_postgresql()
    assert answer(workspace, "feed pump", "accept", via="a\x00b").new == 1
    with workspace.database.read() as session:
        assert session.get(Model, 2**40) is None
        assert session.exec(select(Batch).where(Batch.name == "\x00").offset(2**40)).all() == []


def test_a_database_that_cannot_be_used_is_explained_without_its_password(postgresql_server, tmp_path):
    url = postgresql_server.new_database()
    cases = {
        url.replace("postgresql:", "mysql:"): "must look like postgresql://",
        url.replace("://", " "): "must look like postgresql://",
        url.replace("@", "0@"): "password authentication failed",
        f"{url}_missing": "does not exist",
        postgresql_server.new_database("ENCODING SQL_ASCII TEMPLATE template0"): "has the encoding SQL_ASCII",
    }
    for bad, cause in cases.items():
        write_setting(tmp_path, "database_url", bad)
        with pytest.raises(TermtideError, match=cause) as refused:
            Workspace.open(tmp_path)
        assert postgresql_server.password not in str(refused.value)


def test_the_servers_timeouts_end_no_lock_and_no_step(on_postgresql):
    workspace = on_postgresql()
    limits = "idle_session_timeout", "idle_in_transaction_session_timeout", "statement_timeout", "lock_timeout"
    name = workspace.database.engine.url.database
    as_administrator(workspace, "; ".join(f"ALTER DATABASE {name} SET {limit} = 500" for limit in limits))
    first, second = on_postgresql("first").database, on_postgresql("second").database

    def write(database):
        with database.write() as session:
            session.add(Fact(name="second", value=2))

    with ThreadPoolExecutor(1) as pool, first.lock("ingest"), first.write() as session:
        session.add(Fact(name="first", value=1))
        session.flush()
        waiting = pool.submit(write, second)
        time.sleep(1.5)
        with pytest.raises(BusyError), second.lock("ingest", wait=False):
            pass
    waiting.result()
    assert rows_of(workspace)["fact"] == ["('first', 1)", "('second', 2)"]


@pytest.mark.parametrize("guards_writes", [True, False])
def test_work_that_has_lost_its_lock_stores_nothing(on_postgresql, guards_writes):
    workspace = on_postgresql()
    refused = pytest.raises(OperationalError, match="with it a lock") if guards_writes else nullcontext()
    with workspace.database.lock("work", guards_writes=guards_writes):
        holders = "pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()"
        as_administrator(
            workspace, f"SELECT pg_terminate_backend(pid, 60000) FROM {holders} WHERE locktype = 'advisory'"
        )
        with refused, workspace.database.write() as session:
            session.add(Fact(name="during", value=1))
    with workspace.database.write() as session:
        session.add(Fact(name="after", value=2))
    assert rows_of(workspace)["fact"] == ["('after', 2)", *["('during', 1)"] * (not guards_writes)]


def test_someone_elses_table_is_neither_backed_up_nor_touched(on_postgresql, empty):
    workspace = on_postgresql()
    as_administrator(workspace, "CREATE TABLE shifts (at point); INSERT INTO shifts VALUES ('(1,2)')")
    stored = "SELECT at::text, xmin::text, pg_relation_filenode('shifts') FROM shifts"
    before = as_administrator(workspace, stored)
    backup = workspace.keeping.back_up()

    assert workspace.keeping.restore(backup) is None
    workspace.keeping.compact()
    assert as_administrator(workspace, stored) == before
    assert b"shifts" not in backup.read_bytes()

    with closing(sqlite3.connect(empty.database.file)) as connection:
        connection.execute("CREATE TABLE notes (note)")
    workspace.keeping.restore(empty.keeping.back_up(), replace=True)
    assert as_administrator(workspace, stored) == before


@pytest.mark.parametrize("table", ["notes", "theirs.report"])
def test_a_restore_that_would_cascade_into_someone_elses_table_is_refused(on_postgresql, table):
    workspace = on_postgresql()
    with workspace.database.write() as session:
        session.add(Batch(name="March"))
    key = "batch int REFERENCES batch ON DELETE CASCADE"
    as_administrator(workspace, f"CREATE SCHEMA theirs; CREATE TABLE {table} ({key}); INSERT INTO {table} VALUES (1)")
    with pytest.raises(InputError, match=r"nothing has changed: the table '.*' is not Termtide's"):
        workspace.keeping.restore(workspace.keeping.back_up(), replace=True)
    assert as_administrator(workspace, f"SELECT * FROM {table}") == [(1,)]


def test_another_programs_migrations_are_not_taken_for_a_newer_release(postgresql_server, tmp_path):
    write_setting(tmp_path, "database_url", url := postgresql_server.new_database())
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE alembic_version AS SELECT 'ae1027a6acf' AS version_num")
    with pytest.raises(TermtideError, match="alembic_version is another program's"):
        Workspace.open(tmp_path)
