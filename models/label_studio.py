"""What was last seen in Label Studio. Derived: without it, the next sync reads every task again."""

from datetime import datetime

from sqlalchemy import JSON, ColumnElement, Index
from sqlmodel import Field, col

from models.columns import NEVER_REUSE_IDS, Base, Moment, choice
from models.vocabulary import Kind, Screen


class ReviewProject(Base, table=True):
    """The Label Studio project of one screen, which for terms has one for each language.

    Times here and in `ReviewTask` are by Label Studio's clock.
    """

    screen: Screen = Field(primary_key=True, sa_type=choice(Screen))
    language: str = Field(default="en", primary_key=True, description="English for the screens that take every one.")
    id: int
    created_at: datetime = Field(sa_type=Moment, description="Tells it from another server's project with its id.")
    setup: str = Field(default="", description="A digest of the screen and settings that it was last given.")
    read_until: datetime = Field(sa_type=Moment)

    @property
    def has_task(self) -> ColumnElement[bool]:
        """The condition that a `ReviewTask` is in this project."""
        return (col(ReviewTask.screen) == self.screen) & (col(ReviewTask.language) == self.language)


class ReviewTask(Base, table=True):
    """A Label Studio task, as the last sync saw it."""

    __table_args__ = (Index(None, "screen", "waiting"),)

    screen: Screen = Field(primary_key=True, sa_type=choice(Screen))
    id: int = Field(primary_key=True)
    language: str = Field(default="en", description="Its project's.")
    candidates: list[str] = Field(sa_type=JSON, description="Empty for a task that somebody else put in the project.")
    created_at: datetime = Field(sa_type=Moment)
    updated_at: datetime = Field(sa_type=Moment)
    waiting: bool = Field(description="It has no annotation other than skips, and is in the queue.")
    archived: bool = Field(default=False, description="It has no such annotation, and was taken out of the queue.")
    skipped_at: datetime | None = Field(sa_type=Moment)
    edition: str = Field(description="Changes when its screen must be sent again.")
    prediction_id: int | None
    priority: float | None = Field(description="Its prediction's score. The lowest is served first.")
    suggestion: str


class Retraction(Base, table=True):
    """The outbox: candidates whose tasks may quote a report that is gone. The next sync rewrites those tasks."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    kind: Kind = Field(sa_type=choice(Kind))
    candidate_ids: bytes
