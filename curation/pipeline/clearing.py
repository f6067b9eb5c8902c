"""Cleaning up after a removal or an erasure has been committed: compacting, and bringing derived data up to date.

The cleanup stays marked as due until it ends, so `termtide compact` can finish one that a fault cut short.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import Session, col, delete, select, update

from curation.categories import LOCK
from curation.errors import TermtideError
from curation.messages import Progress
from curation.pipeline.retrain import retrain
from curation.reports.batches import unfinished_batches
from curation.reports.state import stage
from curation.settings import Settings
from models.database import Database
from models.jobs import JobFile, JobRecord, JobStatus
from models.tables import Fact

CUT_SHORT = "Removed text may remain in the database's free space, and lists may be out of date."
_DUE = "removed text in free space"
_CLEARED = "It failed. Its cause and its files were deleted since, as they may have quoted text that was removed."


@contextmanager
def removal_locks(database: Database) -> Iterator[None]:
    """Hold the locks of all the work that could store again what the block takes out."""
    with database.changing_reports(), database.lock("ranking"), database.lock(LOCK):
        yield


def schedule_cleanup(session: Session) -> list[str]:
    """Note that text has been taken out, delete what failed jobs may keep of it, and return notes for the user."""
    session.merge(Fact(name=_DUE, value=True))
    # All of them, since a file that could not be read cannot be searched either.
    failed = col(JobRecord.status) == JobStatus.FAILED
    session.exec(update(JobRecord).where(failed).values(error=_CLEARED))
    files = session.exec(delete(JobFile).where(col(JobFile.job_id).in_(select(JobRecord.id).where(failed)))).rowcount
    return ["The files of failed uploads were deleted too. Upload again any that you still need."] * bool(files)


def is_clearing_due(session: Session) -> bool:
    """Tell whether a removal or an erasure has yet to be cleared up after."""
    return session.get(Fact, _DUE) is not None


def clear_up(database: Database, settings: Settings, progress: Progress) -> list[str]:
    """Rewrite the database without its free space, do what else is due, and return notes for the user."""
    progress("Clearing the database's free space", 0, 0)
    database.backend.compact()
    with database.read() as session:
        is_due, unfinished = is_clearing_due(session), _unfinished(session)
    if is_due and not unfinished:
        catch_up(database, settings, progress)
    with database.write() as session:
        session.exec(delete(Fact).where(col(Fact.name) == _DUE))
    return [unfinished] if unfinished else []


def clear_up_after(done: str, database: Database, settings: Settings, progress: Progress) -> list[str]:
    """Run `clear_up`, and turn a failure into a note, since the removal or erasure itself has succeeded.

    `done` is the sentence that says so if the user interrupts.
    """
    remedy = f"{CUT_SHORT} Run `termtide compact`."
    try:
        return clear_up(database, settings, progress)
    except KeyboardInterrupt:
        logging.getLogger(__name__).warning("%s Clearing up was stopped. %s", done, remedy)
        raise
    except Exception as error:  # noqa: BLE001
        return [f"Clearing up failed: {_cause(error).rstrip('.')}. {remedy}"]


def catch_up(database: Database, settings: Settings, progress: Progress) -> None:
    """Analyse reinstated reports, find recurrences, rescore and retrain."""
    from curation.pipeline.reinstating import analyse_reinstated
    from curation.recurrences.finding import FINDING, add_shared_terms, find_recurrences
    from curation.terms.rescoring import rescore_unscored

    analyse_reinstated(database, settings, progress)
    progress(FINDING, 0, 0)
    add_shared_terms(database, find_recurrences(database))
    progress("Retraining", 0, 0)
    rescore_unscored(database)
    retrain(database, settings)


def _unfinished(session: Session) -> str | None:
    """Return a note about an unfinished rebuild or batch, if there is one."""
    if stage(session):
        return "A rebuild is unfinished. Go on with `termtide rebuild`."
    if batches := unfinished_batches(session):
        return f"The batch {batches[0].name!r} is unfinished. The next ingest finishes it, even one of the same files."
    return None


def _cause(error: Exception) -> str:
    """Return what went wrong, in one line that quotes no report."""
    known = error if isinstance(error, TermtideError) else getattr(error, "orig", None)
    return str(known or getattr(error, "strerror", None) or type(error).__name__).splitlines()[0]
