"""A real `termtide serve` with a Label Studio beside it, and a scripted reviewer."""

import gzip
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import psutil
from sqlmodel import select

from api.jobs.client import Job, Jobs, JobStatus
from benchmarks.corpora import REPORTS
from curation import Status, Verdict, Workspace
from curation.settings import write_setting
from labeling.connection import UNANSWERED, Studio, where
from labeling.server import FOLDER, LocalServer
from models.label_studio import ReviewProject, ReviewTask
from models.vocabulary import Screen

PATIENCE_SECONDS = 900
TERMTIDE = [sys.executable, "-c", "from api.cli.main import main; main()"]


def verdict_on(candidate: str) -> Verdict:
    """Arbitrary, and the same on every run."""
    return Verdict.ACCEPT if zlib.crc32(candidate.encode()) % 2 else Verdict.REJECT


class Sitting:
    def __init__(self, folder: Path, studio: Studio) -> None:
        self.workspace, self._studio, self.log = Workspace.open(folder), studio, folder / "serve.log"
        self.jobs = Jobs(self.workspace)
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            command = [*TERMTIDE, "--workspace", str(self.workspace.folder), "serve", "--port", "0"]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def worker(self) -> psutil.Process:
        service = psutil.Process(self.process.pid)
        self.until(service.children)
        return service.children()[0]

    def until(self, condition: Callable[[], object], pause: float = 0.05) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"The service stopped or hangs:\n{self.log.read_text()}")
            time.sleep(pause)

    def state(self, job: Job) -> Job:
        current = self.jobs.get(job.id)
        if current is None or current.error:
            raise SystemExit(f"A job failed: {current}")
        return current

    def finish(self, job: Job) -> None:
        self.until(lambda: self.state(job).status is JobStatus.DONE)

    def answer(self, count: int) -> None:
        """Answers the best pending terms in Label Studio. A hash of the term gives the verdict."""
        tasks = self._waiting(Screen.TERM)
        for term in self.workspace.terms(ids=tasks, status=Status.PENDING, limit=count):
            verdict = str(verdict_on(term.term))
            choice = {"from_name": "verdict", "to_name": "subject", "type": "choices", "value": {"choices": [verdict]}}
            self._studio.sdk.annotations.create(tasks[term.id], result=[choice])

    def queue(self) -> list[str]:
        """The terms that wait in Label Studio, in the order that it serves them."""
        with self.workspace.database.read() as session:
            project = session.get_one(ReviewProject, (Screen.TERM, "en")).id
        queued = self._studio.tasks(
            project, UNANSWERED, where("is_labeled", "equal", False), include="id,data,predictions_score"
        )
        scores = {task["data"]["candidate"]: task["predictions_score"] for task in queued}
        return sorted((term for term in scores if scores[term] is not None), key=scores.__getitem__)

    def follows_ranking(self) -> bool:
        """Whether the queue has the best pending terms in order, but for those on the quick screen."""
        size, on_sheets = self.workspace.settings.term_queue, self._waiting(Screen.QUICK)
        best = self.workspace.terms(status=Status.PENDING, limit=size + len(on_sheets))
        return self.queue()[:size] == [term.id for term in best if term.id not in on_sheets][:size]

    def _waiting(self, screen: Screen) -> dict[str, int]:
        with self.workspace.database.read() as session:
            tasks = session.exec(select(ReviewTask).where(ReviewTask.screen == screen, ReviewTask.waiting))
            return {candidate: task.id for task in tasks for candidate in task.candidates}


@contextmanager
def label_studio(folder: Path) -> Iterator[LocalServer]:
    with LocalServer(folder / FOLDER, 0, lambda _: None) as server:
        yield server


@contextmanager
def sitting(folder: Path, server: LocalServer, **settings: object) -> Iterator[Sitting]:
    settings |= {"label_studio_url": server.url, "label_studio_token": server.credentials.token}
    for name, value in settings.items():
        write_setting(folder, name, str(value))
    with Studio(server.url, server.credentials.token) as studio:
        running = Sitting(folder, studio)
        try:
            running.until(lambda: "Ctrl+C stops" in running.log.read_text())
            yield running
        finally:
            running.process.terminate()
            running.process.wait()
            running.workspace.close()


def batches(data: Path, *sizes: int) -> list[tuple[str, bytes]]:
    """The first reports of the folder's `reports.jsonl.gz`, as files of those sizes."""
    with gzip.open(data / REPORTS) as lines:
        return [(f"batch-{number}.jsonl", b"".join(islice(lines, size))) for number, size in enumerate(sizes, 1)]
