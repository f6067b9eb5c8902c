"""The ingest job."""

from sqlmodel import col, delete

from api.jobs.records import attached, storable
from curation import ReadingOptions, Workspace
from curation.messages import Progress
from curation.pipeline import ingest as ingestion
from curation.pipeline.shards import Spread
from curation.text.analysers import check_models
from models.jobs import JobFile, JobRecord


def ingest(workspace: Workspace, job_id: str, progress: Progress, spread: Spread) -> str:
    """Run an ingest job from wherever an earlier attempt stopped, and return its summary."""
    database = workspace.database
    with database.lock("ingest"):
        with database.read() as session:
            job = session.get_one(JobRecord, job_id)
            check_models(session, workspace.settings)
        if job.stored is None:
            job = _store(workspace, job, progress)
        added, again = job.arguments.get("batches", []), job.arguments.get("again", [])
        notes = ingestion.finish(database, workspace.settings, added, progress, spread, again)
    return " ".join([job.stored or "", *notes])


def _store(workspace: Workspace, job: JobRecord, progress: Progress) -> JobRecord:
    """Store the reports in the job's files and delete those files, in one transaction."""
    database, its_files = workspace.database, col(JobFile.job_id) == job.id
    progress("Reading the files", 0, 0)
    options = dict(job.arguments)
    is_watched = options.pop("is_watched", False)
    reading = workspace.intake.read(attached(database, job.id), ReadingOptions(**options))
    reading.is_watched = is_watched
    with ingestion.storing(database, workspace.settings, reading, job.batch, progress) as (session, stored):
        job = session.get_one(JobRecord, job.id)
        job.batch = stored.batch
        again = ingestion.asked_again(session, reading)
        # The job keeps its role, but no report's id.
        job.arguments = {"batches": stored.batches, "again": again, "bring_back": bool(reading.options.bring_back)}
        job.stored = job.result = storable(" ".join(stored.summary + reading.summary))
        session.exec(delete(JobFile).where(its_files))
    return job
