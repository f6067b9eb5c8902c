"""Classifiers into the user's own categories, and what they said of each report."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, Base, Moment, choice, now
from models.vocabulary import Learner, Outcome


class Scheme(Base, table=True):
    """The categories of one label column, and their classifier. `curation.categories.model` has its format."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    label_column: str = Field(unique=True)
    separator: str
    learner: Learner = Field(sa_type=choice(Learner))
    terms: int | None = Field(description="How many each category has, if they are selected.")
    trained_at: datetime = Field(default_factory=now, sa_type=Moment)
    examples: int
    last_report_id: int = Field(description="The newest report that was trained on or classified.")
    categories: list[str] = Field(sa_type=JSON, description="Those that were learnt, then those that were too rare.")
    learnt: int
    cutoff: float | None
    weights: bytes


class Assignment(Base, table=True):
    """A category that a report was given, or should have been, by a classifier that had not seen it."""

    scheme_id: int = Field(foreign_key="scheme.id", ondelete="CASCADE", primary_key=True)
    category: int = Field(primary_key=True, description="Its place in the scheme's list.")
    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", primary_key=True, index=True)
    outcome: Outcome = Field(sa_type=choice(Outcome))
    confidence: float
