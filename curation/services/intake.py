"""Reading files for a workspace, and saying what an ingest would make of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from curation.files.sources import Upload
from curation.host import reproducible
from curation.messages import Progress, batches_named, silently
from curation.pipeline.ingest import ingest
from curation.reports.batches import plan_batches
from curation.reports.changes import Fate, find_changes
from curation.reports.choosing import recall
from curation.reports.incoming import Incoming, Layout, Reading, Remark, summarised
from curation.reports.language import report_languages
from curation.reports.options import AS_FOUND, ReadingOptions
from curation.reports.reading import read_reports
from curation.results import Ingested
from curation.settings import Settings
from curation.text.languages import ENGLISH, LANGUAGES
from models.database import Database


@dataclass(frozen=True, slots=True)
class ReadReport:
    """An incoming report, and what an ingest would make of it. `batch` is None if it would join none."""

    id: str
    status: Fate
    batch: str | None
    date: str | None
    site: str | None
    title: str | None
    text: str
    place: str
    language: str


@dataclass(frozen=True, slots=True)
class Preview:
    """What an ingest would do.

    `batches` has the number of reports that each would get, and `reports` may be cut short.
    """

    layouts: list[Layout]
    remarks: list[Remark]
    batches: dict[str, int]
    new: int
    revised: int
    updated: int
    known: int
    outdated: int
    removed: int
    reports: list[ReadReport]

    @property
    def summary(self) -> list[str]:
        return summarised(self.layouts, self.remarks)

    @property
    def outcome(self) -> str:
        rarer = {"updated": self.updated, "outdated": self.outdated, "removed": self.removed}
        counts = f"{self.new:,} new, {self.revised:,} revised"
        counts += "".join(f", {count:,} {fate}" for fate, count in rarer.items() if count)
        made = batches_named([*self.batches]) if self.batches else "no batch"
        return f"Reports: {counts} and {self.known:,} known. An ingest would make {made}."


@reproducible
class Intake:
    """An ingest in steps: `read`, then `preview` or `ingest`. Only the last changes the workspace."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def read(self, sources: Sequence[str | Path | Upload], options: ReadingOptions = AS_FOUND) -> Reading:
        """Read reports from files, folders or uploads, using what the workspace remembers of earlier files."""
        with self._database.read() as session:
            memory, languages = recall(session), report_languages(session)
        return read_reports(sources, options, memory, next((one for one in languages if one in LANGUAGES), ENGLISH))

    def preview(self, reading: Reading, batch: str | None = None, limit: int | None = None) -> Preview:
        """Return what an ingest would do, without loading a model. It refuses what an ingest would refuse."""
        with self._database.read() as session:
            changes = find_changes(session, reading)
            batches = plan_batches(session, changes.reports, batch, reading)
        batch_of = {key: name for name, reports in batches.items() for key in reports}

        def described(report: Incoming, outcome: tuple[str, Fate]) -> ReadReport:
            key, fate = outcome
            stored, name = (changes.reports[key], batch_of[key]) if fate in {"new", "revised"} else (report, None)
            date, site, title = map(stored.fields.get, ("date", "site", "title"))
            return ReadReport(stored.name, fate, name, date, site, title, report.text, report.place, report.language)

        return Preview(
            layouts=reading.layouts,
            remarks=reading.remarks + changes.remarks,
            batches={name: len(reports) for name, reports in batches.items()},
            reports=[*map(described, reading.reports[:limit], changes.fates[:limit], strict=True)],
            **{fate: changes.count(fate) for fate in get_args(Fate)},
        )

    def ingest(self, reading: Reading, batch: str | None = None, progress: Progress = silently) -> Ingested:
        """Store and analyse the new and revised reports of a reading."""
        return ingest(self._database, self._settings, reading, batch, progress)
