"""A backup is one SQLite file with a workspace's tables, whichever database they came from."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine
from sqlmodel import col, delete, select, update

from models.columns import now
from models.copying import copy_tables
from models.jobs import JobFile, JobRecord, JobStatus
from models.replacing import replacing
from models.revisions import newest_revision, revision_of, upgrade
from models.sqlite import WRITER_PATIENCE_SECONDS

FOLDER = "backups"
_LEFT_OUT = "It failed. Its files and its cause were left out of the backup that this workspace was restored from."


class UnusableBackupError(Exception):
    """The file is no backup, or not a whole one."""


def dated_file(workspace: Path, name: str) -> Path:
    (folder := workspace / FOLDER).mkdir(mode=0o700, exist_ok=True)
    return folder / f"{name}-{now():%Y%m%d-%H%M%S-%f}.sqlite"


@contextmanager
def writing_backup(reader: Engine, file: Path) -> Iterator[Connection]:
    """Write a backup of one consistent view, without blocking writers. The block may add to it first."""
    with replacing(file, ".backup-") as unfinished:
        _copy(reader, unfinished)
        _leave_out_failed_uploads(unfinished)
        with opened(unfinished, "rw") as target:
            yield target


@contextmanager
def reading_backup(file: Path, scratch: Path) -> Iterator[Connection]:
    """Open a backup with this release's schema. An older one is migrated in a copy, under `scratch`."""
    with opened(file) as backup:
        backup.exec_driver_sql("BEGIN")
        if (revision := revision_of(backup)) is None:
            raise UnusableBackupError("it is not a backup of a workspace.")
        if backup.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
            raise UnusableBackupError("it is damaged.")
        if revision == newest_revision():
            yield backup
            return
        with TemporaryDirectory(dir=scratch, prefix=".restore-") as folder:
            _copy(backup.engine, copy := Path(folder, "migrated"))
            with opened(copy, "rw") as older:
                upgrade(older)
            with opened(copy) as migrated:
                yield migrated


@contextmanager
def opened(file: Path, mode: str = "ro") -> Iterator[Connection]:
    """Open a SQLite file without a write-ahead log, so that it stands alone and can be read from read-only media."""

    def connect() -> sqlite3.Connection:
        return sqlite3.connect(f"{file.absolute().as_uri()}?mode={mode}", uri=True, timeout=WRITER_PATIENCE_SECONDS)

    url = URL.create("sqlite", database=str(file))
    with create_engine(url, creator=connect, poolclass=NullPool, hide_parameters=True).begin() as connection:
        yield connection


def _copy(reader: Engine, file: Path) -> None:
    file.touch(mode=0o600)
    if reader.dialect.name == "sqlite":
        with opened(Path(reader.url.database or "")) as source:
            source.exec_driver_sql("VACUUM INTO ?", (str(file),))
    else:
        with reader.connect() as source, opened(file, "rw") as target:
            upgrade(target, revision_of(source) or "base")
            copy_tables(source, target)


def _leave_out_failed_uploads(file: Path) -> None:
    """Delete the files of failed jobs from a copy, and their causes, which may quote them."""
    is_failed = col(JobRecord.status) == JobStatus.FAILED
    with opened(file, "rw") as copy:
        has_files = col(JobRecord.id).in_(select(JobFile.job_id))
        jobs = copy.execute(update(JobRecord).where(is_failed, has_files).values(error=_LEFT_OUT)).rowcount
        copy.execute(delete(JobFile).where(col(JobFile.job_id).in_(select(JobRecord.id).where(is_failed))))
    if jobs:
        # Otherwise the text would remain in the file's free space.
        with opened(file, "rw") as copy:
            copy.exec_driver_sql("VACUUM")
