"""Backing a workspace up, and restoring it into any workspace, on either database."""

import logging
from pathlib import Path

from sqlalchemy import Connection, delete, insert
from sqlalchemy.exc import DatabaseError
from sqlmodel import Session, col, select

from curation.errors import InputError, TermtideError
from curation.keeping.clearing import clear_up_after, is_clearing_due, taking_out
from curation.keeping.restoring import keeping_access, keeping_ids_apart, keeping_out
from curation.keeping.state import end_era, era
from curation.progress import silently
from curation.settings import Settings, read_settings, write_setting
from models.backups import UnusableBackupError, dated_file, reading_backup, writing_backup
from models.copying import copy_tables, tables_of
from models.database import Database
from models.revisions import NewerSchemaError
from models.tables import Fact

_SETTINGS = "settings at the backup"
# These are secret, or true only of one machine.
_LEFT_BEHIND = ("database_", "label_studio_", "public_", "watch_", "webhook_")
# A workspace that has only been opened, or asked to retrain, has rows in these.
_NO_WORK = {"fact", "model"}


def back_up(database: Database, settings: Settings, file: Path) -> Path:
    if file.exists():
        raise InputError(f"{file} exists already, and a backup replaces nothing. Choose another name.")
    chosen = settings.model_dump(mode="json", exclude_defaults=True)
    kept = {name: str(value) for name, value in chosen.items() if not name.startswith(_LEFT_BEHIND)}
    try:
        with writing_backup(database.backend.reader, file) as backup:
            backup.execute(insert(Fact).values(name=_SETTINGS, value=kept))
    except (OSError, DatabaseError) as error:
        raise TermtideError(f"The backup {file} cannot be written: {_cause(error)}") from error
    return file


def restore(database: Database, settings: Settings, folder: Path, file: Path, replace: bool) -> Path | None:
    """Restore all of the backup or nothing, and return the backup of what it replaced, if it did."""
    if not file.is_file():
        raise InputError(f"{file}: there is no such file.")
    notes: list[str] = []
    try:
        with (
            reading_backup(file, folder) as backup,
            Session(backup) as source,
            database.changing_reports(),
            database.lock("label-studio"),
            database.lock("ranking"),
            database.write() as session,
        ):
            if (occupied := _has_work(session.connection())) and not replace:
                raise InputError(f"{folder} is not empty. Restore into a new workspace, or give --replace.")
            # Taken while writers wait, so that no decision falls between the two.
            before = back_up(database, settings, dated_file(folder, "before-restore")) if occupied else None
            replaced = era(session)
            with keeping_out(session, notes), keeping_access(session, source), keeping_ids_apart(session, source):
                copy_tables(backup, session.connection())
                session.expunge_all()
                end_era(session, replaced)
            kept, is_due = _take_settings(session), is_clearing_due(session)
    except (OSError, DatabaseError, NewerSchemaError, UnusableBackupError) as error:
        raise InputError(f"{file} was not restored, and nothing has changed: {_cause(error)}") from error
    for name in sorted(kept.keys() & Settings.model_fields.keys() - settings.model_fields_set):
        write_setting(folder, name, kept[name])
    if is_due:
        with taking_out(database):
            notes += clear_up_after("The backup is restored.", database, read_settings(folder), silently)
    for note in notes:
        logging.getLogger(__name__).warning(note)
    return before


def _has_work(connection: Connection) -> bool:
    tables = (table for table in tables_of(connection) if table.name not in _NO_WORK)
    return any(connection.execute(table.select().limit(1)).first() for table in tables)


def _take_settings(session: Session) -> dict[str, str]:
    kept: dict[str, str] = session.exec(select(Fact.value).where(Fact.name == _SETTINGS)).first() or {}
    session.exec(delete(Fact).where(col(Fact.name) == _SETTINGS))
    return kept


def _cause(error: Exception) -> str:
    """PostgreSQL's further lines may quote a row."""
    return str(getattr(error, "orig", None) or getattr(error, "strerror", None) or error).splitlines()[0]
