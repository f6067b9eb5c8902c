"""What experts did to topics, besides reviewing candidates. Changes and filings are truth; the rest is derived."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON
from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, Base, Moment, choice, now


class Action(StrEnum):
    CREATE = "create"
    IMPORT = "import"
    EDIT = "edit"
    MERGE = "merge"
    SPLIT = "split"
    RETIRE = "retire"
    FILE = "file"
    DECIDE = "decide"
    FACET = "facet"
    UNDO = "undo"


class TopicChange(Base, table=True):
    """One step that can be undone whole. Its decisions have its id in their source."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    action: Action = Field(sa_type=choice(Action))
    summary: str
    topic_ids: list[int] = Field(default_factory=list, sa_type=JSON)
    reviewer: str
    via: str
    source: str | None = Field(default=None, index=True, description="Its identity where it was made.")
    made_at: datetime = Field(default_factory=now, sa_type=Moment)
    undone_by: int | None = None
    applied: bool = Field(default=False, index=True, description="Whether the model's filings have followed it.")


class ExpertFiling(Base, table=True):
    """An expert's yes or no to a report being under a topic. The latest counts, unless its change was undone."""

    change_id: int = Field(foreign_key="topicchange.id", primary_key=True)
    topic_id: int = Field(foreign_key="topic.id", primary_key=True)
    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", primary_key=True, index=True)
    belongs: bool


class FacetChoice(Base, table=True):
    """The facet that a change put a topic in. The latest counts, unless its change was undone."""

    change_id: int = Field(foreign_key="topicchange.id", primary_key=True)
    topic_id: int = Field(foreign_key="topic.id", ondelete="CASCADE", primary_key=True)
    facet: str | None = Field(description="Its name, or None if the topic was taken out.")
    exclusive: bool = Field(description="Whether a report has at most one of the facet's topics.")


class Capture(Base, table=True):
    """A report that a seed drew into its topic, as an example to file others by."""

    topic_id: int = Field(foreign_key="topic.id", primary_key=True)
    position: int = Field(primary_key=True, description="The seed's place in the topic's `SeedVectors`.")
    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", primary_key=True, index=True)


class SeedVectors(Base, table=True):
    """A topic's seeds as they were last encoded, so that retraining seldom needs the encoder."""

    topic_id: int = Field(foreign_key="topic.id", primary_key=True)
    seeds: list[str] = Field(sa_type=JSON)
    vectors: bytes


class TopicOdds(Base, table=True):
    """A report's log odds of being on each accepted topic. `curation.topics.odds` has the format."""

    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", primary_key=True)
    packed: bytes


class AuditDraw(Base, table=True):
    """A report that the audit drew at random. What an expert says of it then speaks for others like it."""

    report_id: int = Field(foreign_key="report.id", ondelete="CASCADE", primary_key=True)
    place: int = Field(description="Its place in the order of drawing.")
    chance: float = Field(description="The probability that it would be drawn.")
