import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from curation.settings import read_settings, write_setting
from labeling.connection import Studio
from labeling.server import LocalServer
from labeling.syncing import sync
from models.vocabulary import Kind


class Desk:
    """A workspace and its Label Studio, worked as the reviewer's browser would work them."""

    def __init__(self, workspace, studio):
        self.workspace, self.studio, self.sdk = workspace, studio, studio.sdk
        self.projects, self.notes = {}, []

    def configure(self, **settings):
        for name, value in settings.items():
            write_setting(self.workspace.folder, name, str(value))
        self.workspace.settings = read_settings(self.workspace.folder)
        return self

    def sync(self):
        synced = sync(self.workspace, self.studio)
        self.projects = {project.kind: project.project for project in synced}
        self.notes += [note for project in synced for note in project.pulled.notes]
        return synced

    def tasks(self, kind=Kind.TERM):
        return list(self.studio.tasks(self.projects[kind]))

    def waiting(self, kind=Kind.TERM):
        tasks = [task for task in self.tasks(kind) if not task["annotations"]]
        return sorted(tasks, key=lambda task: task["predictions"][0]["score"])

    def queue(self, kind=Kind.TERM):
        return [task["data"]["candidate"] for task in self.waiting(kind)]

    def served(self, kind=Kind.TERM):
        return self.call("GET", f"/api/projects/{self.projects[kind]}/next")

    def answer(self, task, verdict, by=None, skip=False, **fields):
        suggestion = [field for field in task["predictions"][0]["result"] if field["from_name"] == "suggestion"]
        body = {"result": suggestion + self.result(verdict, **fields), "was_cancelled": skip}
        return self.call("POST", f"/api/tasks/{task['id']}/annotations", body | ({"completed_by": by} if by else {}))

    def edit(self, annotation, verdict, **fields):
        self.sdk.annotations.update(annotation["id"], result=self.result(verdict, **fields))

    def act(self, action):
        everything = {"selectedItems": {"all": True, "excluded": []}}
        self.call("POST", f"/api/dm/actions?id={action}&project={self.projects[Kind.TERM]}", everything)

    def call(self, method, path, body=None):
        headers = self.sdk.get_auth_headers()
        return (
            self.studio.http.request(method, self.studio.url + path, json=body, headers=headers)
            .raise_for_status()
            .json()
        )

    def status(self, task):
        [term] = self.workspace.terms(ids=[task["data"]["candidate"]])
        return term.status

    def verdicts(self):
        return [decision.verdict for decision in self.workspace.decisions()]

    @staticmethod
    def result(verdict, **fields):
        return [
            {"from_name": name, "to_name": "subject"}
            | (
                {"type": "choices", "value": {"choices": value}}
                if isinstance(value, list)
                else {"type": "textarea", "value": {"text": [value]}}
            )
            for name, value in {"verdict": [verdict], **fields}.items()
        ]


class Termtide:
    """The real command, as a process."""

    def __init__(self, folder, arguments, log):
        self.log = log
        program = [sys.executable, "-c", "from api.cli.main import main; main()"]
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*program, "--workspace", folder, *arguments], stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    @property
    def output(self):
        return self.log.read_text()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def until(self, condition, seconds=240):
        deadline = time.monotonic() + seconds
        while True:
            ended = self.process.poll() is not None
            if found := condition():
                return found
            assert not ended, self.output
            assert time.monotonic() < deadline, self.output
            time.sleep(0.1)

    def says(self, text):
        self.until(lambda: text in self.output)

    def exit_code(self):
        return self.process.wait(120)

    def survivors(self, stop):
        children = self.children()
        assert children
        self.process.send_signal(stop)
        self.exit_code()
        deadline = time.monotonic() + 10
        while (alive := [child for child in children if runs(child)]) and time.monotonic() < deadline:
            time.sleep(0.1)
        return alive


def runs(process):
    # In a container, nothing may reap an orphan.
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with LocalServer(tmp_path_factory.mktemp("server") / "label-studio", 0, print) as running:
        yield running


@pytest.fixture
def studio(server):
    server.keep_running()
    with Studio(server.url, server.credentials.token) as connected:
        yield connected


@pytest.fixture
def desk_for():
    return lambda workspace, studio: Desk(workspace, studio).configure(term_queue=6)


@pytest.fixture
def new_desk(desk_for, workspace, studio):
    return desk_for(workspace, studio)


@pytest.fixture
def desk(new_desk):
    new_desk.sync()
    return new_desk


@pytest.fixture
def start(tmp_path):
    started = []

    def start_(folder, *arguments):
        started.append(Termtide(folder, arguments, tmp_path / f"termtide-{len(started)}.log"))
        return started[-1]

    yield start_
    for command in started:
        command.process.kill()
        command.process.wait()
