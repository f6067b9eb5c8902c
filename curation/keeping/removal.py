"""Removing reports for good: from the tables, from stored jobs, and from the database's free space."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.exc import OperationalError
from sqlmodel import Session, col, delete, func, select, update

from curation.errors import TermtideError
from curation.keeping.confirmation import selection
from curation.keeping.copies import copies_with
from curation.keeping.state import stage
from curation.plurals import counted
from curation.progress import Progress
from curation.reports.batches import batch_id, report_ids, stored_fingerprints, unfinished_batches
from curation.reports.removed import record_removal
from curation.retraining import retrain
from curation.settings import Settings
from curation.termbase.forgetting import forget_quotations
from models.bulk import among
from models.database import Database
from models.jobs import JobFile, JobRecord, JobStatus
from models.tables import Fact, Report, Term

UNWIPED = "removed text in free space"
_CLEARED = "It failed. Its cause and its files were deleted when reports were removed, since they may have quoted one."


@dataclass(frozen=True, slots=True)
class Removed:
    """`kept_terms` have a decision, and so stay, though no report has them now.

    `reverted` reports are not among the `reports`: they lost a revision, and have their earlier version back.
    """

    reports: int
    kept_terms: int
    notes: list[str]
    reverted: int = 0

    @property
    def summary(self) -> list[str]:
        kept = f"Decided terms that stay, though no report has them now: {self.kept_terms:,}."
        removed = f"Removed {counted(self.reports, 'report')}."
        reverted = f"Took back the revision of {counted(self.reverted, 'report')}."
        return [removed, *[reverted] * bool(self.reverted), *[kept] * bool(self.kept_terms), *self.notes]


def chosen(session: Session, batch: str | None, names: Sequence[str]) -> list[int]:
    if batch is not None:
        return list(session.exec(select(Report.id).where(Report.batch_id == batch_id(session, batch))))
    return list(report_ids(session, names, "Nothing was removed.").values())


def remove(
    database: Database,
    settings: Settings,
    batch: str | None,
    names: Sequence[str],
    progress: Progress,
    confirmed: str | None,
) -> Removed:
    from curation.keeping.forgetting import forget_reports, forget_the_untraced
    from curation.keeping.revising import forget_batch, revisions_in
    from curation.keeping.topics import worded_after

    with database.changing_reports(), database.lock("ranking"):
        progress("Removing the reports", 0, 0)
        with database.write() as session:
            ids = chosen(session, batch, names)
            selection(session, ids, confirmed)
            forget_the_untraced(session)
            before = _unsighted(session)
            batch_row = batch_id(session, batch)
            reverted = set() if batch_row is None else revisions_in(session, batch_row)
            gone = set(ids) - reverted
            names = session.exec(select(Report.name).where(among(session, col(Report.id), gone))).all()
            worded = worded_after(session, gone)
            # Not part of forgetting, since a curator's definition should outlive a mere revision of its report.
            forget_quotations(session, names)
            versions = record_removal(session, ids, batch_row)
            if batch_row is None:
                forget_reports(session, ids)
            else:
                forget_batch(session, batch_row)
            versions -= stored_fingerprints(session, versions)
            notes = _clear_failed_jobs(session)
            session.merge(Fact(name=UNWIPED, value=True))
            waiting = _unfinished(session)
        progress("Clearing the database's free space", 0, 0)
        try:
            compact(database)
        except OperationalError as error:
            notes.append(f"Their text may remain in the database's free space ({error.orig}). Run `termtide compact`.")
        if not waiting:
            notes += _catch_up(database, settings, progress)
    with database.read() as session:
        kept = max(_unsighted(session) - before, 0)
    if waiting:
        notes.append(waiting)
    if worded:
        notes.append(f"Topics that stay, with a name or a seed that only those reports had: {', '.join(worded)}.")
    if copies := copies_with(database, names, versions):
        files = ", ".join(map(str, copies))
        notes.append(f"Copies of the database still hold them. If that matters, back up anew and delete: {files}")
    return Removed(len(gone), kept, notes, len(reverted))


def compact(database: Database) -> None:
    """The caller holds the ingest lock, so that no removal comes between these steps."""
    database.backend.compact()
    with database.write() as session:
        session.exec(delete(Fact).where(col(Fact.name) == UNWIPED))


def _catch_up(database: Database, settings: Settings, progress: Progress) -> list[str]:
    """The removal is done, so what cannot follow it now is only a note."""
    from curation.keeping.reinstating import analyse_reinstated
    from curation.recurrences.finding import FINDING, find_recurrences
    from curation.recurrences.shared_terms import add_shared_terms

    try:
        analyse_reinstated(database, settings, progress)
    except TermtideError as error:
        return [f"The earlier versions are back, but are not analysed yet. {error} Any ingest finishes that."]
    progress(FINDING, 0, 0)
    add_shared_terms(database, find_recurrences(database))
    progress("Retraining", 0, 0)
    try:
        retrain(database, settings)
    except TermtideError as error:
        return [f"The rankings were not trained again. {error}"]
    return []


def _unfinished(session: Session) -> str | None:
    if stage(session):
        return "A rebuild is unfinished. Go on with `termtide rebuild`."
    if batches := unfinished_batches(session):
        return f"The batch {batches[0].name!r} is unfinished. Any ingest finishes it, also one of the same files."
    return None


def _unsighted(session: Session) -> int:
    return session.exec(select(func.count()).where(col(Term.batch_id).is_(None))).one()


def _clear_failed_jobs(session: Session) -> list[str]:
    """All of them, since a file that could not be read cannot be searched either."""
    failed = col(JobRecord.status) == JobStatus.FAILED
    session.exec(update(JobRecord).where(failed).values(error=_CLEARED))
    files = session.exec(delete(JobFile).where(col(JobFile.job_id).in_(select(JobRecord.id).where(failed)))).rowcount
    return ["The files of failed uploads were deleted too. Upload again any that you still need."] * bool(files)
