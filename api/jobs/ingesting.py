"""The ingest job."""

from sqlmodel import col, delete, select

from curation import Workspace, ingestion
from curation.progress import Progress
from curation.reports.reading import Upload, read_uploads
from curation.results import Ingested
from models.jobs import JobFile, JobRecord


def ingest(workspace: Workspace, job_id: str, progress: Progress, spread: ingestion.Spread) -> str:
    """Goes on from wherever an earlier attempt stopped."""
    database = workspace.database
    with database.lock("ingest"):
        with database.read() as session:
            job = session.get_one(JobRecord, job_id)
        if job.stored is None:
            job = _store(workspace, job, progress)
        notes = ingestion.finish(database, workspace.settings, job.batch, progress, spread)
    return " ".join([job.stored or "", *notes])


def _store(workspace: Workspace, job: JobRecord, progress: Progress) -> JobRecord:
    database, settings, its_files = workspace.database, workspace.settings, col(JobFile.job_id) == job.id
    progress("Reading the files", 0, 0)
    with database.read() as session:
        files = session.exec(select(JobFile).where(its_files).order_by(col(JobFile.position)))
        uploads = [Upload(file.name, file.content) for file in files]
    reports = read_uploads(uploads, job.text_column)
    new = ingestion.admit(database, settings, reports, job.batch, progress)
    with database.write() as session:
        job = session.get_one(JobRecord, job.id)
        job.batch = ingestion.store(session, settings, new, job.batch, uploads[0].stem)
        job.stored = " ".join(Ingested(job.batch, len(new), len(reports) - len(new), []).summary)
        session.exec(delete(JobFile).where(its_files))
    return job
