"""Tying a removal to the very reports that its user was asked about."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from sqlmodel import Session, col, func, select

from curation.errors import TermtideError
from curation.messages import counted
from models.bulk import select_in
from models.reports import ReportVersion
from models.tables import Report


@dataclass(frozen=True, slots=True)
class Selection:
    """How many reports a removal would take, and a digest that tells them from any that get their names later.

    A batch also takes the revisions of the `reverted` reports, and its `versions` of those that were revised since.
    """

    reports: int
    digest: str
    reverted: int
    versions: int

    @property
    def description(self) -> str:
        parts = [counted(self.reports, "report")] * bool(self.reports or not (self.reverted or self.versions))
        revised = counted(self.reverted, "other report" if self.reports else "report")
        parts += [f"the revision of {revised}"] * bool(self.reverted)
        parts += [counted(self.versions, "earlier version")] * bool(self.versions)
        return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def revisions_in(session: Session, batch_id: int | None) -> set[int]:
    """Return the batch's reports that have an earlier version."""
    return set(session.exec(select(Report.id).join(ReportVersion).where(Report.batch_id == batch_id)))


def selection(session: Session, ids: Sequence[int], batch_id: int | None, confirmed: str | None) -> Selection:
    """Describe the reports with these row ids, which are all of the batch's if one is given.

    Raise if a digest was `confirmed`, and it is not theirs.
    """
    rows = sorted(map(tuple, select_in(session, select(Report.id, Report.fingerprint), col(Report.id), ids)))
    digest = sha256(repr(rows).encode()).hexdigest()
    if confirmed not in {None, digest}:
        raise TermtideError(
            "These are no longer the reports whose removal was confirmed. Nothing was removed. "
            "If they should go too, start a new removal."
        )
    reverted = len(revisions_in(session, batch_id))
    versions = session.exec(select(func.count()).where(ReportVersion.batch_id == batch_id)).one()
    return Selection(len(rows) - reverted, digest, reverted, versions)
