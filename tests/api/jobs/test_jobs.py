import sqlite3
import threading
import time
from datetime import timedelta

import pytest
from sqlmodel import select

from api.jobs import records
from api.jobs.client import JobKind, Jobs
from curation import InputError, Kind, Workspace
from curation.reports.options import AS_FOUND
from curation.text.analysis import Analyser
from models.columns import now
from models.jobs import JobFile, JobRecord


def configure(workspace, **settings):
    workspace.settings = workspace.settings.model_copy(update=settings)


def uploads(workspace):
    with workspace.database.read() as session:
        return session.exec(select(JobFile.name)).all()


def queue_tables(workspace):
    with sqlite3.connect(workspace.folder / "queues.sqlite") as connection:
        return "\n".join(connection.iterdump())


def test_an_upload_gives_what_the_command_gives(workspace, open_copy, sample, ended):
    expected = open_copy("expected")
    expected.ingest([sample[1]])
    file = (f"C:\\exports\\{sample[1].name}", sample[1].read_bytes())
    job = Jobs(workspace).ingest([file])
    assert (job.status, uploads(workspace)) == ("waiting", [sample[1].name])

    with Jobs(workspace) as jobs:
        job, again = ended(jobs, job), ended(jobs, jobs.ingest([file], "again"))
    assert (job.status, job.batch, again.batch) == ("done", "batch-2", None)
    assert job.result.startswith("Added 36 reports as the batch 'batch-2'. batch-2.jsonl: the text is 'text', the id")
    assert again.result.startswith("Left out 36 reports that the workspace has already.")
    assert (workspace.terms(), workspace.topics()) == (expected.terms(), expected.topics())
    assert uploads(workspace) == []
    assert "py_pickle" not in queue_tables(workspace)


def test_bad_uploads_fail_with_their_cause(workspace, ended):
    cases = {
        "june.csv, row 3: it has 3 cells": ([("june.csv", b"id,text\n1,A classified leak.\n2,a,b\n")], None),
        "june.jsonl, row 1: this is not JSON": ([("../../june.jsonl", b"classified")], None),
        "scan\ufffd.pdf: this is not a PDF": ([("scan\x00.pdf", b"%PDF")], None),
        "june.csv: it holds no reports.": ([("june.csv", b"text\n")], None),
        "long.csv, row 2: the id is longer": ([("long.csv", b"id,text\n" + b"7" * 501 + b",A leak.")], None),
        "There is a batch called 'batch-1' already": ([("note.txt", b"A classified leak.")], "batch-1"),
        "No file was given.": ([], None),
    }
    with Jobs(workspace) as jobs:
        asked = {cause: jobs.ingest(*upload) for cause, upload in cases.items()}
        for cause, job in asked.items():
            assert ended(jobs, job).error.startswith(cause)
    assert len(workspace.reports()) == 36
    assert not any(word in queue_tables(workspace) for word in ("classified", "june"))


def test_a_failed_retraining_keeps_the_model_and_can_be_retried(workspace, answer, ended, monkeypatch):
    def no_room(_):
        raise OSError("No space left on device")

    configure(workspace, retrain_after=1)
    answer(workspace, workspace.terms(limit=1)[0], "accept")
    before = workspace.models.serving(Kind.TERM)
    with Jobs(workspace) as jobs:
        with monkeypatch.context() as patch:
            patch.setattr(Workspace, "retrain", no_room)
            failed = ended(jobs, jobs.retrain())
        jobs.decided()
        assert jobs.list() == [failed]
        assert (failed.error, workspace.models.serving(Kind.TERM)) == ("OSError: No space left on device", before)
        assert "No space" not in queue_tables(workspace)

        done = ended(jobs, jobs.retry(failed.id))
        assert (done.status, done.error, workspace.models.untrained_decisions()) == ("done", None, 0)
        assert ended(jobs, jobs.retrain()).result == "There were no new decisions."
        assert "Label Studio is not running" in ended(jobs, jobs.sync()).error
    for job_id, cause in {done.id: "Only one that failed", "j0": "No job has the id"}.items():
        with pytest.raises(InputError, match=cause):
            jobs.retry(job_id)


