"""The results of counting topics' reports: alarms, breakdowns, trend reports and comparisons with categories."""

from dataclasses import dataclass

from curation.reports.rules import RuleSummary
from curation.topics.steering.results import TopicQuality
from models.vocabulary import Status

# What `by` starts with when the groups are a facet's topics.
FACET = "facet:"
# A change is flagged only if an analyst would act on it: enough reports, and half as much again.
SUPPORT, LEAST_RATIO = 5, 1.5
# Two years of quarters. A longer baseline would hold an old peak against a topic for good.
BASELINE_PERIODS = 8
FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True, slots=True)
class Alarm:
    """A topic whose share rose or fell in a period.

    `baseline` has the periods that it is compared with. `q_value` is p, corrected for the number of topics. The shares
    are estimates, while `reports` and `baseline_reports` count what is filed. `baseline_estimate` is the estimated
    count in an average period of the baseline.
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
    estimate: float
    low: float
    high: float
    baseline_estimate: float

    @property
    def is_in_count(self) -> bool:
        """Tell whether the count moved as the share did. If not, the other reports became fewer or more."""
        if self.share > self.baseline_share:
            return self.low > self.baseline_estimate
        return self.high < self.baseline_estimate


@dataclass(frozen=True, slots=True)
class Alarms:
    """The topics that rose or fell, in every period.

    `latest` is the last period that has reports. The topics that are `partly_filed` are not tested.

    `newly_found` topics seem to rise, and those `found_earlier` to fall, only through the reports that they were
    proposed with. So nothing shows yet whether the subject changed, or was only noticed best at that time.
    """

    by: str
    latest: str | None
    partly_filed: int
    rising: list[Alarm]
    falling: list[Alarm]
    newly_found: list[Alarm]
    found_earlier: list[Alarm]

    @property
    def now(self) -> list[Alarm]:
        """Return the rises in the latest period."""
        return [one for one in self.rising if one.period == self.latest]

    @property
    def falling_now(self) -> list[Alarm]:
        return [one for one in self.falling if one.period == self.latest]

    def flags(self, topic_id: str | None, *, counts: bool = False) -> dict[str, str]:
        """Return "rising" or "falling" by period for this topic's flags, or for those that its `counts` show too."""
        both = {"rising": self.rising, "falling": self.falling}
        return {
            one.period: word
            for word, some in both.items()
            for one in some
            if one.topic_id == topic_id and (one.is_in_count or not counts)
        }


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
    """A topic's `counts` of filed reports in each of the breakdown's groups, and their `shares` of the groups.

    A share is of the reports that were tried against the topic, and None where none was. `estimates` are of the true
    counts, with 95% intervals from `lows` to `highs`. Only an accepted topic has them, once all reports are filed.
    The reports that are in no topic have a series without a `topic_id`.
    """

    topic_id: str | None
    topic: str
    reports: int
    counts: list[int]
    shares: list[float | None]
    estimates: list[float | None]
    lows: list[float | None]
    highs: list[float | None]

    def cells(self, groups: list[Group]) -> list[Cell]:
        columns = zip(groups, self.counts, self.shares, self.estimates, self.lows, self.highs, strict=True)
        return [Cell(self.topic_id, self.topic, group.name, *figures) for group, *figures in columns]


@dataclass(frozen=True, slots=True)
class Cell:
    """One topic's filed reports in one group, their share, and the estimated true count with its 95% interval."""

    topic_id: str | None
    topic: str
    group: str
    reports: int
    share: float | None
    estimate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class Breakdown:
    """The topics' reports, counted by period, by a column's values, or by a facet's topics.

    Of the `reports` that count, the `ungrouped` have no value to group them by. Not among them are those that were
    `excluded`, `repeated` accounts of one event, and those `waiting` in an unfinished batch. `groups_left_out` are the
    smallest, or oldest. `partly_filed` counts the topics that some reports have not been tried against.
    """

    by: str
    status: Status
    facet: str | None
    groups: list[Group]
    groups_left_out: int
    reports: int
    ungrouped: int
    excluded: int
    repeated: int
    waiting: int
    partly_filed: int
    series: list[Series]

    @property
    def cells(self) -> list[Cell]:
        return [cell for one in self.series for cell in one.cells(self.groups)]

    @property
    def sizes(self) -> dict[str, int]:
        return {group.name: group.reports for group in self.groups}

    @property
    def is_cross_table(self) -> bool:
        return self.by.startswith(FACET)


@dataclass(frozen=True, slots=True)
class TrendReport:
    """A breakdown of accepted topics, with what its reader needs to judge it. Only periods have `alarms`.

    `dates` are the first and the last event date, which tell whether a period at either end is incomplete.
    `rules` are those that exclude reports from the count.
    """

    breakdown: Breakdown
    alarms: Alarms | None
    quality: list[TopicQuality]
    dates: tuple[str, str] | None
    rules: list[RuleSummary]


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
