"""Counting each topic's reports by period, by any column, or by the topics of a facet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.insight.results import FACET, Breakdown, Group, Series
from curation.reports.exclusions import COUNTED, counted, excluded_ids
from curation.reports.grouping import PERIODS, group_reports
from curation.topics.estimates import Counts, Estimates
from curation.topics.facets import find_facet
from curation.topics.scope import Scope, Subject
from models.recurrence_choices import RecurrenceKind
from models.recurrences import Occurrence, Recurrence
from models.tables import Batch, Report
from models.vocabulary import Status

MOST_GROUPS = 1000


@dataclass(frozen=True, slots=True)
class Census:
    """The ids of the reports to count: all of them, by group and by topic.

    Of several confirmed accounts of one event, the first stands for it in all their topics, and the others are
    `repeated`. The reports of an unfinished batch are `waiting`: they are in no topic yet, so all would seem to fall.
    When the groups are a facet's topics, those are `across`.
    """

    scope: Scope
    by: str
    reports: set[int]
    of_group: dict[str, set[int]]
    of_topic: dict[str, set[int]]
    across: list[Subject]
    repeated: int
    waiting: int
    estimates: Estimates
    _by_period: dict[tuple[str, ...], Counts] = field(default_factory=dict, init=False)

    @classmethod
    def take(cls, session: Session, scope: Scope, by: str | None) -> Self:
        """Collect the reports of each topic in the scope, and group all reports by a period, a column or a facet."""
        finished = dict(session.exec(select(Report.id, Batch.has_topics).join(Batch).where(COUNTED)).all())
        first = repeated_accounts(session)
        reports = {id_ for id_, is_finished in finished.items() if is_finished and id_ not in first}
        of_topic = {topic.id: {first.get(id_, id_) for id_ in topic.reports} & reports for topic in scope.topics}
        if by and by.casefold().startswith(FACET):
            name, across = in_facet(session, scope, by[len(FACET) :])
            by, of_group = FACET + name, {topic.name: of_topic[topic.id] for topic in across}
        else:
            grouping, across = group_reports(session, by), []
            by, of_group = grouping.by, {group: set() for group in grouping.groups}
            for report in reports:
                for group in grouping.of_report.get(report, ()):
                    of_group[group].add(report)
        estimates = Estimates.read(session, [topic.number for topic in scope.topics], counted_as=first)
        waiting = len(finished) - len(reports) - len(first)
        return cls(scope, by, reports, of_group, of_topic, across, len(first), waiting, estimates)

    @property
    def unfiled(self) -> set[int]:
        return self.reports.difference(*self.of_topic.values())

    @property
    def ungrouped(self) -> set[int]:
        return self.reports.difference(*self.of_group.values())

    @property
    def estimated(self) -> list[Subject]:
        """Return the topics that have estimates: the accepted ones that every report has been tried against."""
        oldest = min(self.reports, default=0)
        return [topic for topic in self.scope.topics if topic.is_accepted and topic.known_from <= oldest]

    def partly_filed(self, topics: Sequence[Subject]) -> int:
        """Count the topics that some reports have not been tried against."""
        oldest = min(self.reports, default=None)
        return sum(oldest is not None and topic.known_from > oldest for topic in topics)

    def count(self, topic: Subject, groups: Sequence[Collection[int]], also: Subject | None = None) -> Counts:
        """Estimate how many reports of each group have the topic, and `also` another."""
        return self.estimates.count(topic.number, groups, also=also.number if also else None)

    def count_groups(self, topic: Subject, names: Sequence[str]) -> Counts:
        """Estimate a topic's reports in the named groups. Periods are counted once, for a breakdown and its alarms."""
        groups, key = [self.of_group[name] for name in names], (topic.id, *names)
        counts = self._by_period.get(key) or self.count(topic, groups)
        # Alarms skip empty periods, so their draws then differ.
        if self.by in PERIODS and all(groups):
            self._by_period[key] = counts
        return counts

    def dates(self, session: Session) -> tuple[str, str] | None:
        """Return the first and the last event date of the reports, or None if none has one."""
        stored = session.exec(select(Report.id, Report.date))
        dates = [date[:10] for id_, date in stored if date and date[:4].isdecimal() and id_ in self.reports]
        return (min(dates), max(dates)) if dates else None

    def chosen(self, topic: str | None, groups: Sequence[str], unfiled: bool, ungrouped: bool) -> list[int]:
        """Return the ids of the reports that pass all the filters, newest first."""
        ids = self.of_topic[topic] if topic else self.reports
        if groups:
            ids = ids & set[int]().union(*(self.of_group.get(group, ()) for group in groups))
        return sorted(ids & (self.unfiled if unfiled else ids) & (self.ungrouped if ungrouped else ids), reverse=True)


