"""Reports that tell of one event or one problem. No row quotes a report, save a recurrence's shared terms."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, Base, Moment, choice, now
from models.recurrence_choices import Mark, RecurrenceKind, Ruling, Standing, Tie


class Profile(Base, table=True):
    """The features that a report is compared by. `curation.recurrences.profiles` has the formats."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    report_id: int = Field(foreign_key="report.id", unique=True, ondelete="CASCADE")
    event_date: str | None = Field(default=None, description="The first day that its text names.")
    times: str | None = Field(default=None, description="The clock times that it names, in minutes from midnight.")
    past: float = Field(description="The share of its verbs in the past tense. The rest tell how things stand.")
    features: bytes
    vector: bytes


class Neighbourhood(Base, table=True):
    """A report's nearest neighbours. They are stored apart from its profile, since later batches rewrite them."""

    report_id: int = Field(foreign_key="report.id", primary_key=True, ondelete="CASCADE")
    neighbours: bytes
    history: int = Field(description="How many reports there were when it was last compared with all of them.")


class Cue(Base, table=True):
    """A sentence that shows one of the marks of a recurring anomaly."""

    report_id: int = Field(foreign_key="report.id", primary_key=True, ondelete="CASCADE")
    mark: Mark = Field(sa_type=choice(Mark), primary_key=True)
    start: int
    end: int
    suffices: bool = Field(description="If not, it counts only beside another report's: one waiver is no repeat.")


class Citation(Base, table=True):
    """A mention of what may be another report's id, with its sentence. That report may come in a later batch."""

    report_id: int = Field(foreign_key="report.id", primary_key=True, ondelete="CASCADE")
    reference: str = Field(primary_key=True)
    start: int
    end: int
    repeats: bool = Field(description="Whether the sentence says that it has happened before.")


class Recurrence(Base, table=True):
    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    kind: RecurrenceKind = Field(sa_type=choice(RecurrenceKind))
    status: Standing = Field(default=Standing.PENDING, sa_type=choice(Standing), index=True)
    merged_into: int | None = Field(default=None, foreign_key="recurrence.id")
    score: float = 0.0
    terms: list[str] = Field(default_factory=list, sa_type=JSON)


class Occurrence(Base, table=True):
    """A report in a recurrence."""

    recurrence_id: int = Field(foreign_key="recurrence.id", primary_key=True)
    report_id: int = Field(foreign_key="report.id", primary_key=True, index=True, ondelete="CASCADE")
    batch_id: int | None = Field(
        foreign_key="batch.id", index=True, ondelete="SET NULL", description="The batch with which it joined."
    )
    confirmed: bool = Field(default=False, description="Whether it was there when an analyst confirmed the group.")
    left_out: bool = Field(default=False, description="An analyst said that it does not belong, so it is no member.")


class Link(Base, table=True):
    """Two reports of a recurrence. In a citation the first cites the second."""

    recurrence_id: int = Field(foreign_key="recurrence.id", primary_key=True)
    first_id: int = Field(foreign_key="report.id", primary_key=True, index=True, ondelete="CASCADE")
    second_id: int = Field(foreign_key="report.id", primary_key=True, index=True, ondelete="CASCADE")
    tie: Tie = Field(sa_type=choice(Tie))
    similarity: float


class RecurrenceDecision(Base, table=True):
    """An analyst's decision on a recurrence. The table is append-only."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    recurrence_id: int = Field(foreign_key="recurrence.id", index=True)
    ruling: Ruling = Field(sa_type=choice(Ruling))
    kind: RecurrenceKind = Field(sa_type=choice(RecurrenceKind))
    reviewer: str
    via: str
    reports: int = Field(description="How many the group had.")
    decided_at: datetime = Field(default_factory=now, sa_type=Moment)
