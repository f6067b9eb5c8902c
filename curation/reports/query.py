"""Choosing reports by their batch, words, site, asset, date, language and columns, for every list and export."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.reports.assets import read_assets
from curation.reports.batches import batch_id
from curation.reports.conditions import Condition, check_column
from curation.reports.exclusions import COUNTED, with_wording
from curation.reports.language import checked_language
from curation.reports.sites import Sites
from curation.text.ignoring import tag_key
from curation.text.search import matching
from models.bulk import among
from models.search import Searched
from models.tables import Report
from models.vocabulary import Shown

_DATE = re.compile(r"[0-9]{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01]))?)?")


@dataclass(frozen=True, slots=True)
class Period:
    """The days from one ISO date to another. A year or a month includes all its days, and either end may be open."""

    since: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        for bound in filter(None, (self.since, self.until)):
            if not _DATE.fullmatch(bound):
                raise InputError(f"{bound!r} is not a date. Write it as YYYY, YYYY-MM or YYYY-MM-DD.")
        if self.since and self.since not in self:
            raise InputError(f"The period ends with {self.until}, before it starts with {self.since}.")

    def __contains__(self, date: str | None) -> bool:
        """Tell whether a date overlaps it. An undated report passes only if no date is asked for."""
        since, until = self.since or "", self.until or ""
        return date >= since[: len(date)] and date[: len(until)] <= until if date else not (since or until)


@dataclass(frozen=True, slots=True)
class ReportQuery:
    """The reports that pass all of these filters. By default, those are all that count.

    `search` takes words in any order, and `wording` a pattern. `where` has conditions such as "status=open".
    """

    batch: str | None = None
    search: str | None = None
    wording: str | None = None
    site: str | None = None
    asset: str | None = None
    since: str | None = None
    until: str | None = None
    where: Sequence[str] = ()
    show: Shown = Shown.COUNTED
    language: str | None = None

    def ids(self, session: Session) -> set[int]:
        """Return the row ids of the reports, or raise `InputError` if a filter is unusable."""
        period, narrowed = Period(self.since, self.until), self._in_sql(session)
        if period == Period():
            ids = set(session.exec(select(Report.id).where(*narrowed)))
        else:
            ids = {id_ for id_, date in session.exec(select(Report.id, Report.date).where(*narrowed)) if date in period}
        if self.search:
            ids &= matching(session, Searched.REPORTS, self.search)
        if self.wording:
            ids &= with_wording(session, self.wording, *narrowed)
        if self.asset:
            assets, key = read_assets(session, *narrowed), tag_key(self.asset)
            ids &= {id_ for id_, its in assets.items() if key in map(tag_key, its)}
        for condition in map(Condition.parse, [self.where] if isinstance(self.where, str) else self.where):
            check_column(session, condition.column)
            ids &= condition.reports(session, *narrowed)
        return ids

    def _in_sql(self, session: Session) -> list[Any]:
        narrowed = {Shown.COUNTED: [COUNTED], Shown.EXCLUDED: [~COUNTED], Shown.ALL: []}[Shown(self.show)]
        if self.batch is not None:
            narrowed.append(Report.batch_id == batch_id(session, self.batch))
        if self.language:
            narrowed.append(Report.language == checked_language(self.language))
        if self.site:
            narrowed.append(among(session, col(Report.site), Sites.read(session).cells_matching(self.site)))
        return narrowed
