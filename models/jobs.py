"""What the service was asked to do, and the files that it has yet to store."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field

from models.columns import Base, Moment, choice, now


class JobKind(StrEnum):
    INGEST = "ingest"
    SYNC = "sync"
    RETRAIN = "retrain"
    STUDY = "study"


class JobStatus(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class JobRecord(Base, table=True):
    id: str = Field(primary_key=True)
    kind: JobKind = Field(sa_type=choice(JobKind))
    status: JobStatus = Field(default=JobStatus.WAITING, sa_type=choice(JobStatus), index=True)
    attempt: int = 1
    created_at: datetime = Field(default_factory=now, sa_type=Moment, index=True)
    ended_at: datetime | None = Field(default=None, sa_type=Moment)
    step: str | None = None
    done: int = 0
    total: int = 0
    result: str | None = None
    error: str | None = None
    batch: str | None = Field(default=None, description="The name asked for, and then the name given.")
    study: str | None = Field(default=None, description="Which of `api.jobs.studies` a job of that kind runs.")
    arguments: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    stored: str | None = Field(default=None, description="What became of an ingest's files, once they are stored.")


class JobFile(Base, table=True):
    """An uploaded file. It is deleted in the transaction that stores its reports."""

    job_id: str = Field(foreign_key="jobrecord.id", primary_key=True)
    position: int = Field(primary_key=True)
    name: str
    content: bytes


class WatchedFile(Base, table=True):
    """A file in the watched folder, as it was last seen."""

    name: str = Field(primary_key=True, description="A digest of its path, which may have wording that is erased.")
    state: str = Field(description="Its size and times.")
    since: datetime = Field(sa_type=Moment)
    taken: bool = False
