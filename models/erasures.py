"""Wording that an admin had erased from the whole workspace."""

from datetime import datetime

from sqlmodel import Field

from models.columns import Base, Moment, now


class Erasure(Base, table=True):
    """Who erased a wording and when, with a digest to recognise it by. `curation.keeping.masking` has that format."""

    digest: str = Field(primary_key=True)
    erased_at: datetime = Field(default_factory=now, primary_key=True, sa_type=Moment)
    erased_by: str
