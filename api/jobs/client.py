"""Asking for jobs, and reading their state."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from api.jobs import records, retraining, studio_state
from api.jobs.records import Job
from curation.files.sources import Upload
from curation.reports.options import AS_FOUND, ReadingOptions
from models.jobs import JobKind, JobStatus
from models.vocabulary import Screen

if TYPE_CHECKING:
    from curation import Workspace

__all__ = ["Job", "JobKind", "JobStatus", "Jobs"]


class Jobs:
    """Asking only writes to the workspace's database, so a job waits there until some worker runs.

    A `with` block runs a worker in this process, without schedules. A process can have one at a time.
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
        """Takes each file's name and content. What is wrong with one becomes the job's error."""
        with self._database.write() as session:
            return records.add_ingest(session, [Upload.sent(*file) for file in files], batch, options)

    def retrain(self) -> Job:
        return records.ask(self._database, JobKind.RETRAIN)

    def sync(self) -> Job:
        return records.ask(self._database, JobKind.SYNC)

    def study(self, name: str, /, **arguments: Any) -> Job:
        """Asks for one of `api.jobs.studies`. The arguments must be plain JSON."""
        return records.ask_for_study(self._database, name, arguments)

    def open_studies(self, *names: str, **about: Any) -> Sequence[Job]:
        """For a page to show: those of that name and with those arguments that wait, run or have just failed."""
        return records.open_studies(self._database, names, about)

    def decided(self) -> None:
        """A cheap hint that decisions were recorded, which may make a retraining due."""
        retraining.ask_if_due(self.workspace)

    def get(self, job_id: str) -> Job | None:
        return records.get(self._database, job_id)

    def list(self, limit: int | None = None, offset: int = 0) -> list[Job]:
        """Newest first. Of the syncs, only the latest."""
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
        return studio_state.read(self._database).trouble

    def review_urls(self) -> dict[Screen, str]:
        """Empty before the first sync."""
        return studio_state.read(self._database).urls
