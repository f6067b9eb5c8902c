"""Summaries, answers and named entities. Each row comes from one report, and goes when that does."""

from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, WIDE_INTEGER, Base, Moment, now


class ReportSummary(Base, table=True):
    """A report's answer to a question. Without a question, its summary."""

    __tablename__ = "reportgist"
    __table_args__ = (UniqueConstraint("report_id", "question", "generated", "model"), NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE")
    question: str = Field(index=True)
    generated: bool
    model: str
    text: str | None = Field(description="None if the report has no answer. With a low confidence, a guess.")
    evidence: str | None = Field(default=None, description="The sentence that an answer was taken from.")
    confidence: float | None = None
    created_at: datetime = Field(default_factory=now, sa_type=Moment)


class TopicLine(Base, table=True):
    """One report's line in the summary of a topic."""

    topic_id: int = Field(foreign_key="topic.id", ondelete="CASCADE", primary_key=True)
    generated: bool = Field(primary_key=True)
    position: int = Field(primary_key=True)
    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", index=True)
    model: str
    basis: str = Field(description="A hash of the ids of the reports that were read.")
    text: str


class EntityScan(Base, table=True):
    """A report that was searched for entities, whether or not it had any."""

    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", primary_key=True)
    model: str


class EntityMention(Base, table=True):
    """An entity in one report, as it is most often written and labelled there. Its id is a hash of its folded form."""

    entity_id: int = Field(primary_key=True, sa_type=WIDE_INTEGER)
    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", primary_key=True, index=True)
    text: str
    label: str
