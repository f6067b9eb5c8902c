"""Submitting jobs, and reading their state."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from api.jobs import records, retraining, studio_state
from api.jobs.records import Job
from curation.files.sources import Upload
from curation.reports.options import AS_FOUND, ReadingOptions
from models.jobs import JobKind, JobStatus

if TYPE_CHECKING:
    from curation import Workspace

__all__ = ["Job", "JobKind", "JobStatus", "Jobs"]


class Jobs:
    """Submits jobs and reads their state.

    A job is only a row in the workspace's database, and waits there until a worker runs it. A `with` block runs a
    worker in this process, without schedules. A process can have one worker at a time.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._database, self._stack = workspace, workspace.database, ExitStack()

    def __enter__(self) -> Self:
        from api.jobs.worker import working_in_background

        self._stack.enter_context(working_in_background(self.workspace))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def ingest(
        self, files: Sequence[tuple[str, bytes]], batch: str | None = None, options: ReadingOptions = AS_FOUND
    ) -> Job:
        """Submit an ingest of files, each a name and its content. A fault in a file becomes the job's error."""
        with self._database.write() as session:
            return records.add_ingest(session, [Upload.sent(*file) for file in files], batch, options)

    def retrain(self) -> Job:
        """Submit a retraining, unless one is already waiting."""
        return records.ask(self._database, JobKind.RETRAIN)

    def sync(self) -> Job:
        """Submit a sync with Label Studio, unless one is already waiting."""
        return records.ask(self._database, JobKind.SYNC)

    def study(self, name: str, /, **arguments: Any) -> Job:
        """Submit one of the jobs named in `api.jobs.studies`. The arguments must be plain JSON."""
        return records.ask_for_study(self._database, name, arguments)

    def open_studies(self, *names: str, **about: Any) -> Sequence[Job]:
        """Return the newest job of each name with those arguments, if it is waiting, running or has failed."""
        return records.open_studies(self._database, names, about)

    def failures(self) -> Sequence[Job]:
        """Return the failed jobs that are not outdated, newest first. Syncs have `label_studio_trouble`."""
        return records.failures(self._database)

    def decided(self) -> None:
        """Submit a retraining if one is due. It is cheap, so call it whenever decisions were recorded."""
        retraining.ask_if_due(self.workspace)

    def get(self, job_id: str) -> Job | None:
        return records.get(self._database, job_id)

    def list(self, limit: int | None = None, offset: int = 0) -> list[Job]:
        """Return the jobs, newest first. Only the latest sync is among them."""
        return records.newest(self._database, limit, offset)

    def retry(self, job_id: str) -> Job:
        with self._database.write() as session:
            return records.retry(session, job_id)

    def discard(self, job_id: str) -> None:
        """Delete a failed job, with its cause and any files that it holds."""
        with self._database.write() as session:
            records.discard(session, job_id)
        self._database.backend.wipe_deleted("jobfile", "jobrecord")

    def label_studio_trouble(self) -> str | None:
        """Return why Label Studio cannot be synced with, or None if nothing is wrong."""
        return studio_state.read(self._database).trouble

    def review_urls(self) -> dict[str, str]:
        """Return the URL of each project in Label Studio, by its queue's name. There are none before the first sync."""
        return studio_state.read(self._database).urls
