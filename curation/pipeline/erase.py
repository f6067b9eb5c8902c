"""Erasing wording, such as a person's name, from the whole workspace and its logs."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.maintenance.copies import copies_with_wording, name_copies
from curation.messages import Progress, counted
from curation.pipeline.clearing import clear_up_after, removal_locks, schedule_cleanup
from curation.settings import Settings
from curation.text.masking import Mask
from models.columns import now
from models.database import Database
from models.reports import Erasure


@dataclass(frozen=True, slots=True)
class Mentions:
    """How many reports, and how many rows of the log of decisions, have a wording."""

    reports: int
    decisions: int

    @property
    def description(self) -> str:
        return f"{counted(self.reports, 'report')} and {counted(self.decisions, 'decision')}"


@dataclass(frozen=True, slots=True)
class Erased:
    """The outcome of an erasure: where the wording was, and notes for the user. Neither quotes it."""

    mentions: Mentions
    notes: list[str]

    @property
    def summary(self) -> list[str]:
        return [f"Erased the wording. It was in {self.mentions.description}.", *self.notes]


@dataclass(frozen=True, slots=True)
class PastErasure:
    """Who erased how many wordings, and when."""

    erased_at: datetime
    erased_by: str
    wordings: int


def count_mentions(session: Session, digests: Collection[str]) -> Mentions:
    """Count the reports and the decisions that have any of the wordings with those digests."""
    from curation.maintenance.redaction import count_rows_with

    rows = count_rows_with(session, Mask(digests), "report", "decision")
    return Mentions(rows["report"], rows["decision"])


def erase(database: Database, settings: Settings, digests: Collection[str], by: str, progress: Progress) -> Erased:
    """Erase the wordings with those digests in one transaction, and record who did so."""
    from curation.maintenance.redaction import redact

    if not by.strip():
        raise InputError("The name of whoever erases the wording is empty.")
    with removal_locks(database):
        progress("Erasing the wording", 0, 0)
        with database.write() as session:
            rows, moment = redact(session, Mask(digests)), now()
            session.add_all(Erasure(digest=digest, erased_at=moment, erased_by=by) for digest in set(digests))
            notes = schedule_cleanup(session)
        notes += clear_up_after("The wording is erased.", database, settings, progress)
    notes += name_copies(copies_with_wording(database, digests))
    return Erased(Mentions(rows["report"], rows["decision"]), notes)


def past_erasures(session: Session) -> list[PastErasure]:
    """Return who erased something and when, newest first."""
    when, who = col(Erasure.erased_at), col(Erasure.erased_by)
    rows = session.exec(select(when, who, func.count()).group_by(when, who).order_by(when.desc()))
    return [PastErasure(*row) for row in rows]
