"""What a worker does with each task that it is handed."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from api.jobs import ingesting, records, retraining, watching
from api.jobs.queues import ACTIVE, ANALYSIS, Queues
from api.jobs.studies import STUDIES
from api.jobs.syncing import Syncer
from curation import TermtideError, Workspace
from curation.errors import BatchError, without_text
from curation.messages import Progress
from curation.pipeline.shards import ANALYSING, Shard, analyse
from labeling.reaching import Say
from models.jobs import JobKind, JobRecord, JobStatus
from models.locks import BusyError


class Stopping(BaseException):
    """The worker is shutting down. Its job is left for the next worker, so this must not be caught as a failure."""


class Tasks:
    def __init__(self, workspace: Workspace, say: Say, queues: Callable[[], Queues], stop: threading.Event) -> None:
        self._workspace, self._database = workspace, workspace.database
        self._say, self._queues, self._stop = say, queues, stop
        self._last_errors: dict[str, str] = {}
        self.syncer = Syncer(workspace, say)

    def perform(self, name: str, *arguments: Any) -> None:
        """Run a task. It never raises, since DBOS would store and log the error's text, which may quote a report."""
        tasks: dict[str, Callable[..., None]] = {
            "job": self._job,
            "analysis": self._analyse,
            "poll": self._poll,
            "check for retraining": partial(retraining.ask_if_due, self._workspace),
            "watch": self._watch,
            "sweep": partial(records.delete_old, self._database),
        }
        try:
            tasks[name](*arguments)
        except BusyError, Stopping:
            pass
        except Exception as error:  # noqa: BLE001
            cause = str(error) if isinstance(error, TermtideError) else without_text(error)
            if self._last_errors.get(name) != cause:
                self._say(f"The {name} failed and will be tried again. {cause}")
            self._last_errors[name] = cause
        else:
            self._last_errors.pop(name, None)

    def _job(self, job_id: str, attempt: int) -> None:
        with self._database.read() as session:
            job = session.get(JobRecord, job_id)
        if not (job and job.attempt == attempt and records.change(self._database, job, status=JobStatus.RUNNING)):
            return
        try:
            result = self._run(job, partial(self._report_progress, job))
        except Exception as error:  # noqa: BLE001
            self._fail(job, error)
        else:
            records.end(self._database, job, result=result)
            if job.kind is not JobKind.SYNC:
                self._say(result)
            retraining.ask_if_due(self._workspace)

    def _run(self, job: JobRecord, progress: Progress) -> str:
        if job.kind is JobKind.INGEST:
            return ingesting.ingest(self._workspace, job.id, progress, partial(self._distribute, job))
        if job.kind is JobKind.RETRAIN:
            progress("Retraining", 0, 0)
            return retraining.retrain(self._workspace)
        if job.study:
            return STUDIES[job.study](self._workspace, progress, **job.arguments)
        progress("Syncing with Label Studio", 0, 0)
        return self.syncer.sync()

    def _report_progress(self, job: JobRecord, step: str, done: int, total: int) -> None:
        if self._stop.is_set():
            raise Stopping
        records.change(self._database, job, step=step, done=done, total=total)

    def _fail(self, job: JobRecord, error: Exception) -> None:
        expected = isinstance(error, TermtideError)
        records.end(self._database, job, error=str(error) if expected else f"{type(error).__name__}: {error}")
        if not expected or isinstance(error, BatchError):
            self._say(without_text(error.__cause__ or error))
        if not expected or job.kind is not JobKind.SYNC:
            self._say(f"The {job.kind} job {job.id} failed. `termtide jobs list` has the cause.")

    def _distribute(self, job: JobRecord, shards: list[Shard], ahead: list[Shard]) -> None:
        """Queue the shards for any worker to analyse, and wait for `shards`. Those `ahead` are not waited for."""
        if len(shards) == 1 and not ahead:
            return
        queues = self._queues()
        ids = {shard: f"{job.id}-{job.attempt}-{shard.generation}-reports-{shard.first}" for shard in shards + ahead}
        for shard, task_id in ids.items():
            queues.put(ANALYSIS, task_id, "analysis", *shard)
        tasks = {ids[shard]: shard for shard in shards}
        total, reported = sum(shard.reports for shard in shards), None
        while left := sum(tasks[id_].reports for id_, status in queues.statuses(tasks).items() if status in ACTIVE):
            if left != reported:
                self._report_progress(job, ANALYSING, total - left, total)
            reported = left
            if self._stop.wait(0.1):
                raise Stopping

    def _analyse(self, *shard: int) -> None:
        analyse(self._database, self._workspace.settings, Shard(*shard))

    def _poll(self) -> None:
        # The syncer has reported its own error.
        with suppress(TermtideError):
            self.syncer.poll()

    def _watch(self) -> None:
        with self._database.lock("watch", wait=False):
            watching.look(self._workspace)
