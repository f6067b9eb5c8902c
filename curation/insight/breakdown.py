"""Topics over time, or by any column."""

from curation.insight.census import Census
from curation.insight.grouping import PERIODS
from curation.insight.results import Breakdown, Group, Series
from curation.insight.scope import Scope

MOST_GROUPS = 1000


def break_down(scope: Scope, census: Census, topic: str | None) -> Breakdown:
    names = list(census.of_group)
    shown = names[-MOST_GROUPS:] if census.by in PERIODS else names[:MOST_GROUPS]
    groups = [census.of_group[name] for name in shown]

    def series(id_: str | None, name: str, reports: set[int]) -> Series:
        counts = [len(reports & group) for group in groups]
        shares = [count / max(len(group), 1) for count, group in zip(counts, groups, strict=True)]
        return Series(id_, name, len(reports), counts, shares)

    return Breakdown(
        by=census.by,
        status=scope.status,
        groups=[Group(name, len(group)) for name, group in zip(shown, groups, strict=True)],
        groups_left_out=len(names) - len(shown),
        ungrouped=len(census.ungrouped),
        series=[series(one.id, one.name, census.of_topic[one.id]) for one in scope.topics if topic in {None, one.id}]
        + ([] if topic else [series(None, "In no topic", census.unfiled)]),
    )
