"""The results of counting topics' reports: rises, breakdowns and comparisons with categories."""

from dataclasses import dataclass

from models.vocabulary import Status

SUPPORT = 5
BASELINE_PERIODS = 8


@dataclass(frozen=True, slots=True)
class Rising:
    """A topic whose share rose in a period.

    `baseline` has the periods that it is compared with. `q_value` is p, corrected for the number of topics.
    """

    topic_id: str
    topic: str
    period: str
    reports: int
    share: float
    baseline: list[str]
    baseline_reports: int
    baseline_share: float
    q_value: float


@dataclass(frozen=True, slots=True)
class Risings:
    """The topics that rose, in every period.

    `latest` is the last period that has reports. `partly_filed` is as in a `Breakdown`.

    `newly_found` topics seem to rise only through the reports that they were proposed with, so nothing shows yet
    whether the subject is new or was only noticed then.
    """

    by: str
    latest: str | None
    partly_filed: int
    rising: list[Rising]
    newly_found: list[Rising]

    @property
    def now(self) -> list[Rising]:
        return [one for one in self.rising if one.period == self.latest]


@dataclass(frozen=True, slots=True)
class FalseAlarms:
    """The share of the periods in which any topic is flagged: with the `real` dates, and with `shuffled` ones."""

    by: str
    periods: int
    shuffles: int
    real: float
    shuffled: float


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    reports: int


@dataclass(frozen=True, slots=True)
class Series:
    """A topic's `counts` in each of the breakdown's groups, and its `shares` of their reports.

    A share is of the reports that were checked against the topic, and None where none was.
    The reports that are in no topic have a series without a `topic_id`.
    """

    topic_id: str | None
    topic: str
    reports: int
    counts: list[int]
    shares: list[float | None]


@dataclass(frozen=True, slots=True)
class Cell:
    """One topic's count and share in one group."""

    topic_id: str | None
    topic: str
    group: str
    reports: int
    share: float | None


@dataclass(frozen=True, slots=True)
class Breakdown:
    """The topics' reports, counted by period or by a column's values.

    `ungrouped` counts the reports with no value to group them by. `groups_left_out` are the smallest, or oldest.
    `partly_filed` counts the topics that some reports have not been checked against.
    """

    by: str
    status: Status
    groups: list[Group]
    groups_left_out: int
    ungrouped: int
    partly_filed: int
    series: list[Series]

    @property
    def cells(self) -> list[Cell]:
        return [
            Cell(one.topic_id, one.topic, group.name, count, share)
            for one in self.series
            for group, count, share in zip(self.groups, one.counts, one.shares, strict=True)
        ]


@dataclass(frozen=True, slots=True)
class Overlap:
    """The reports that a topic and a category share.

    `of_topic` is their share of the topic's categorised reports, and `of_category` of the category's.
    """

    topic_id: str
    topic: str
    category: str
    reports: int
    of_topic: float
    of_category: float


@dataclass(frozen=True, slots=True)
class Category:
    """How the topics cover one category.

    `uncovered` counts its reports that are in no topic. `topics` are those that have the most of it.
    """

    name: str
    reports: int
    uncovered: int
    topics: list[Overlap]


@dataclass(frozen=True, slots=True)
class Comparison:
    """How well the topics match the categories that the reports came with.

    `purity` is the share of filings that are of their topic's main category. `topics` has that for each topic.
    `agreement` is the adjusted mutual information: 0 by chance, and 1 where topics and categories are the same.
    """

    by: str
    status: Status
    purity: float | None
    agreement: float | None
    categories: list[Category]
    topics: list[Overlap]
