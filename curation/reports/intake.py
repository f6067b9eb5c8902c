"""Reading files for a workspace, and saying what an ingest would make of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from curation.files.sources import Upload
from curation.host import reproducible
from curation.ingestion import ingest
from curation.plurals import batches_named
from curation.progress import Progress, silently
from curation.reports.batches import plan_batches
from curation.reports.changes import find_changes
from curation.reports.choosing import recall
from curation.reports.incoming import Incoming, Layout, Reading, Remark, summarised
from curation.reports.options import AS_FOUND, ReadingOptions
from curation.reports.reading import read_reports
from curation.results import Ingested
from curation.settings import Settings
from models.database import Database

Fate = Literal["new", "revised", "known"]


@dataclass(frozen=True, slots=True)
class ReadReport:
    """A made-up id gets an ending, when it is stored, if another report has it."""

    id: str
    status: Fate
    batch: str | None
    date: str | None
    site: str | None
    title: str | None
    text: str
    place: str


@dataclass(frozen=True, slots=True)
class Preview:
    """`batches` has the number of reports that each would get. `reports` may be only the first."""

    layouts: list[Layout]
    remarks: list[Remark]
    batches: dict[str, int]
    new: int
    revised: int
    known: int
    reports: list[ReadReport]

    @property
    def summary(self) -> list[str]:
        return summarised(self.layouts, self.remarks)

    @property
    def outcome(self) -> str:
        counts = f"{self.new:,} new, {self.revised:,} revised and {self.known:,} known"
        made = batches_named([*self.batches]) if self.batches else "no batch"
        return f"Reports: {counts}. An ingest would make {made}."


@reproducible
class Intake:
    """`read`, then `preview` or `ingest`. Only the last changes the workspace."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def read(self, sources: Sequence[str | Path | Upload], options: ReadingOptions = AS_FOUND) -> Reading:
        with self._database.read() as session:
            memory = recall(session)
        return read_reports(sources, options, memory)

    def preview(self, reading: Reading, batch: str | None = None, limit: int | None = None) -> Preview:
        """Refuses what an ingest would refuse, and loads no model."""
        with self._database.read() as session:
            changes = find_changes(session, reading)
            batches = plan_batches(session, changes.reports, batch, reading)
        fates = {id(one): (name, key) for name, reports in batches.items() for key, one in reports.items()}

        def described(report: Incoming) -> ReadReport:
            name, key = fates.get(id(report), (None, ""))
            date, site, title = map(report.fields.get, ("date", "site", "title"))
            fate: Fate = "revised" if key in changes.replaced else "new" if key else "known"
            return ReadReport(report.name, fate, name, date, site, title, report.text, report.place)

        sizes, revised = {name: len(reports) for name, reports in batches.items()}, len(changes.replaced)
        counts = len(changes.reports) - revised, revised, changes.known
        return Preview(reading.layouts, reading.remarks, sizes, *counts, [*map(described, reading.reports[:limit])])

    def ingest(self, reading: Reading, batch: str | None = None, progress: Progress = silently) -> Ingested:
        return ingest(self._database, self._settings, reading, batch, progress)
