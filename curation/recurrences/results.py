"""The results of queries for recurrences and similar reports."""

from dataclasses import dataclass
from datetime import datetime

from models.recurrence_choices import Mark, RecurrenceKind, Ruling, Standing, Tie


@dataclass(frozen=True, slots=True)
class RecurrenceGroup:
    """A group of reports about one recurring problem or one event, in order of time.

    `unconfirmed` are those that joined after an analyst confirmed it. `score` is the sum of the similarities that join
    it, so it grows with both its size and its tightness. `assets` are those that all of its reports are about.
    """

    id: str
    kind: RecurrenceKind
    status: Standing
    name: str
    score: float
    terms: list[str]
    marks: list[Mark]
    sites: list[str]
    first_date: str | None
    last_date: str | None
    report_ids: list[str]
    unconfirmed: list[str]
    assets: list[str]

    @property
    def reports(self) -> int:
        return len(self.report_ids)


@dataclass(frozen=True, slots=True)
class Account:
    """A report in a group. `date` is the first day that its text names, or else the report's own date."""

    id: str
    title: str | None
    date: str | None
    site: str | None
    confirmed: bool


@dataclass(frozen=True, slots=True)
class Stretch:
    """Part of a passage. It is `shared` if the other side has its words too."""

    text: str
    shared: bool


@dataclass(frozen=True, slots=True)
class Connection:
    """Two reports and the passages that link them. In a citation the first cites the second."""

    first: str
    second: str
    tie: Tie
    similarity: float
    first_passage: list[Stretch]
    second_passage: list[Stretch]


@dataclass(frozen=True, slots=True)
class Flag:
    """A sentence of a report that bears a mark of a recurring anomaly."""

    report_id: str
    mark: Mark
    sentence: str


@dataclass(frozen=True, slots=True)
class PastRuling:
    """An analyst's ruling on a group. `reports` is how many the group had then."""

    id: int
    ruling: Ruling
    kind: RecurrenceKind
    reviewer: str
    via: str
    reports: int
    decided_at: datetime


@dataclass(frozen=True, slots=True)
class WholeRecurrence(RecurrenceGroup):
    """A group with its timeline, links, marked sentences and decisions.

    `links` are the strongest, if there are very many. `decisions` are newest first.
    """

    timeline: list[Account]
    links: list[Connection]
    flags: list[Flag]
    left_out: list[str]
    decisions: list[PastRuling]


@dataclass(frozen=True, slots=True)
class SimilarReport:
    """A report found by a search for similar ones.

    `words` are those that weigh most in the match, as this report has them, and `passage` has most of them.
    """

    id: str
    title: str | None
    date: str | None
    site: str | None
    score: float
    words: list[str]
    passage: list[Stretch]

    @property
    def sentence(self) -> str:
        return "".join(stretch.text for stretch in self.passage)


@dataclass(frozen=True, slots=True)
class Similar:
    """The reports most similar to a query, and how the query was read.

    `corrected` has the word that each typo was taken for, and `widened` each phrase's other names.
    """

    reports: list[SimilarReport]
    corrected: dict[str, str]
    widened: dict[str, list[str]]
