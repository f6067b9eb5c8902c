"""The index that searches go through. It is plain rows, so that every database searches alike."""

from enum import StrEnum

from sqlalchemy import Index
from sqlmodel import Field

from models.columns import Base, choice


class Searched(StrEnum):
    TERMS = "terms"
    REPORTS = "reports"


class Posting(Base, table=True):
    """The terms or reports, of those stored together, that have a word. `curation.text.search` has the format."""

    __table_args__ = (Index(None, "searched", "word"),)

    id: int = Field(default=None, primary_key=True)
    searched: Searched = Field(sa_type=choice(Searched))
    word: bytes = Field(description="UTF-8, since PostgreSQL's order of text does not keep a prefix's words together.")
    ids: bytes
