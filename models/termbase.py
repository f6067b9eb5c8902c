"""The termbase. Changes and their revisions are the truth, and are only added to. The other tables index them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, WIDE_INTEGER, Base, Moment, choice, now
from models.vocabulary import TermStatus


class Action(StrEnum):
    REVIEW = "review"
    ADD = "add"
    EDIT = "edit"
    MERGE = "merge"
    SPLIT = "split"
    REMOVE = "remove"
    IMPORT = "import"
    UNDO = "undo"


class Change(Base, table=True):
    """What one person did to the termbase at one time."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    action: Action = Field(sa_type=choice(Action))
    author: str
    summary: str
    concepts: int
    made_at: datetime = Field(default_factory=now, sa_type=Moment)
    undoes: int | None = None
    undone_by: int | None = None
    back_matter: list[Any] | None = Field(default=None, sa_type=JSON, description="What a TBX file's entries cite.")


class Concept(Base, table=True):
    """A concept's id and search keys. The row outlives a removal or merge, so that its name is never reused."""

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    name: str = Field(unique=True, description="The id that users know it by.")
    change_id: int = Field(foreign_key="change.id", description="The change that has its present revision.")
    label: str | None = Field(default=None, description="Its best term. None once it is gone.")
    sorted_as: str | None = Field(default=None, index=True)
    words: str = Field(default="", description="Its terms in all languages, in lower case, for searching.")
    subject_field: str | None = None
    discourages: bool = Field(default=False, description="Whether it has a deprecated or superseded term.")


class Revision(Base, table=True):
    """A concept as a change left it."""

    concept_id: int = Field(foreign_key="concept.id", primary_key=True)
    change_id: int = Field(foreign_key="change.id", primary_key=True, index=True)
    entry: str | None = Field(default=None, description="As `curation.termbase.entries` packs it. None if it is gone.")
    merged_into: str | None = Field(default=None, index=True)
    automatic: bool = Field(default=False, description="Verdicts made it, and nobody has worked on it.")


class Designation(Base, table=True):
    """A term of a concept. `term_id` is the id that it has as a candidate, or will once a report has it."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    concept_id: int = Field(foreign_key="concept.id", primary_key=True)
    term_id: int = Field(primary_key=True, index=True, sa_type=WIDE_INTEGER)
    key: str = Field(description="The term, folded.")
    text: str
    status: TermStatus | None = Field(default=None, sa_type=choice(TermStatus))
    language: str = Field(default="en", description="Its code. Only the languages that are analysed are indexed.")


class Broader(Base, table=True):
    """A link from a concept to a broader one."""

    concept_id: int = Field(foreign_key="concept.id", primary_key=True)
    name: str = Field(primary_key=True, index=True, description="The broader concept's.")


class SuggestionAnswer(Base, table=True):
    """A suggestion that was taken or refused. It has none of its wording, which may be a report's."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    concept_id: int = Field(foreign_key="concept.id")
    digest: str = Field(index=True, description="The suggestion's id.")
    evidence: dict[str, float] = Field(sa_type=JSON, description="The strength of each cue, to learn from.")
    taken: bool
    change_id: int | None = Field(default=None, foreign_key="change.id", description="What taking it did.")
    finishes: bool = Field(description="Whether it left nothing to ask about the concept.")
    author: str
    answered_at: datetime = Field(default_factory=now, sa_type=Moment)
