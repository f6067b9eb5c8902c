"""The jobs that users see. Their rows are the truth: what the queues lose is queued again from here."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Any

from sqlmodel import Session, and_, col, delete, or_, select, update
from sqlmodel.sql.expression import SelectOfScalar

from curation.errors import InputError
from curation.files.sources import Upload
from curation.messages import a_few
from curation.reports.options import ReadingOptions
from models.bulk import insert_all
from models.columns import now
from models.database import Database
from models.jobs import JobFile, JobKind, JobRecord, JobStatus
from models.vocabulary import Role

REMOVAL, ERASURE, REBUILD = "removal", "erasure", "rebuild"
_STUDIES_FOR_ADMINS = {REMOVAL, ERASURE, REBUILD}
UNFINISHED = (JobStatus.WAITING, JobStatus.RUNNING)
_RETENTION = timedelta(days=30)
_JOBS_LOOKED_AT = 200
_SYNC_RETENTION = timedelta(hours=1)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Job:
    """A job as users see it. `role` is the role needed to start, retry or discard it.

    `subject` names the batch, the reports or the files that it is about. A failure is `outdated` once later work has
    succeeded in its place, or has changed what it failed on.
    """

    id: str
    kind: JobKind
    status: JobStatus
    created_at: datetime
    step: str | None
    done: int
    total: int
    result: str | None
    error: str | None
    batch: str | None
    study: str | None
    role: Role
    can_retry: bool
    subject: str | None
    outdated: bool


def role_for(study: str | None, arguments: Mapping[str, Any]) -> Role:
    """Return the role that a job needs. Bringing back what was removed needs the same as removing it."""
    return Role.ADMIN if study in _STUDIES_FOR_ADMINS or arguments.get("bring_back") else Role.CURATOR


def add_ingest(
    session: Session, uploads: Sequence[Upload], batch: str | None, options: ReadingOptions, *, is_watched: bool = False
) -> Job:
    """Add a job that ingests the files. `is_watched` says that they come from the watched folder."""
    arguments = asdict(options) | {"is_watched": is_watched}
    record = add(session, JobKind.INGEST, batch=batch and storable(batch), arguments=arguments)
    return attach(session, record, uploads)


def attach(session: Session, record: JobRecord, uploads: Sequence[Upload]) -> Job:
    """Store files with a job."""
    files = (
        {"job_id": record.id, "position": position, "name": storable(upload.path), "content": upload.content}
        for position, upload in enumerate(uploads)
    )
    insert_all(session, JobFile, files)
    return _as_result(session, record)


def attached(database: Database, job_id: str) -> list[Upload]:
    """Return the files that are stored with a job."""
    with database.read() as session:
        files = session.exec(select(JobFile).where(JobFile.job_id == job_id).order_by(col(JobFile.position)))
        return [Upload(file.name, file.content) for file in files]


def ask(database: Database, kind: JobKind) -> Job:
    """Add a job of this kind, or return one that is waiting. One that is running may have begun too early to count."""
    with database.write() as session:
        waiting = select(JobRecord).where(JobRecord.kind == kind, JobRecord.status == JobStatus.WAITING)
        return _as_result(session, session.exec(waiting).first() or add(session, kind))


def ask_for_study(database: Database, study: str, arguments: dict[str, Any]) -> Job:
    """Add a study, or return a waiting one with the same arguments."""
    with database.write() as session:
        waiting = session.exec(_newest().where(JobRecord.study == study, JobRecord.status == JobStatus.WAITING))
        same = next((record for record in waiting.all() if record.arguments == arguments), None)
        return _as_result(session, same or add(session, JobKind.STUDY, study=study, arguments=arguments))


def open_studies(database: Database, studies: Sequence[str], about: dict[str, Any]) -> list[Job]:
    """Return the newest job of each study whose arguments include `about`, unless it is done or outdated."""
    with database.read() as session:
        found = session.exec(_newest().where(col(JobRecord.study).in_(studies)).limit(_JOBS_LOOKED_AT)).all()
        latest_ = {record.study: record for record in found[::-1] if about.items() <= record.arguments.items()}
        open_ = (_as_result(session, record) for record in latest_.values() if record.status is not JobStatus.DONE)
        return [job for job in open_ if not job.outdated]


def add(session: Session, kind: JobKind, **details: Any) -> JobRecord:
    session.add(record := JobRecord(id=f"j{secrets.token_hex(6)}", kind=kind, **details))
    session.flush()
    return record


def retry(session: Session, job_id: str) -> Job:
    record = _failed(session, job_id, "retried")
    if not _can_retry(session, record):
        raise InputError(f"The job {job_id} has no file to try again with. {record.error}")
    record.sqlmodel_update({"status": JobStatus.WAITING, "attempt": record.attempt + 1, "error": None})
    return _as_result(session, record)


def discard(session: Session, job_id: str) -> None:
    """Delete a failed job, with its cause and any files that it holds."""
    record = _failed(session, job_id, "discarded")
    session.exec(delete(JobFile).where(col(JobFile.job_id) == record.id))
    session.delete(record)


def get(database: Database, job_id: str) -> Job | None:
    with database.read() as session:
        record = session.get(JobRecord, storable(job_id))
        return _as_result(session, record) if record else None


def newest(database: Database, limit: int | None, offset: int) -> list[Job]:
    with database.read() as session:
        sync = latest(session, JobKind.SYNC)
        shown = or_(JobRecord.kind != JobKind.SYNC, JobRecord.id == (sync and sync.id))
        return [
            _as_result(session, record) for record in session.exec(_newest().where(shown).limit(limit).offset(offset))
        ]


def failures(database: Database) -> list[Job]:
    with database.read() as session:
        failed = _newest().where(JobRecord.status == JobStatus.FAILED, JobRecord.kind != JobKind.SYNC)
        jobs = [_as_result(session, record) for record in session.exec(failed.limit(_JOBS_LOOKED_AT)).all()]
    return [job for job in jobs if not job.outdated]


def latest(session: Session, kind: JobKind) -> JobRecord | None:
    return session.exec(_newest().where(JobRecord.kind == kind).limit(1)).first()


def unfinished(database: Database) -> Sequence[JobRecord]:
    """Return the waiting and running jobs, oldest first."""
    with database.read() as session:
        return session.exec(_newest().where(col(JobRecord.status).in_(UNFINISHED))).all()[::-1]


def change(database: Database, job: JobRecord, **values: Any) -> bool:
    """Update a job, and return whether its attempt is still the current one.

    A worker that was taken for dead does not know that its attempt has ended.
    """
    current = col(JobRecord.attempt) == job.attempt, col(JobRecord.status).in_(UNFINISHED)
    with database.write() as session:
        return bool(
            session.exec(update(JobRecord).where(col(JobRecord.id) == job.id, *current).values(values)).rowcount
        )


def end(database: Database, job: JobRecord, *, result: str | None = None, error: str | None = None) -> bool:
    """Mark a job's attempt as done or failed, and return whether it was still the current one."""
    outcome = {"status": JobStatus.FAILED, "error": storable(error)} if error else {"status": JobStatus.DONE}
    return change(database, job, result=result, ended_at=now(), step=None, done=0, total=0, **outcome)


