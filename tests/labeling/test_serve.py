import re
import signal
import socket
from pathlib import Path

import httpx
import psutil
import pytest

from api.jobs.client import Jobs
from curation import Workspace
from curation.settings import write_setting
from labeling.connection import Studio
from labeling.server import LocalServer

pytestmark = pytest.mark.usefixtures("server")  # So that no command below has to install Label Studio.
READY = "Ctrl+C stops."
ANY_PORTS = ["--port", "0", "--label-studio-port", "0"]


def health(serve):
    url = serve.until(lambda: re.search(r"Termtide is at (\S+)\n", serve.output))[1]
    return httpx.get(f"{url}/health", trust_env=False, timeout=60).status_code


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_stopping_leaves_no_process(start, tmp_path, stop):
    serve = start(tmp_path / "empty", "serve", *ANY_PORTS)
    serve.says(READY)
    assert "Nothing waits for review" in serve.output
    assert serve.child("worker_process").nice() > psutil.Process(serve.process.pid).nice()
    assert serve.survivors(stop) == []
    assert serve.exit_code() == (-stop if stop is signal.SIGKILL else 0)


def test_serve_outlasts_an_outage_of_the_configured_server(start, new_desk, server):
    desk = new_desk.configure(
        label_studio_url=server.url, label_studio_token=server.credentials.token, sync_seconds=0.2
    )
    serve = start(desk.workspace.folder, "serve", *ANY_PORTS)
    serve.says(READY)
    second = start(desk.workspace.folder, "serve", *ANY_PORTS)
    assert second.exit_code() == 1
    assert "already being served" in second.output

    desk.sync()
    server.stop()
    serve.says("will be tried again")
    assert health(serve) == 200
    assert "does not answer" in Jobs(desk.workspace).label_studio_trouble()
    server.keep_running()
    desk.answer(desk.served(), "accept")
    serve.until(lambda: desk.verdicts() == ["accept"])
    serve.says("works again")
    assert Jobs(desk.workspace).label_studio_trouble() is None
    assert server.credentials.token not in serve.output


def test_a_wrong_token_is_reported_and_the_service_goes_on(start, new_desk, server):
    new_desk.configure(label_studio_url=server.url, label_studio_token="wrong")
    serve = start(new_desk.workspace.folder, "serve", *ANY_PORTS)
    serve.says("refuses the token")
    assert health(serve) == 200
    assert "Traceback" not in serve.output


def test_the_service_needs_its_own_port_but_works_without_label_studio(start, empty, write):
    folder = write("inbox/.keep", "").parent
    write_setting(empty.folder, "watch_folder", str(folder))
    write_setting(empty.folder, "watch_seconds", "1")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        refused = start(empty.folder, "serve", "--port", port)
        assert refused.exit_code() == 1
        assert f"Port {port} of 127.0.0.1 cannot be used" in refused.output

        serve = start(empty.folder, "serve", "--port", "0", "--label-studio-port", port)
        serve.says("Label Studio could not be started")
        assert health(serve) == 200
        write("inbox/june.csv", "id,text\n1,A leak.,stray")
        [job] = serve.until(lambda: [job for job in Jobs(empty).list() if job.error])
        assert job.error.startswith("june.csv, row 2: ")


def test_the_demo_serves_the_sample_and_restarts_its_server(start, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMTIDE_SYNC_SECONDS", "0.2")
    folder = tmp_path / "demo"
    demo = start(folder, "demo", *ANY_PORTS)
    demo.says(READY)
    assert "synthetic" in demo.output
    assert "What to do next" in demo.output
    local = LocalServer(folder / "label-studio", 0, print)
    assert local.credentials.password not in demo.output

    demo.child("server_process.py").kill()
    demo.until(lambda: demo.output.count("Starting Label Studio") == 2)
    studio = Studio(local.url, local.credentials.token)
    demo.until(local.answers)
    kept = Path(re.search(r"ended unexpectedly.* kept as (.*)", demo.output)[1]).read_text()
    assert "SECRET_KEY not found" in kept
    assert not re.search("naive datetime|deprecated method", kept)
    project = re.search(r"Terms: +\S+/projects/(\d+)", demo.output)[1]
    with studio:
        assert sum(not task["is_labeled"] for task in studio.tasks(project, include="id,is_labeled")) == 200

    sync = start(folder, "sync")
    assert sync.exit_code() == 0
    assert "terms 200" in sync.output


def test_killing_the_service_or_its_worker_changes_no_result(start, new_desk, server, open_copy, sample, answer):
    desk = new_desk.configure(label_studio_url=server.url, label_studio_token=server.credentials.token)
    workspace, expected = desk.configure(sync_seconds=1e6, retrain_seconds=1e6).workspace, open_copy("expected")
    jobs = Jobs(workspace)

    def interrupt(victim, job, step):
        serve.until(lambda: jobs.get(job.id).step == step, pause=0.002)
        victim.kill()
        assert jobs.get(job.id).status == "running"

    def finish():
        serve.until(lambda: all(job.status == "done" for job in jobs.list()))

    desk.sync()
    serve = start(workspace.folder, "serve", *ANY_PORTS)
    serve.says(READY)
    for task, verdict in zip(desk.waiting(), ["accept", "reject"] * 3, strict=True):
        desk.answer(task, verdict)
        answer(expected, expected.term(task["data"]["candidate"]), verdict, together_with=[])
    interrupt(serve.child("worker_process"), jobs.sync(), "Syncing with Label Studio")
    finish()
    interrupt(serve.child("worker_process"), jobs.retrain(), "Retraining")
    finish()
    assert serve.output.count("Starting another") == 2
    interrupt(serve.process, jobs.ingest([(sample[1].name, sample[1].read_bytes())]), "Analysing reports")
    serve.exit_code()
    serve = start(workspace.folder, "serve", *ANY_PORTS)
    expected.retrain()
    expected.ingest([sample[1]])
    finish()

    assert sorted(desk.verdicts()) == sorted(decision.verdict for decision in expected.decisions())
    for results in (Workspace.reports, Workspace.terms, Workspace.topics):
        assert results(workspace) == results(expected)
