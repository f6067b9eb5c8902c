"""A worker: it hands jobs to the queues, runs their tasks, and takes over from workers that died or hung."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from itertools import count
from typing import Any, Self

from api.jobs import records
from api.jobs.hung_workers import Watchdog
from api.jobs.queues import ACTIVE, ANALYSIS, GIVEN_UP, MOST_RECOVERIES, Queues
from api.jobs.stalls import StallDetector
from api.jobs.tasks import Tasks
from curation import Workspace
from labeling.reaching import Say
from models.jobs import JobKind, JobRecord
from models.locks import BusyError

COMPUTING = [JobKind.INGEST, JobKind.RETRAIN, JobKind.STUDY, ANALYSIS]
# Only the service's own worker can see its Label Studio and its watched folder.
SERVING = [*COMPUTING, JobKind.SYNC]
_ROUND_SECONDS, _BEAT_SECONDS = 0.1, 1
_ROUNDS_BETWEEN_CHECKS, _ROUNDS_BETWEEN_SWEEPS = 5, 300
_HOUR, _DAY = 3600, 86_400


class Worker:
    """Takes jobs from the queues and runs them.

    It holds a lock with its name for as long as it lives, so a free lock means a dead worker. It sends heartbeats only
    while all of its tasks make progress, so silence means a hung one.
    """

    def __init__(self, workspace: Workspace, listening: list[str], say: Say) -> None:
        self._workspace, self._database, self._listening = workspace, workspace.database, listening
        self.stop, self._launched = threading.Event(), threading.Event()
        self._tasks = Tasks(workspace, say, lambda: self._queues, self.stop)
        self._stalls, self._watchdog = StallDetector(), Watchdog(workspace, say)
        self._stack, self._idle, self._running = ExitStack(), threading.Condition(), 0
        self._poll_now = threading.Event()

    def __enter__(self) -> Self:
        # Threads that import these at the same moment can each see the other's half-imported modules.
        for module in ("terms.rescoring", "terms.training", "topics.ranking", "topics.refiling"):
            import_module(f"curation.{module}")
        with ExitStack() as stack:
            for number in count(1):
                with suppress(BusyError):
                    self.name = f"worker-{number}"
                    stack.enter_context(self._database.lock(self.name, wait=False))
                    break
            with self._database.lock("migration"):
                self._queues = Queues(self._database.backend.queue_engine(), self.name, self._listening, self._perform)
            self._beat = stack.enter_context(self._database.backend.heartbeats.beating(self.name))
            self._stack = stack.pop_all()
        self._launched.set()
        return self

    def __exit__(self, *_: object) -> None:
        """Wait until each task has ended or reached a point where it can stop, and shut down."""
        with self._stack:
            with self._idle:
                self.stop.set()
                self._poll_now.set()
                self._idle.wait_for(lambda: not self._running)
            self._queues.close()
            self._tasks.syncer.close()

    def start_schedules(self) -> None:
        """Start polling, cleaning up and watching the folder. Each has a thread, since Label Studio may hang."""
        settings = self._workspace.settings
        schedules = [
            ("poll", settings.sync_seconds, self._poll_now),
            ("check for retraining", settings.sync_seconds, self.stop),
            ("sweep", _HOUR, self.stop),
            *([("watch", settings.watch_seconds, self.stop)] if settings.watch_folder else []),
        ]
        for schedule in schedules:
            threading.Thread(target=self._repeat, args=schedule, daemon=True).start()

    def _repeat(self, task: str, seconds: float, early: threading.Event) -> None:
        """Perform a task now and then at that interval, or `early` when that is set."""
        seconds = min(max(seconds, 1), _DAY)
        while not self.stop.is_set():
            began = time.monotonic()
            self._perform(task)
            if early.wait(seconds - (time.monotonic() - began) % seconds) and early is not self.stop:
                early.clear()

    def run(self) -> None:
        """Take jobs until `stop` is set. Raise as soon as this worker has lost its locks."""
        # In another thread, since the queues may be held up by the very worker that has hung.
        queueing = (pool := ThreadPoolExecutor(1)).submit(self._keep_queueing)
        pool.shutdown(wait=False)
        try:
            self._monitor(queueing)
        except BaseException:
            self.stop.set()
            raise
        queueing.result()

    def _monitor(self, queueing: Future[None]) -> None:
        """Send heartbeats, check this worker's locks and cut off hung workers, until `queueing` ends."""
        last_moved_at = 0.0
        while not wait([queueing], _BEAT_SECONDS).done:
            with self._database.read() as session:
                self._database.backend.check_locks(session)
            if (moved_at := self._stalls.moved_at()) > last_moved_at:
                self._beat()
            last_moved_at = moved_at
            self._watchdog.look()

    def _keep_queueing(self) -> None:
        jobs: dict[str, JobRecord] = {}
        read_at = None
        for round_ in count():
            with self._stalls.following():
                if (version := self._database.backend.data_version()) != read_at:
                    before, jobs = jobs, {f"{job.id}-{job.attempt}": job for job in records.unfinished(self._database)}
                    read_at = version
                    # What a job has changed should not have to wait for the next poll, whichever worker ran it.
                    if any(before[ended].kind is not JobKind.SYNC for ended in before.keys() - jobs):
                        self._poll_now.set()
                if jobs:
                    if round_ % _ROUNDS_BETWEEN_CHECKS == 0:
                        self._take_over()
                    self._queue_jobs(jobs)
                if round_ % _ROUNDS_BETWEEN_SWEEPS == 0:
                    self._queues.delete_old()
            if self.stop.wait(_ROUND_SECONDS):
                return

    def _perform(self, *task: Any) -> None:
        self._launched.wait()
        with self._idle:
            if self.stop.is_set():
                return
            self._running += 1
        try:
            with self._stalls.following():
                self._tasks.perform(*task)
        finally:
            with self._idle:
                self._running -= 1
                self._idle.notify_all()

    def _take_over(self) -> None:
        """Queue again the tasks of workers that have died."""
        for other in self._queues.busy_workers() - {self.name}:
            # Held meanwhile, so that no new worker takes that name and has its tasks taken back.
            with suppress(BusyError), self._database.lock(other, wait=False):
                self._queues.requeue(other)

    def _queue_jobs(self, jobs: dict[str, JobRecord]) -> None:
        """Queue the unfinished jobs, which are given by their tasks' ids, and wake the queues that have work."""
        statuses = self._queues.statuses(jobs)
        for task_id, job in jobs.items():
            if task_id not in statuses:
                self._queues.put(job.kind, task_id, "job", job.id, job.attempt)
            elif statuses[task_id] not in ACTIVE:
                self._retry_or_fail(job, statuses[task_id])
        for queue in {job.kind for task_id, job in jobs.items() if statuses.get(task_id) == "ENQUEUED"}:
            self._queues.wake(queue)
        if any(job.kind is JobKind.INGEST for job in jobs.values()):
            self._queues.wake(ANALYSIS)

    def _retry_or_fail(self, job: JobRecord, status: str) -> None:
        """Fail or retry a job whose task ended without finishing it.

        It is left alone if it has ended since it was read.
        """
        if status == GIVEN_UP:
            cause = f"Its worker died more than {MOST_RECOVERIES} times while running it, perhaps from lack of memory."
            records.end(self._database, job, error=cause)
        else:
            records.change(self._database, job, attempt=job.attempt + 1)


@contextmanager
def working_in_background(workspace: Workspace) -> Iterator[None]:
    """Run a worker without schedules in a thread during the block."""
    with Worker(workspace, [*COMPUTING, JobKind.SYNC], lambda _: None) as worker, ThreadPoolExecutor(1) as pool:
        running = pool.submit(worker.run)
        try:
            yield
        finally:
            worker.stop.set()
            running.result()
