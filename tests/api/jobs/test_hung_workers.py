import json
import os
import signal
import subprocess
import threading
import time
from contextlib import ExitStack

import psutil
import pytest

from api.jobs.client import Jobs
from api.jobs.hung_workers import hung_workers
from api.service.worker_process import supervised_worker
from curation import Workspace
from curation.pipeline.threads import in_background
from tests.processes import runs


def be_patient_for(workspace, seconds):
    workspace.settings = workspace.settings.model_copy(update={"hung_after_seconds": seconds})


def until(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_frozen_worker_is_named_and_its_ingest_is_finished_by_another(
    request, database, tmp_path, start, service_of, termtide, ended, monkeypatch, no_large_models
):
    open_ = request.getfixturevalue("on_postgresql") if database == "PostgreSQL" else lambda: Workspace.open(tmp_path)
    served, other = open_(), open_()
    client, frozen = service_of(served).bearer(), start(served.folder, "worker")
    job = Jobs(served).ingest([("note.txt", b"The strainer clogged.")])
    with ExitStack() as stack:
        # So that the ingest cannot end before its worker is frozen, with the ingest lock in hand.
        with served.database.lock("ranking"):
            frozen.until(lambda: Jobs(served).get(job.id).step)
            jobs = stack.enter_context(Jobs(other))
            assert client.get("/health").json() == {"status": "ok"}
            frozen.process.send_signal(signal.SIGSTOP)

        be_patient_for(served, 1)
        until(lambda: "worker-1 has hung." in client.get("/health").text)
        assert client.get("/health").status_code == 503
        monkeypatch.setenv("TERMTIDE_HUNG_AFTER_SECONDS", "1")
        doctor = termtide(served.folder, "doctor")
        assert (doctor.code, f"MEND  Worker: worker-1 (process {frozen.process.pid} " in doctor.output.decode()) == (
            1,
            True,
        )

        be_patient_for(other, 1)
        assert ended(jobs, job).result.startswith("Added 1 report as the batch 'note'.")
    assert client.get("/health").json() == {"status": "ok"}
    frozen.process.send_signal(signal.SIGCONT)
    assert frozen.exit_code() == (1 if database == "PostgreSQL" else -signal.SIGKILL)
    assert served.term("strainer").count == 1


def test_a_blocked_task_silences_its_worker_and_a_slow_one_does_not(empty, monkeypatch, ended):
    slow, blocked = threading.Event(), threading.Event()

    def compute():
        while not slow.wait(0.01):
            sum(range(100_000))

    def retrain(_):
        with in_background(compute):
            pass
        blocked.wait()
        return []

    def silence():
        [heartbeat] = empty.database.backend.heartbeats.all()
        return heartbeat.silence

    monkeypatch.setattr(Workspace, "retrain", retrain)
    be_patient_for(empty, 3)
    with Jobs(empty) as jobs:
        try:
            job = jobs.retrain()
            until(lambda: jobs.get(job.id).step)
            time.sleep(3)
            until(lambda: silence() < 0.5)
            slow.set()
            assert [worker.name for worker in until(lambda: hung_workers(empty))] == ["worker-1"]
        finally:
            slow.set()
            blocked.set()
        assert ended(jobs, job).status == "done"
        until(lambda: not hung_workers(empty))


def test_the_service_replaces_its_own_worker_when_it_hangs(on_postgresql):
    workspace = on_postgresql()
    with supervised_worker(workspace):
        [first] = until(workspace.database.backend.heartbeats.all)
        (process := psutil.Process(first.pid)).suspend()
        be_patient_for(workspace, 1)
        until(lambda: not runs(process))
        be_patient_for(workspace, 300)
        until(lambda: [one for one in workspace.database.backend.heartbeats.all() if one.pid != first.pid])


def test_a_process_that_only_has_a_dead_workers_number_is_left_alone(empty):
    be_patient_for(empty, 1)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (file := empty.folder / ".worker-1.heartbeat").write_text(json.dumps(["worker-1", "host", bystander.pid]))
        os.utime(file, (0, 0))
        assert hung_workers(empty) == []
        with empty.database.lock("worker-1"):
            [hung] = hung_workers(empty)
            assert not empty.database.backend.heartbeats.cut_off(hung)
    assert bystander.returncode == 0