def test_retraining_goes_on_during_an_analysis_that_the_next_worker_finishes(
    workspace, sample, answer, ended, monkeypatch
):
    began, analyse = threading.Event(), Analyser.analyse

    def until_the_worker_stops(*_):
        began.set()
        while not stopping.is_set():
            time.sleep(0.05)
        raise MemoryError

    stopping = threading.Event()
    monkeypatch.setattr(Analyser, "analyse", until_the_worker_stops)
    with Jobs(workspace) as jobs:
        ingest = jobs.ingest([("second.jsonl", sample[1].read_bytes())])
        assert began.wait(240)
        answer(workspace, workspace.terms(limit=1)[0], "accept")
        assert ended(jobs, jobs.retrain()).status == "done"
        running = jobs.get(ingest.id)
        assert (running.status, running.step, running.done, running.total) == ("running", "Analysing reports", 0, 36)
        stopping.set()
        assert "could not be analysed (MemoryError" in ended(jobs, ingest).error

    monkeypatch.setattr(Analyser, "analyse", analyse)
    for lost in workspace.folder.glob("queues.sqlite*"):
        lost.unlink()
    with Jobs(workspace) as jobs:
        assert ended(jobs, jobs.retry(ingest.id)).result.startswith("Added 36 reports as the batch 'second'.")
    assert workspace.topics(batch="second")


def test_a_worker_that_stops_amid_a_step_leaves_its_job_to_the_next(workspace, ended, monkeypatch):
    began = threading.Event()

    def until_the_worker_stops(*_, progress):
        began.set()
        while True:
            progress("Summarising", 0, 0)
            time.sleep(0.05)

    with monkeypatch.context() as patch:
        patch.setattr("curation.summaries.storing.summary_corpus", until_the_worker_stops)
        with Jobs(workspace) as jobs:
            job = jobs.ingest([("note.txt", b"The strainer clogged.")])
            assert began.wait(240)
    with Jobs(workspace) as jobs:
        assert ended(jobs, job).status == "done"


def test_retraining_waits_for_enough_decisions_or_enough_time(workspace, answer):
    jobs, terms = Jobs(workspace), iter(workspace.terms(limit=4))

    def retrainings_after_a_decision():
        answer(workspace, next(terms), "accept")
        jobs.decided()
        return len(jobs.list())

    configure(workspace, retrain_after=2, retrain_seconds=1e6)
    assert [retrainings_after_a_decision() for _ in range(3)] == [0, 1, 1]
    workspace.retrain()
    records.end(workspace.database, records.unfinished(workspace.database)[0], result="Trained.")
    configure(workspace, retrain_seconds=1e-6)
    jobs.decided()
    assert len(jobs.list()) == 1
    assert retrainings_after_a_decision() == 2


def test_requests_coalesce_and_old_jobs_are_forgotten(empty):
    jobs = Jobs(empty)
    assert (jobs.retrain(), jobs.sync()) == (jobs.retrain(), jobs.sync())
    ages = {"old": timedelta(days=31), "recent": timedelta(hours=2)}
    with empty.database.write() as session:
        for name, age in ages.items():
            ingest = session.get(JobRecord, records.add_ingest(session, [records.Upload(name, b"")], name, AS_FOUND).id)
            for job in (ingest, records.add(session, JobKind.SYNC)):
                job.sqlmodel_update({"status": "failed", "created_at": now() - age, "ended_at": now() - age})
    assert [job.batch or job.kind for job in jobs.list()] == ["sync", "retrain", "recent", "old"]
    assert [job.kind for job in jobs.list(1, offset=1)] == ["retrain"]

    records.delete_old(empty.database)
    with empty.database.read() as session:
        assert sorted(session.exec(select(JobRecord.kind))) == ["ingest", "retrain", "sync"]
    assert uploads(empty) == ["recent"]


def test_an_upload_that_cannot_be_analysed_shows_as_set_aside_and_holds_up_no_other(
    empty, service_of, ended, monkeypatch
):
    service, analyse = service_of(empty), Analyser.analyse
    monkeypatch.setattr(
        Analyser, "analyse", lambda self, some, *more: 1 / 0 if "poison" in some[0].text else analyse(self, some, *more)
    )
    with service.jobs as jobs:
        bad, good = (jobs.ingest([(f"{word}.txt", f"The {word} tank leaked.".encode())]) for word in ("poison", "oil"))
        assert ended(jobs, bad).error.startswith("The batch 'poison' could not be analysed (ZeroDivisionError")
        assert ended(jobs, good).status == "done"
    client = service.client()
    assert ">set aside<" in client.get("/").text
    assert [batch["set_aside"] for batch in client.get("/api/batches").json()["items"]] == [None, "ZeroDivisionError"]
    assert client.get("/reports/poison").status_code == 200
