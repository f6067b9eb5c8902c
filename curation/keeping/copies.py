"""The copies of the database in a workspace's folder, which no removal changes."""

from collections.abc import Collection, Sequence
from pathlib import Path

from sqlalchemy import inspect
from sqlalchemy.exc import DatabaseError
from sqlmodel import Session, col, select

from models.backups import FOLDER, opened
from models.bulk import select_in
from models.database import Database
from models.postgresql import PostgreSQL
from models.reports import ReportVersion
from models.tables import Report

# The hidden ones are what a backup or a restore leaves when its process is killed.
_PLACES = f"{FOLDER}/*.sqlite", f"{FOLDER}/.backup-*/*", ".backup-*/*", ".restore-*/migrated", ".restore-*/.backup-*/*"


def copies_with(database: Database, names: Sequence[str], fingerprints: Collection[str]) -> list[Path]:
    """Return the copies that have any of the reports, or any version with one of the fingerprints.

    After a move to PostgreSQL, the old SQLite file is one.
    """
    files = sorted(file for place in _PLACES for file in database.file.parent.glob(place))
    if isinstance(database.backend, PostgreSQL) and database.file.exists():
        files.append(database.file)
    return [file for file in files if _may_have(file, names, fingerprints)]


def _may_have(file: Path, names: Sequence[str], fingerprints: Collection[str]) -> bool:
    try:
        with opened(file) as copy, Session(copy) as session:
            sought = [(col(Report.name), names), (col(Report.fingerprint), fingerprints)]
            if inspect(copy).has_table(str(ReportVersion.__tablename__)):
                sought.append((col(ReportVersion.fingerprint), fingerprints))
            return any(select_in(session, select(column).limit(1), column, values) for column, values in sought)
    except DatabaseError:
        # Half a copy cannot be searched, but its text can be read.
        return True
