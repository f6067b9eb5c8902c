"""The results of browsing a workspace."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from curation.insight.results import Alarm
from curation.recurrences.results import RecurrenceGroup
from curation.results import Context, FiledReport, PastDecision, TermCandidate, TopicCandidate
from models.recurrence_choices import Mark, RecurrenceKind
from models.vocabulary import Kind, Origin, Status


@dataclass(frozen=True, slots=True)
class FoundReport(FiledReport):
    """A report in a list. The `excerpt` is around what was searched for, or else the report's opening."""

    excerpt: Context


@dataclass(frozen=True, slots=True)
class Mention:
    """A term in a report. The offsets count characters of its `content`."""

    start: int
    end: int
    term_id: str
    term: str
    status: Status


@dataclass(frozen=True, slots=True)
class Filing:
    """A topic that a report is in, and how it came to be there."""

    topic_id: str
    name: str
    status: Status
    confidence: float
    origin: Origin


@dataclass(frozen=True, slots=True)
class EarlierVersion:
    """A report as it was before a revision, with the batch and the file that it came in."""

    batch: str
    source: str
    date: str | None
    site: str | None
    columns: dict[str, Any]
    content: str


@dataclass(frozen=True, slots=True)
class WholeReport(FiledReport):
    """One report in full. `content` is the title, a blank line and the text.

    `topics` has the candidates that it is in, too. Its `earlier_versions` come newest first.
    """

    source: str
    content: str
    mentions: list[Mention]
    topics: list[Filing]
    earlier_versions: list[EarlierVersion]


@dataclass(frozen=True, slots=True)
class History:
    """A candidate's decisions, newest first. `counting` has the ids of those that make its status."""

    decisions: list[PastDecision]
    counting: list[int]


@dataclass(frozen=True, slots=True)
class BatchSummary:
    """A batch and its size. `accepted` and `rejected` count the terms that were decided as it offered them.

    `set_aside` says why it could not be analysed, if so.
    """

    name: str
    created_at: datetime
    finished: bool
    reports: int
    accepted: int
    rejected: int
    set_aside: str | None


@dataclass(frozen=True, slots=True)
class Tally:
    """The candidates of one kind. `recommended` counts pending ones."""

    kind: Kind
    recommended: int
    pending: int
    accepted: int
    rejected: int
    disputed: int


@dataclass(frozen=True, slots=True)
class Stretch:
    """A run of the decisions that make terms accepted or rejected, one a term, from the id `first` to `last`."""

    first: int
    last: int
    began_at: datetime
    decisions: int
    accepted: int


@dataclass(frozen=True, slots=True)
class Overview:
    """A workspace's counts. `acceptance` shows how the rate of accepted terms has moved."""

    reports: int
    terms: Tally
    topics: Tally
    acceptance: list[Stretch]


@dataclass(frozen=True, slots=True)
class Growth:
    """A recurrence that appeared or grew with a batch. `added` are the reports that the batch brought to it."""

    group: RecurrenceGroup
    added: list[str]
    is_new: bool

    @property
    def urgency(self) -> tuple[int, ...]:
        """A key that is higher for a group that needs attention sooner.

        A problem outranks accounts of one event. Then come one on a single asset, one that an analyst confirmed and
        that came back, one at a single site, and one whose reports say that it is a repeat.
        """
        group = self.group
        return (
            group.kind is RecurrenceKind.RECURRING,
            bool(group.assets),
            bool(set(group.unconfirmed).intersection(self.added)),
            len(group.sites) == 1,
            len(self.added) + (Mark.REPEATED_FAILURE in group.marks),
            group.reports,
        )


@dataclass(frozen=True, slots=True)
class Digest:
    """What a batch brought, as things stand now. `new_terms` are the best of those that no earlier batch has."""

    batch: str
    created_at: datetime
    reports: int
    new_terms: list[TermCandidate]
    new_topics: list[TopicCandidate]
    rising_topics: list[Alarm]
    appeared: list[Growth]
    grew: list[Growth]

    @property
    def recurrences(self) -> list[Growth]:
        """Those that appeared and those that grew, most urgent first."""
        return sorted(self.appeared + self.grew, key=lambda one: one.urgency, reverse=True)
