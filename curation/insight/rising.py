"""Accepted topics that are rising."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sqlmodel import Session

from curation.errors import InputError
from curation.insight.alarms import History, alarms, periods_alarmed_by_chance
from curation.insight.census import Census
from curation.insight.grouping import PERIODS
from curation.insight.results import BASELINE_PERIODS, SUPPORT, FalseAlarms, Rising, Risings
from curation.insight.scope import Scope
from models.vocabulary import Status


def rising_topics(session: Session, by: str | None = None, support: int = SUPPORT) -> Risings:
    """In every period, the latest first. Candidates are left out: each is made of recent reports, and so would rise."""
    timeline = _timeline(session, by)
    if not timeline.can_be_tested:
        return Risings(timeline.by, next(reversed(timeline.names), None), timeline.partly_filed, [])
    found = alarms(timeline.history, support)
    raised = sorted(np.argwhere(found.raised).tolist(), key=lambda at: (-at[0], found.q_values[*at], at[1]))
    rising = [
        Rising(
            topic_id=timeline.scope.topics[column].id,
            topic=timeline.scope.topics[column].name,
            period=timeline.names[row],
            reports=int(found.counts[row, column]),
            share=float(found.counts[row, column] / found.totals[row, column]),
            baseline=timeline.names[max(row - BASELINE_PERIODS, 0) : row],
            baseline_reports=int(found.baseline_counts[row, column]),
            baseline_share=float(found.baseline_counts[row, column] / found.baseline_totals[row, column]),
            q_value=float(found.q_values[row, column]),
        )
        for row, column in raised
    ]
    return Risings(timeline.by, timeline.names[-1], timeline.partly_filed, rising)


def rising_in_batch(session: Session, batch: str) -> list[Rising]:
    """Against the batches before it, clearest first."""
    return [found for found in rising_topics(session, "batch").rising if found.period == batch]


def false_alarms(session: Session, by: str | None, support: int, shuffles: int) -> FalseAlarms:
    timeline = _timeline(session, by)
    if not timeline.can_be_tested:
        raise InputError(f"Nothing can rise yet: it takes an accepted topic, and more than one {timeline.by}.")
    tested = len(timeline.names) - 1
    real = int(alarms(timeline.history, support).raised.any(axis=1).sum())
    by_chance = periods_alarmed_by_chance(timeline.history, support, shuffles)
    return FalseAlarms(timeline.by, tested, shuffles, real / tested, by_chance / shuffles / tested)


@dataclass(frozen=True, slots=True)
class _Timeline:
    """`names` are the periods that have reports."""

    scope: Scope
    by: str
    names: list[str]
    history: History
    partly_filed: int

    @property
    def can_be_tested(self) -> bool:
        return len(self.names) > 1 and bool(self.scope.topics)


def _timeline(session: Session, by: str | None) -> _Timeline:
    if by not in {None, *PERIODS}:
        raise InputError(f"Topics rise over time, not by {by!r}. Choose one of: {', '.join(PERIODS)}.")
    scope = Scope.read(session, Status.ACCEPTED)
    census = Census.take(session, scope, by)
    names = [name for name, reports in census.of_group.items() if reports]
    period_of = {id_: number for number, name in enumerate(names) for id_ in census.of_group[name]}
    ids = sorted(period_of)
    row_of = {id_: row for row, id_ in enumerate(ids)}
    pairs = [(row_of[id_], n) for n, reports in enumerate(census.of_topic.values()) for id_ in reports if id_ in row_of]
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    members = sparse.csr_array((np.ones_like(rows), (rows, columns)), (len(row_of), len(scope.topics)))
    firsts = np.searchsorted(np.array(ids, np.int64), np.array([topic.known_from for topic in scope.topics], np.int64))
    history = History(np.array([period_of[id_] for id_ in ids], np.int64), members, firsts)
    return _Timeline(scope, census.by, names, history, census.partly_filed(scope.topics))
