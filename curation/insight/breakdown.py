"""Counting each topic's reports by period, or by any column. An event counts once, however many reports tell of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from sqlmodel import Session, col, select

from curation.insight.results import Breakdown, Group, Series
from curation.reports.grouping import PERIODS, group_reports
from curation.topics.scope import Scope, Subject
from models.recurrence_choices import RecurrenceKind
from models.recurrences import Occurrence, Recurrence
from models.tables import Report

MOST_GROUPS = 1000


@dataclass(frozen=True, slots=True)
class Census:
    """The ids of the reports to count: all of them, by group and by topic.

    Of several confirmed accounts of one event, the first stands for it in all their topics.
    """

    by: str
    reports: set[int]
    of_group: dict[str, set[int]]
    of_topic: dict[str, set[int]]

    @classmethod
    def take(cls, session: Session, scope: Scope, by: str | None) -> Self:
        """Collect the reports of each topic in the scope, and group all reports by a period or a column."""
        grouping, first = group_reports(session, by), repeated_accounts(session)
        reports = {first.get(id_, id_) for id_ in session.exec(select(Report.id))}
        of_group: dict[str, set[int]] = {group: set() for group in grouping.groups}
        for report in reports:
            for group in grouping.of_report.get(report, ()):
                of_group[group].add(report)
        of_topic = {topic.id: {first.get(id_, id_) for id_ in topic.reports} for topic in scope.topics}
        return cls(grouping.by, reports, of_group, of_topic)

    @property
    def unfiled(self) -> set[int]:
        return self.reports.difference(*self.of_topic.values())

    @property
    def ungrouped(self) -> set[int]:
        return self.reports.difference(*self.of_group.values())

    def partly_filed(self, topics: Sequence[Subject]) -> int:
        """Count the topics that some reports have not been checked against."""
        oldest = min(self.reports, default=None)
        return sum(oldest is not None and topic.known_from > oldest for topic in topics)

    def chosen(self, topic: str | None, groups: Sequence[str], unfiled: bool, ungrouped: bool) -> list[int]:
        """Return the ids of the reports that pass all the filters, newest first."""
        ids = self.of_topic[topic] if topic else self.reports
        if groups:
            ids = ids & set[int]().union(*(self.of_group.get(group, ()) for group in groups))
        return sorted(ids & (self.unfiled if unfiled else ids) & (self.ungrouped if ungrouped else ids), reverse=True)


def repeated_accounts(session: Session) -> dict[int, int]:
    """Map each later account of a confirmed event to that event's first report, both by `Report.id`.

    A report that joined after the analyst confirmed the group is not among them until it is confirmed too.
    """
    query = select(Occurrence.recurrence_id, Occurrence.report_id).join(Recurrence)
    query = query.where(Recurrence.kind == RecurrenceKind.SAME_EVENT, Occurrence.confirmed)
    firsts: dict[int, int] = {}
    accounts = session.exec(query.order_by(col(Occurrence.report_id)))
    return {report: first for event, report in accounts if (first := firsts.setdefault(event, report)) != report}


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
