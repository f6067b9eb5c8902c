"""What was worked out about the topics, and the corpus that their coherence can be measured against."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, Base, Moment, now


class Study(Base, table=True):
    """The latest answer to a question. It holds words and ids of reports, and can be made again."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    question: str = Field(unique=True, description="A hash of what was asked.")
    kind: str
    basis: str = Field(description="A hash of what the answer depends on.")
    made_at: datetime = Field(default_factory=now, sa_type=Moment)
    result: Any = Field(sa_type=JSON)


class ReferenceText(Base, table=True):
    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    words: str = Field(description="Folded, between spaces.")
