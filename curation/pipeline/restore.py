"""Backing a workspace up, and restoring it into any workspace, on either database.

A restore does not turn back removals, erasures, who has access, or the ids that have been given out.
"""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, insert
from sqlalchemy.exc import DatabaseError
from sqlmodel import Session, col, delete, select, update

from curation.errors import InputError, TermtideError
from curation.messages import counted, silently
from curation.pipeline.clearing import clear_up_after, is_clearing_due, removal_locks, schedule_cleanup
from curation.pipeline.remove import take_out
from curation.reports.removed import add_removals, all_removals, removed_batches, removed_reports
from curation.settings import Settings, read_settings, write_setting
from curation.termbase.store import renew_index
from curation.text.analysers import pinned
from curation.text.masking import Mask
from models.access import Account, Login, Token
from models.backups import UnusableBackupError, dated_file, reading_backup, writing_backup
from models.bulk import count_rows, insert_all
from models.columns import now
from models.copying import copy_tables, last_id, skip_ids, tables_of
from models.database import Database
from models.jobs import JobKind, JobRecord, JobStatus
from models.label_studio import Retraction
from models.recurrences import Recurrence
from models.reports import Erasure, RemovedReport, generation, next_generation
from models.reviewing import Alias
from models.revisions import NewerSchemaError
from models.tables import Batch, Fact, Report, Topic

_SETTINGS = "settings at the backup"
# These are secret, or true only of one machine.
_LEFT_BEHIND = ("database_", "label_studio_", "public_", "watch_", "webhook_")
# A workspace that has only been opened, or asked to retrain, has rows in these.
_NO_WORK = {"fact", "model"}
type Rows = list[dict[str, Any]]
# Their ids end up in workbooks, links and minutes, and may have up to nine digits.
_NUMBERED: list[Any] = [Topic, Recurrence]
_LEAST_SKIPPED, _MOST_SKIPPED = 10**5, 10**7


def back_up(database: Database, settings: Settings, file: Path) -> Path:
    """Write the database and the portable settings to a new file, and return its path."""
    if file.exists():
        raise InputError(f"{file} exists already, and a backup never overwrites a file. Choose another name.")
    chosen = settings.model_dump(mode="json", exclude_defaults=True)
    kept = {name: str(value) for name, value in chosen.items() if not name.startswith(_LEFT_BEHIND)}
    try:
        with writing_backup(database.backend.reader, file) as backup:
            backup.execute(insert(Fact).values(name=_SETTINGS, value=kept))
    except (OSError, DatabaseError) as error:
        raise TermtideError(f"The backup {file} cannot be written: {_cause(error)}") from error
    return file


def restore(
    database: Database,
    settings: Settings,
    folder: Path,
    file: Path,
    replace: bool,
    follow_aliases: Callable[[Session], None],
) -> Path | None:
    """Restore all of the backup or nothing, and return the backup of what it replaced, if it did.

    `follow_aliases` is called once the backup's decisions stand beside the workspace's aliases.
    """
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
            if (occupied := has_work(session.connection())) and not replace:
                raise InputError(f"{folder} is not empty. Restore into a new workspace, or give --replace.")
            # Taken while writers wait, so that no decision falls between the two.
            before = back_up(database, settings, dated_file(folder, "before-restore")) if occupied else None
            replaced = generation(session)
            with (
                preserving_removals(session, notes),
                preserving_access(session, source),
                preserving_id_counters(session, source),
            ):
                copy_tables(backup, session.connection())
                session.expunge_all()
                next_generation(session, replaced)
            follow_aliases(session)
            kept, is_due = _take_settings(session), is_clearing_due(session)
    except (OSError, DatabaseError, NewerSchemaError, UnusableBackupError) as error:
        raise InputError(f"{file} was not restored, and nothing has changed: {_cause(error)}") from error
    renew_index(database)
    for name in sorted(kept.keys() & Settings.model_fields.keys() - settings.model_fields_set):
        write_setting(folder, name, kept[name])
    if is_due:
        with removal_locks(database):
            restored = pinned(database, read_settings(folder))
            notes += clear_up_after("The backup is restored.", database, restored, silently)
    for note in notes:
        logging.getLogger(__name__).warning(note)
    return before


def has_work(connection: Connection) -> bool:
    """Tell whether anything has been stored in the workspace."""
    tables = (table for table in tables_of(connection) if table.name not in _NO_WORK)
    return any(connection.execute(table.select().limit(1)).first() for table in tables)


def _take_settings(session: Session) -> dict[str, str]:
    """Return the settings that the backup brought, and delete them from the database."""
    kept: dict[str, str] = session.exec(select(Fact.value).where(Fact.name == _SETTINGS)).first() or {}
    session.exec(delete(Fact).where(col(Fact.name) == _SETTINGS))
    return kept


def _cause(error: Exception) -> str:
    """Return the first line of an error's message. PostgreSQL's further lines may quote a row."""
    return str(getattr(error, "orig", None) or getattr(error, "strerror", None) or error).splitlines()[0]


