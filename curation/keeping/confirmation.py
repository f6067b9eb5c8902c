"""Tying a removal to the very reports that its user was asked about."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from sqlmodel import Session, col, select

from curation.errors import TermtideError
from models.bulk import select_in
from models.tables import Report


@dataclass(frozen=True, slots=True)
class Selection:
    """How many reports a removal would take, and a digest that tells them from any that get their names later."""

    reports: int
    digest: str


def selection(session: Session, ids: Sequence[int], confirmed: str | None = None) -> Selection:
    """Describe the reports with these row ids. Raise if a digest was `confirmed`, and it is not theirs."""
    rows = sorted(map(tuple, select_in(session, select(Report.id, Report.fingerprint), col(Report.id), ids)))
    digest = sha256(repr(rows).encode()).hexdigest()
    if confirmed not in {None, digest}:
        raise TermtideError(
            "These are no longer the reports whose removal was confirmed. Nothing was removed. "
            "If they should go too, start a new removal."
        )
    return Selection(len(rows), digest)
