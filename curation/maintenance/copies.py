"""Finding backups and other copies of the database that may still hold removed text. No removal changes them."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from sqlalchemy import inspect
from sqlalchemy.exc import DatabaseError
from sqlmodel import Session, col, select

from models.backups import FOLDER, opened
from models.bulk import select_in
from models.database import Database
from models.postgresql import PostgreSQL
from models.reports import Erasure, ReportVersion
from models.tables import Report

# The hidden ones are what a backup or a restore leaves when its process is killed.
_PLACES = f"{FOLDER}/*.sqlite", f"{FOLDER}/.backup-*/*", ".backup-*/*", ".restore-*/migrated", ".restore-*/.backup-*/*"


def copies_with(database: Database, names: Sequence[str], fingerprints: Collection[str]) -> list[Path]:
    """Return the copies that have any of the reports, or any version with one of the fingerprints."""

    def has_any(copy: Session) -> bool:
        sought = [(col(Report.name), names), (col(Report.fingerprint), fingerprints)]
        if inspect(copy.connection()).has_table(str(ReportVersion.__tablename__)):
            sought.append((col(ReportVersion.fingerprint), fingerprints))
        return any(select_in(copy, select(column).limit(1), column, values) for column, values in sought)

    return _copies(database, has_any)


def copies_with_wording(database: Database, digests: Collection[str]) -> list[Path]:
    """Return the copies from before the wordings with those digests were erased."""
    return _copies(database, lambda copy: not set(copy.exec(select(Erasure.digest))).issuperset(digests))


def name_copies(copies: Sequence[Path]) -> list[str]:
    """Return a note for the user about the copies, if there are any."""
    note = "Copies of the database may still hold the text. If that matters, make a new backup and delete"
    return [f"{note}: {', '.join(map(str, copies))}"] if copies else []


def _copies(database: Database, has_it: Callable[[Session], bool]) -> list[Path]:
    """Return the copies that pass the test. After a move to PostgreSQL, the old SQLite file is a copy too."""
    files = sorted(file for place in _PLACES for file in database.file.parent.glob(place))
    if isinstance(database.backend, PostgreSQL) and database.file.exists():
        files.append(database.file)
    return [file for file in files if _may_have(file, has_it)]


def _may_have(file: Path, has_it: Callable[[Session], bool]) -> bool:
    try:
        with opened(file) as copy, Session(copy) as session:
            return has_it(session)
    except DatabaseError:
        # Half a copy cannot be searched, but its text can be read.
        return True
