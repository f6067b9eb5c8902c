import re
import signal

import pytest

from api.loop import retrain_if_due
from labeling.connection import Studio
from labeling.server import LocalServer
from models.vocabulary import Kind

pytestmark = pytest.mark.usefixtures("server")  # So that no command below has to install Label Studio.
READY = "Ctrl+C stops."


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_stopping_leaves_no_process(start, tmp_path, stop):
    serve = start(tmp_path / "empty", "serve", "--port", "0")
    serve.says(READY)
    assert "Nothing waits for review" in serve.output
    assert serve.survivors(stop) == []
    assert serve.exit_code() == (-stop if stop is signal.SIGKILL else 0)


def test_serve_outlasts_an_outage_of_the_configured_server(start, new_desk, server):
    desk = new_desk.configure(
        label_studio_url=server.url, label_studio_token=server.credentials.token, sync_seconds=0.2
    )
    serve = start(desk.workspace.folder, "serve")
    serve.says(READY)
    second = start(desk.workspace.folder, "serve")
    assert second.exit_code() == 1
    assert "already being served" in second.output

    desk.sync()
    server.stop()
    serve.says("will be tried again")
    server.keep_running()
    desk.answer(desk.served(), "accept")
    serve.until(lambda: desk.verdicts() == ["accept"])
    serve.says("works again")
    assert server.credentials.token not in serve.output


def test_a_wrong_token_ends_serve_with_a_message(start, new_desk, server):
    new_desk.configure(label_studio_url=server.url, label_studio_token="wrong")
    serve = start(new_desk.workspace.folder, "serve")
    assert serve.exit_code() == 1
    assert "refuses the token" in serve.output
    assert "Traceback" not in serve.output


def test_the_demo_serves_the_sample_and_restarts_its_server(start, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMTIDE_SYNC_SECONDS", "0.2")
    folder = tmp_path / "demo"
    demo = start(folder, "demo", "--port", "0")
    demo.says(READY)
    assert "synthetic" in demo.output
    assert "What to do next" in demo.output
    local = LocalServer(folder / "label-studio", 0, print)
    assert local.credentials.password not in demo.output

    [process] = [child for child in demo.children() if "server_process.py" in " ".join(child.cmdline())]
    process.kill()
    demo.until(lambda: demo.output.count("Starting Label Studio") == 2)
    studio = Studio(local.url, local.credentials.token)
    demo.until(local.answers)
    project = re.search(r"Terms: +\S+/projects/(\d+)", demo.output)[1]
    with studio:
        assert studio.sdk.projects.get(project).task_number == 200

    sync = start(folder, "sync")
    assert sync.exit_code() == 0
    assert "terms 200" in sync.output


def test_retraining_waits_for_enough_decisions_or_enough_time(desk):
    def decide_and_retrain(verdict):
        desk.answer(desk.served(), verdict)
        desk.sync()
        return [model.kind for model in retrain_if_due(desk.workspace)]

    desk.configure(retrain_after=2, retrain_seconds=1e6)
    assert decide_and_retrain("accept") == []
    assert decide_and_retrain("reject") == [Kind.TERM]
    desk.configure(retrain_seconds=1e-6)
    assert retrain_if_due(desk.workspace) == []
    assert decide_and_retrain("reject") == [Kind.TERM]
