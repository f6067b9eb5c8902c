"""What a workspace keeps of revisions, removals and erasures, and the generation counter that each moves on."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, Session

from models.columns import Base, Moment, now
from models.tables import Fact, content_of

_GENERATION = "era"


class RemovedReport(Base, table=True):
    """Digests by which one version of a removed report is recognised. They hold none of its wording."""

    fingerprint: str = Field(primary_key=True)
    field_digests: str = Field(primary_key=True, description="Of its title, date and site, with commas between.")
    batch_digest: str = Field(primary_key=True, description="Of the batch that it went with. Empty if removed by id.")
    text_digest: str
    id_digest: str = Field(description="Of its own id. Empty if its id was made up from its file.")
    path_digest: str = Field(description="Of its file's path.")

    @property
    def fields(self) -> list[str]:
        """The digests of its title, date and site."""
        return self.field_digests.split(",")


class ReportVersion(Base, table=True):
    """A report as it was before a revision. It goes with the report, or with the batch that it came in."""

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False}, description="The row that it had.")
    report_id: int = Field(foreign_key="report.id", index=True, ondelete="CASCADE")
    batch_id: int = Field(foreign_key="batch.id", index=True, ondelete="CASCADE")
    fingerprint: str = Field(index=True)
    has_id: bool
    text_digest: str
    source: str
    title: str | None = None
    date: str | None = None
    date_order: str | None = None
    date_is_of_event: bool
    site: str | None = None
    language: str
    language_is_assumed: bool
    columns: dict[str, Any] = Field(sa_type=JSON)
    text: str

    @property
    def content(self) -> str:
        """The title, a blank line and the text, as a report has them."""
        return content_of(self.title, self.text)


class ColumnUpdate(Base, table=True):
    """A change to a stored report's other columns, kept so that removing its batch can take it back."""

    batch_id: int = Field(foreign_key="batch.id", primary_key=True, ondelete="CASCADE")
    report_id: int = Field(foreign_key="report.id", primary_key=True, index=True, ondelete="CASCADE")
    before: dict[str, Any] = Field(sa_type=JSON, description="The changed columns. An empty one is None.")
    after: dict[str, Any] = Field(sa_type=JSON)


class ReplacedValue(Base, table=True):
    """A value that one of a report's other columns had before a batch, by which an older export is recognised."""

    report_id: int = Field(foreign_key="report.id", primary_key=True, ondelete="CASCADE")
    digest: str = Field(primary_key=True, description="Of the column's name and the value, which may be empty.")
    batch_id: int = Field(foreign_key="batch.id", primary_key=True, ondelete="CASCADE")


class SeenExport(Base, table=True):
    """A table that has been ingested, by a digest of all its rows."""

    digest: str = Field(primary_key=True)


class Erasure(Base, table=True):
    """Who erased a wording and when, with a digest to recognise it by. `curation.text.masking` has that format."""

    digest: str = Field(primary_key=True)
    erased_at: datetime = Field(default_factory=now, primary_key=True, sa_type=Moment)
    erased_by: str


def generation(session: Session) -> int:
    """Return a counter that changes whenever reports, or their analyses, are discarded or restored."""
    fact = session.get(Fact, _GENERATION)
    return int(fact.value) if fact else 0


def next_generation(session: Session, replaced: int = 0) -> None:
    """Raise the counter. A restore passes the generation that it `replaced`, so that no number comes twice."""
    session.merge(Fact(name=_GENERATION, value=max(generation(session), replaced) + 1))
