import signal

import pytest
from sqlalchemy import text

from api.jobs import queues, worker
from api.jobs.client import Jobs
from curation import Workspace
from tests.files import rows_in


def at_work(workspace, queue):
    query = text("SELECT executor_id FROM dbos.workflow_status WHERE status = 'PENDING' AND queue_name = :queue")
    with workspace.database.read() as session:
        return set(session.scalars(query, {"queue": queue}))


def test_workers_divide_a_batch_and_outlive_one_that_never_returns(on_postgresql, start, sample, write, empty):
    texts = [row["text"] for row in rows_in(*sample)]
    file = write("large.jsonl", [{"id": n, "text": f"{texts[n % len(texts)]} Unit {n}."} for n in range(400)])
    service, workers = on_postgresql("service"), {}
    for name in ("worker-1", "worker-2"):
        workers[name] = start(on_postgresql(name).folder, "worker")
        workers[name].says(f"Taking jobs as {name}")
    jobs = Jobs(service)
    job = jobs.ingest([(file.name, file.read_bytes())])

    workers["worker-1"].until(lambda: at_work(service, "analysis") == workers.keys(), pause=0.02)
    [leader] = at_work(service, "ingest")
    workers.pop(leader).process.kill()
    [survivor] = workers.values()
    empty.ingest([file])
    survivor.until(lambda: jobs.get(job.id).status != "running")

    assert jobs.get(job.id).result.startswith("Added 400 reports as the batch 'large'.")
    for results in (Workspace.reports, Workspace.terms, Workspace.topics):
        assert results(service) == results(empty)
    assert {path.name for path in service.folder.parent.glob("worker-?/*")} == {"termtide.toml"}
    survivor.process.send_signal(signal.SIGTERM)
    assert survivor.exit_code() == 0


def test_a_worker_that_loses_its_locks_ends(on_postgresql, postgresql_server, start):
    workspace = on_postgresql()
    process = start(workspace.folder, "worker")
    process.says("Taking jobs")
    postgresql_server.control("restart")
    assert process.exit_code() == 1
    assert "Error: " in process.output
    assert postgresql_server.password not in process.output
    assert workspace.reports() == []


def test_a_job_that_keeps_killing_its_worker_fails(empty, ended, termtide):
    job = Jobs(empty).retrain()
    with worker.Worker(empty, [], print) as idle:
        idle.stop.set()
        idle.run()
    with empty.database.backend.queue_engine().begin() as connection:
        dead = "status = 'PENDING', executor_id = 'worker-9', recovery_attempts = :deaths"
        connection.execute(text(f"UPDATE workflow_status SET {dead}"), {"deaths": queues.MOST_RECOVERIES + 1})

    with Jobs(empty) as jobs:
        ended(jobs, job)
        [listed] = termtide(empty.folder, "jobs", "list", "--format", "jsonl").rows
        assert "Its worker died more than 10 times" in listed["error"]
        assert termtide(empty.folder, "jobs", "retry", job.id).code == 0
        assert ended(jobs, job).status == "done"


def test_finished_tasks_are_forgotten(empty, monkeypatch, ended):
    def tasks():
        with empty.database.backend.queue_engine().connect() as connection:
            count = "SELECT (SELECT count(*) FROM workflow_status), (SELECT count(*) FROM operation_outputs)"
            return tuple(connection.execute(text(count)).one())

    with Jobs(empty) as jobs:
        ended(jobs, jobs.sync())
    assert tasks()[0] == 1
    monkeypatch.setattr(queues, "_RETENTION", -queues._RETENTION)
    with worker.Worker(empty, [], print) as idle:
        idle.stop.set()
        idle.run()
        assert tasks() == (0, 0)


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_the_data_version_changes_with_a_commit_elsewhere_and_not_with_reads(request, database, tmp_path):
    open_ = request.getfixturevalue("on_postgresql") if database == "PostgreSQL" else lambda: Workspace.open(tmp_path)
    version, elsewhere = open_().database.backend.data_version, Jobs(open_())

    def outlasts_a_read():
        before = version()
        elsewhere.list()
        return version() == before

    # On PostgreSQL, other databases' commits change it too.
    assert any(outlasts_a_read() for _ in range(1000))
    before = version()
    elsewhere.retrain()
    assert version() != before