@contextmanager
def preserving_id_counters(session: Session, backup: Session) -> Iterator[None]:
    """After the block has restored the backup, skip the ids that its own workspace may have given out since.

    Only that workspace knows how far it went. Any other jumps ahead at random, so that two copies part ways too.
    """
    batches = select(Batch.id, Batch.created_at)
    is_ahead = all(_last_id(session, table) >= _last_id(backup, table) for table in [*_NUMBERED, Batch])
    is_origin = is_ahead and not set(backup.exec(batches)).isdisjoint(session.exec(batches))
    yield
    for table in [] if is_origin else _NUMBERED:
        jump = _LEAST_SKIPPED + secrets.randbelow(_MOST_SKIPPED - _LEAST_SKIPPED)
        skip_ids(session.connection(), table.__table__, _last_id(session, table) + jump)


@contextmanager
def preserving_access(session: Session, backup: Session) -> Iterator[None]:
    """After the block has restored the backup, put back the workspace's users: roles, tokens, logins and aliases.

    Of the backup's, it gains only those that it has never had. Ids never come twice, so one that is missing below a
    counter was removed or revoked.
    """
    theirs = _identities(_rows(backup, Account))
    is_related = not theirs.isdisjoint(_identities(_rows(session, Account)))
    accounts, new_accounts = _merged(session, backup, Account, "email", is_related)
    tokens, new_tokens = _merged(session, backup, Token, "digest", is_related)
    accounts += new_accounts
    # The backup's user of the same id may be someone else.
    owners, shared = {account["id"] for account in accounts}, {id_ for id_, _ in theirs & _identities(accounts)}
    tokens = _of(tokens, "account_id", owners) + _of(new_tokens, "account_id", shared)
    logins = _of(_rows(session, Login), "token_id", {token["id"] for token in tokens})
    had_users, aliases = bool(_last_id(session, Account)), _rows(session, Alias)
    yield
    if had_users:
        session.exec(delete(Account))
        for table, rows in ((Account, accounts), (Token, tokens), (Login, logins)):
            insert_all(session, table, rows)
    for alias in aliases:
        session.merge(Alias(**alias))


@contextmanager
def preserving_removals(session: Session, notes: list[str]) -> Iterator[None]:
    """After the block has restored a backup, remove and erase again what has been since, and add to the `notes`."""
    removals, erasures, outbox = all_removals(session), _rows(session, Erasure), _rows(session, Retraction)
    yield
    session.exec(delete(Retraction).where(col(Retraction.id).in_([row["id"] for row in outbox])))
    insert_all(session, Retraction, outbox)
    removed_before, erased_before = count_rows(session, select(RemovedReport)), _rows(session, Erasure)
    add_removals(session, removals)
    insert_all(session, Erasure, erased := [row for row in erasures if row not in erased_before])
    if reports := _remove_again(session):
        notes.append(f"Left out {counted(reports, 'report')} of the backup, removed after it was made.")
    if erased:
        from curation.maintenance.redaction import redact

        redact(session, Mask(row["digest"] for row in erased))
        notes.append("The wording that was erased since stays erased.")
    if reports or erased or count_rows(session, select(RemovedReport)) > removed_before:
        # An upload that was waiting at the time of the backup may be the very one that was removed.
        waiting = col(JobRecord.kind) == JobKind.INGEST, col(JobRecord.status) != JobStatus.DONE
        session.exec(update(JobRecord).where(*waiting).values(status=JobStatus.FAILED, ended_at=now()))
        notes += schedule_cleanup(session)


def _remove_again(session: Session) -> int:
    """Remove the reports and the batches that are recorded as removed, and count the reports."""
    before = count_rows(session, select(Report.id))
    for batch_id in [batch.id for batch in removed_batches(session)]:
        take_out(session, session.exec(select(Report.id).where(Report.batch_id == batch_id)).all(), batch_id)
    if ids := removed_reports(session):
        take_out(session, ids, None)
    return before - count_rows(session, select(Report.id))


def _merged(session: Session, backup: Session, table: Any, unique: str, is_related: bool) -> tuple[Rows, Rows]:
    """Return the workspace's rows, less those that a later backup has seen go, and the backup's that are new to it."""
    ours, theirs = _rows(session, table), _rows(backup, table)
    our_last, their_last, their_ids = _last_id(session, table), _last_id(backup, table), {row["id"] for row in theirs}
    kept = [row for row in ours if not is_related or row["id"] > their_last or row["id"] in their_ids]
    taken = {row[unique] for row in kept}
    return kept, [row for row in theirs if row["id"] > our_last and row[unique] not in taken]


def _of(rows: Rows, column: str, owners: set[int]) -> Rows:
    return [row for row in rows if row[column] in owners]


def _identities(accounts: Rows) -> set[tuple[int, Any]]:
    return {(account["id"], account["created_at"]) for account in accounts}


def _rows(session: Session, table: Any) -> Rows:
    return [dict(row) for row in session.connection().execute(table.__table__.select()).mappings()]


def _last_id(session: Session, table: Any) -> int:
    return last_id(session.connection(), table.__table__)
