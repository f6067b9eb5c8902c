"""Setting aside a batch that cannot be analysed, so that later ones go on. Its reports stay, as they were stored."""

import errno
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy.exc import OperationalError
from sqlmodel import Session, col, select

from curation.errors import BatchError, TermtideError
from curation.reports.batches import HAS_REPORTS
from models.bulk import select_in
from models.database import Database
from models.tables import Batch, Report

# A service that is restarted amid a batch counts too, so its own ingest is patient. One that only waits for it is not.
_DEATHS_FOR_OWN, _DEATHS_FOR_OTHERS = 5, 2


@contextmanager
def blaming_the_batch() -> Iterator[None]:
    """Turn what the block raises into a `BatchError`, unless it would fail any batch, as a full disk would."""
    try:
        yield
    except TermtideError, OperationalError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise BatchError(type(error).__name__) from error


class Attempts:
    """One ingest's attempts at batches, setting aside those that fail. The caller holds the ingest lock.

    `own` names the batches that this ingest added or asked for. Only their failure makes it fail.
    """

    def __init__(self, database: Database, own: Collection[str]) -> None:
        self._database, self._own = database, own
        self._failed: dict[str, BatchError] = {}

    def make[T](self, work: Callable[[Batch], T], batch: Batch) -> T | None:
        """Return what the work on the batch gives, or set the batch aside and return None."""
        if batch.name in self._failed:
            return None
        try:
            with self._counted(batch):
                return work(batch)
        except BatchError as error:
            self._failed[batch.name] = error
            self._set_aside(batch, str(error))
            return None

    def conclude(self, notes: list[str]) -> list[str]:
        """Add a note on each batch that is set aside. Raise them all as a `BatchError` if one is an own batch."""
        with self._database.read() as session:
            batches = set_aside_batches(session)
        causes = {name: error.__cause__ for name, error in self._failed.items() if name in self._own}
        warnings = [f"{what_happened(one, causes.get(one.name))} {way_out(one)}" for one in batches]
        if causes:
            raise BatchError(" ".join(warnings + notes)) from next(iter(causes.values()))
        return notes + warnings

    @contextmanager
    def _counted(self, batch: Batch) -> Iterator[None]:
        """Count an attempt until the block ends. One that kills its process, as from lack of memory, stays counted."""
        with self._database.write() as session:
            row = session.get_one(Batch, batch.id)
            if row.attempts >= (_DEATHS_FOR_OWN if batch.name in self._own else _DEATHS_FOR_OTHERS):
                raise BatchError(f"its process died or hung {row.attempts} times, perhaps from lack of memory")
            row.attempts, row.fault = row.attempts + 1, None
        try:
            yield
        finally:
            with suppress(OperationalError), self._database.write() as session:
                session.get_one(Batch, batch.id).attempts = 0

    def _set_aside(self, batch: Batch, fault: str) -> None:
        """Mark the batch, and delete its analysis so far, which later batches would read."""
        from curation.maintenance.forgetting import forget_analysis

        with self._database.lock("ranking"), self._database.write() as session:
            forget_analysis(session, batch.id)
            row = session.get_one(Batch, batch.id)
            row.fault, row.attempts = fault, 0


def set_aside_batches(session: Session) -> Sequence[Batch]:
    """Return the batches that are set aside, oldest first."""
    return session.exec(select(Batch).where(col(Batch.fault).is_not(None), HAS_REPORTS).order_by(col(Batch.id))).all()


def unfinished_holding(session: Session, fingerprints: Iterable[str]) -> list[str]:
    """Return the names of the batches that have any of those reports and are not finished, set aside or not."""
    unfinished = select(Batch.name).where(~col(Batch.has_topics))
    if session.exec(unfinished.limit(1)).first() is None:
        return []
    found = select_in(session, unfinished.join(Report).distinct(), col(Report.fingerprint), set(fingerprints))
    return sorted({name for (name,) in found})


def what_happened(batch: Batch, cause: BaseException | None = None) -> str:
    """Say why the batch is set aside. Only the `cause` may quote a report."""
    detail = f": {cause}" if cause and str(cause) else ""
    return f"The batch {batch.name!r} could not be analysed ({batch.fault}{detail}). It is stored, but set aside."


def way_out(batch: Batch) -> str:
    """Tell the user how to retry or remove a batch that is set aside."""
    command = f"termtide batches remove {shlex.quote(batch.name)}"
    return f"To try again, retry its job or ingest its files again. To take it out, run `{command}`."
