"""What was last seen in Label Studio. Derived: without it, the next sync reads every task again."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from models.columns import Moment, choice
from models.vocabulary import Kind


class ReviewProject(SQLModel, table=True):
    """Times here and in `ReviewTask` are by Label Studio's clock."""

    kind: Kind = Field(primary_key=True, sa_type=choice(Kind))
    id: int
    created_at: datetime = Field(sa_type=Moment, description="Tells it from another server's project with its id.")
    setup: str = Field(default="", description="A digest of the screen and settings that it was last given.")
    read_until: datetime = Field(sa_type=Moment)


class ReviewTask(SQLModel, table=True):
    __table_args__ = (Index(None, "kind", "waiting"),)

    kind: Kind = Field(primary_key=True, sa_type=choice(Kind))
    id: int = Field(primary_key=True)
    candidate: str | None = Field(description="None for a task that somebody else put in the project.")
    updated_at: datetime = Field(sa_type=Moment)
    waiting: bool = Field(description="It has no annotation, other than skips.")
    skipped_at: datetime | None = Field(sa_type=Moment)
    edition: str = Field(description="Changes when its screen must be sent again.")
    prediction_id: int | None
    priority: float | None = Field(description="Its prediction's score. The lowest is served first.")
    suggestion: str
