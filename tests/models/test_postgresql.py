import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlmodel import select

from curation import Kind, Status, TermtideError, Workspace
from curation.settings import write_setting
from models.bulk import among, insert_all
from models.tables import Batch, Model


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