def repeated_accounts(session: Session) -> dict[int, int]:
    """Map each later account of a confirmed event to that event's first report that counts, both by `Report.id`.

    A report that joined after the analyst confirmed the group is not among them until it is confirmed too.
    """
    query = select(Occurrence.recurrence_id, Occurrence.report_id).join(Recurrence)
    query = query.where(Recurrence.kind == RecurrenceKind.SAME_EVENT, Occurrence.confirmed)
    query = query.where(counted(Occurrence.report_id))
    firsts: dict[int, int] = {}
    accounts = session.exec(query.order_by(col(Occurrence.report_id)))
    return {report: first for event, report in accounts if (first := firsts.setdefault(event, report)) != report}


def in_facet(session: Session, scope: Scope, name: str) -> tuple[str, list[Subject]]:
    """Return a facet's name as it is written, and its topics, largest first."""
    facet = find_facet(session, name)
    if scope.status is not Status.ACCEPTED:
        raise InputError("Only accepted topics are counted by facet, not candidates.")
    return facet.name, [topic for topic in scope.topics if topic.id in facet.topic_ids]


def break_down(session: Session, census: Census, topic: str | None, facet: str | None) -> Breakdown:
    """Return the count of each topic, or of one, or of those of a facet, in each of the census's groups."""
    names = list(census.of_group)
    shown = names[-MOST_GROUPS:] if census.by in PERIODS else names[:MOST_GROUPS]
    groups, estimated = [census.of_group[name] for name in shown], {one.id for one in census.estimated}

    @cache
    def known_sizes(first: int) -> list[int]:
        return [sum(report >= first for report in group) for group in groups]

    def series(one: Subject | None) -> Series:
        reports, first = (census.of_topic[one.id], one.known_from) if one else (census.unfiled, 0)
        known = {report for report in reports if report >= first}
        sizes = zip(groups, known_sizes(first), strict=True)
        shares = [len(known & group) / size if size else None for group, size in sizes]
        counts = [len(reports & group) for group in groups]
        estimates, lows, highs = map(list, zip(*intervals(one), strict=True)) if groups else ([], [], [])
        id_, name = (one.id, one.name) if one else (None, "In no topic")
        return Series(id_, name, len(reports), counts, shares, estimates, lows, highs)

    def intervals(one: Subject | None) -> list[tuple[float | None, ...]]:
        if one is None or not estimated.issuperset(other.id for other in [one, *census.across]):
            return [(None, None, None)] * len(groups)
        crossed = [census.count(one, [census.reports], other) for other in census.across[:MOST_GROUPS]]
        counts = crossed or [census.count_groups(one, shown)]
        rows = (zip(its.estimate, its.low, its.high, strict=True) for its in counts)
        return [tuple(round(value, 1) for value in row) for some in rows for row in some]

    facet, topics = in_facet(session, census.scope, facet) if facet else (None, census.scope.topics)
    topics = [one for one in topics if topic in {None, one.id}]
    return Breakdown(
        by=census.by,
        status=census.scope.status,
        facet=facet,
        groups=[Group(name, len(group)) for name, group in zip(shown, groups, strict=True)],
        groups_left_out=len(names) - len(shown),
        reports=len(census.reports),
        ungrouped=len(census.ungrouped),
        excluded=len(excluded_ids(session)),
        repeated=census.repeated,
        waiting=census.waiting,
        partly_filed=census.partly_filed([*topics, *(one for one in census.across if one not in topics)]),
        series=[series(one) for one in topics] + ([] if topic or facet else [series(None)]),
    )