def delete_old(database: Database) -> None:
    """Delete the jobs that ended long ago, with their files."""
    ended, is_sync = col(JobRecord.ended_at), JobRecord.kind == JobKind.SYNC
    expired = or_(ended < now() - _RETENTION, and_(is_sync, ended < now() - _SYNC_RETENTION))
    old = and_(col(JobRecord.status).not_in(UNFINISHED), expired)
    with database.write() as session:
        session.exec(delete(JobFile).where(col(JobFile.job_id).in_(select(JobRecord.id).where(old))))
        session.exec(delete(JobRecord).where(old))


def storable(text: str) -> str:
    """Replace the characters that a database cannot store: NUL and lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)


def _failed(session: Session, job_id: str, action: str) -> JobRecord:
    if (record := session.get(JobRecord, storable(job_id))) is None:
        raise InputError(f"No job has the id {job_id!r}.")
    if record.status is not JobStatus.FAILED:
        raise InputError(f"The job {job_id} is {record.status}. Only one that failed can be {action}.")
    return record


def _newest() -> SelectOfScalar[JobRecord]:
    return select(JobRecord).order_by(col(JobRecord.created_at).desc(), col(JobRecord.id))


def _can_retry(session: Session, record: JobRecord) -> bool:
    """Tell whether the job has failed, and still has any files that it needs."""
    if record.status is not JobStatus.FAILED:
        return False
    files = select(JobFile.position).where(JobFile.job_id == record.id)
    is_upload = record.kind is JobKind.INGEST or "job_id" in record.arguments
    return not is_upload or record.stored is not None or session.exec(files).first() is not None


def is_outdated(session: Session, record: JobRecord) -> bool:
    """Tell whether the job failed, and later work has succeeded in its place or has changed what it failed on."""
    if record.status is not JobStatus.FAILED or record.ended_at is None:
        return False
    later = select(JobRecord).where(JobRecord.status == JobStatus.DONE, col(JobRecord.ended_at) > record.ended_at)
    same = and_(JobRecord.kind == record.kind, JobRecord.study == record.study)
    if record.kind is JobKind.INGEST:
        # A batch is named after its file, unless it was given a name.
        names = [record.batch] if record.batch else [PurePosixPath(name).stem for name in _file_names(session, record)]
        same = and_(same, col(JobRecord.batch).in_(names))
    elif record.study in _STUDIES_FOR_ADMINS:
        return any(one.arguments == record.arguments for one in session.exec(later.where(same)))
    elif record.kind is JobKind.STUDY:
        same = or_(same, col(JobRecord.kind).in_([JobKind.INGEST, JobKind.RETRAIN]))
    return session.exec(later.where(same).limit(1)).first() is not None


def _file_names(session: Session, record: JobRecord) -> Sequence[str]:
    return session.exec(select(JobFile.name).where(JobFile.job_id == record.id).order_by(col(JobFile.position))).all()


def _subject(session: Session, record: JobRecord) -> str | None:
    if batch := record.batch or record.arguments.get("batch"):
        return f"batch {batch}"
    if reports := record.arguments.get("reports"):
        return f"report{'s' * bool(reports[1:])} {a_few(reports)}"
    return a_few(_file_names(session, record)) or None


def _as_result(session: Session, record: JobRecord) -> Job:
    stored = record.model_dump(include={field.name for field in fields(Job)})
    return Job(
        **stored,
        role=role_for(record.study, record.arguments),
        can_retry=_can_retry(session, record),
        subject=_subject(session, record),
        outdated=is_outdated(session, record),
    )
