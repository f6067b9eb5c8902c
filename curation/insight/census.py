"""What is counted: reports by group and by topic, with each event once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlmodel import Session, select

from curation.insight.grouping import group_reports
from curation.insight.scope import Scope, Subject
from curation.recurrences.events import repeated_accounts
from models.tables import Report


@dataclass(frozen=True, slots=True)
class Census:
    """Sets of report ids. Of several confirmed accounts of an event, the first stands for it in all their topics."""

    by: str
    reports: set[int]
    of_group: dict[str, set[int]]
    of_topic: dict[str, set[int]]

    @classmethod
    def take(cls, session: Session, scope: Scope, by: str | None) -> Self:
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
        oldest = min(self.reports, default=None)
        return sum(oldest is not None and topic.known_from > oldest for topic in topics)

    def chosen(self, topic: str | None, groups: Sequence[str], unfiled: bool, ungrouped: bool) -> list[int]:
        """Newest first."""
        ids = self.of_topic[topic] if topic else self.reports
        if groups:
            ids = ids & set[int]().union(*(self.of_group.get(group, ()) for group in groups))
        return sorted(ids & (self.unfiled if unfiled else ids) & (self.ungrouped if ungrouped else ids), reverse=True)
