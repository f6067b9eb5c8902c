"""What a batch overwrote of the work on earlier ones, kept so that removing the batch can put it back."""

from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field

from models.columns import Base


class Supersession(Base, table=True):
    """A topic candidate that a batch's own candidates replaced."""

    batch_id: int = Field(foreign_key="batch.id", primary_key=True, ondelete="CASCADE")
    topic_id: int = Field(foreign_key="topic.id", primary_key=True)


class NeighbourhoodSnapshot(Base, table=True):
    """A report's neighbours as they were before a batch changed them."""

    batch_id: int = Field(foreign_key="batch.id", primary_key=True, ondelete="CASCADE")
    report_id: int = Field(primary_key=True)
    neighbours: bytes
    history: int


class RecurrenceSnapshot(Base, table=True):
    """The rows of a recurrence as they were before a batch changed them."""

    batch_id: int = Field(foreign_key="batch.id", primary_key=True, ondelete="CASCADE")
    recurrence_id: int = Field(primary_key=True)
    recurrence: dict[str, Any] = Field(sa_type=JSON)
    occurrences: list[dict[str, Any]] = Field(sa_type=JSON)
    links: list[dict[str, Any]] = Field(sa_type=JSON)
