"""The frozen releases. Each is a folder that `freeze.py` made with that release's code."""

import json
import lzma
import tarfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from api.jobs.client import Jobs
from api.web.app import create_app
from curation import Workspace

HERE = Path(__file__).parent
RELEASES = sorted(archive.parent.name for archive in HERE.glob("*/workspace.tar.xz"))


@dataclass(frozen=True)
class Release:
    folder: Path

    def text(self, name):
        return (self.folder / name).read_text("utf-8")

    @property
    def tokens(self):
        return json.loads(self.text("tokens.json"))

    @property
    def later_reports(self):
        return [json.loads(line) for line in self.text("later-reports.jsonl").splitlines()]

    @property
    def lists(self):
        """The rows that the release showed, by the command or the route that gave them."""
        lists = {}
        for line in map(json.loads, lzma.decompress((self.folder / "lists.jsonl.xz").read_bytes()).splitlines()):
            lists.setdefault(line["list"], []).append(line["row"])
        return lists

    def unpack(self, into):
        """Write `workspace/` and `backup.sqlite` into a folder, and return the workspace's path."""
        with tarfile.open(self.folder / "workspace.tar.xz") as archive:
            archive.extractall(into, filter="data")
        return into / "workspace"


@pytest.fixture(params=RELEASES)
def release(request):
    return Release(HERE / request.param)


@pytest.fixture
def succeed(termtide):
    """Run a command that must succeed."""

    def succeed_(folder, *words):
        finished = termtide(folder, *words)
        assert finished.code == 0, f"{words}: {finished.messages}"
        return finished

    return succeed_


@pytest.fixture
def listed(succeed):
    """Return the rows of a command that lists, given as one string."""
    return lambda folder, command: succeed(folder, *command.split(), "--format", "jsonl").rows


@pytest.fixture
def client_of():
    """Give a client of a workspace's pages and API. Unlike `serve` it has no worker, so nothing changes meanwhile."""
    opened = []

    def client(folder):
        opened.append(workspace := Workspace.open(folder))
        return TestClient(create_app(workspace, Jobs(workspace)))

    yield client
    for workspace in opened:
        workspace.close()


@pytest.fixture
def finish_jobs(listed):
    """Run a worker until no job is left. It is in this process, which has the models loaded already."""

    def finish(folder):
        deadline = time.monotonic() + 240
        with closing(Workspace.open(folder)) as workspace, Jobs(workspace):
            while any(job["status"] in {"waiting", "running"} for job in listed(folder, "jobs list")):
                assert time.monotonic() < deadline
                time.sleep(0.5)

    return finish
