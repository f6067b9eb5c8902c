"""Counting each topic's reports by period, or by the values of any column."""

from functools import cache

from curation.insight.census import Census
from curation.insight.results import Breakdown, Group, Series
from curation.reports.grouping import PERIODS
from curation.topics.scope import Scope

MOST_GROUPS = 1000


def break_down(scope: Scope, census: Census, topic: str | None) -> Breakdown:
    """Return the count and share of each topic, or of one, in each of the census's groups."""
    names = list(census.of_group)
    shown = names[-MOST_GROUPS:] if census.by in PERIODS else names[:MOST_GROUPS]
    groups = [census.of_group[name] for name in shown]

    @cache
    def known_sizes(first: int) -> list[int]:
        return [sum(report >= first for report in group) for group in groups]

    def series(id_: str | None, name: str, reports: set[int], first: int = 0) -> Series:
        known = {report for report in reports if report >= first}
        sizes = zip(groups, known_sizes(first), strict=True)
        shares = [len(known & group) / size if size else None for group, size in sizes]
        return Series(id_, name, len(reports), [len(reports & group) for group in groups], shares)

    topics = [one for one in scope.topics if topic in {None, one.id}]
    return Breakdown(
        by=census.by,
        status=scope.status,
        groups=[Group(name, len(group)) for name, group in zip(shown, groups, strict=True)],
        groups_left_out=len(names) - len(shown),
        ungrouped=len(census.ungrouped),
        partly_filed=census.partly_filed(topics),
        series=[series(one.id, one.name, census.of_topic[one.id], one.known_from) for one in topics]
        + ([] if topic else [series(None, "In no topic", census.unfiled)]),
    )
