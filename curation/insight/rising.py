"""Finding the accepted topics whose share of the reports is rising, other than by being discovered in that period."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy import sparse
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import public_id
from curation.insight.alarms import History, alarms, is_rise, periods_alarmed_by_chance
from curation.insight.breakdown import Census
from curation.insight.results import BASELINE_PERIODS, SUPPORT, FalseAlarms, Rising, Risings
from curation.reports.grouping import PERIODS
from curation.topics.members import homes, proposed_members
from curation.topics.scope import Scope
from models.tables import Report, Topic
from models.vocabulary import Kind, Status


@dataclass(frozen=True, slots=True)
class Discovery:
    """The reports that a topic was proposed with, and all the reports of the batches that it was proposed in."""

    founders: set[int] = field(default_factory=set)
    batches: set[int] = field(default_factory=set)

    def explains(self, members: set[int], period: set[int], baseline: set[int], support: int, level: float) -> bool:
        """Tell whether a rise is only an effect of how the topic was discovered.

        Founders are all in the topic, while other reports are in it only if the classifier recognises them. So a real
        rise has to hold among reports that were treated alike: those that are not founders, or those of the discovery
        batches.
        """
        if not self.founders & period:
            return False
        # Those batches have no more weight in the period than before it.
        if baseline & self.batches and not is_rise(self.batches, period, baseline, support, level):
            return False
        return not (
            is_rise(members, period - self.founders, baseline - self.founders, support, level)
            or is_rise(members, period & self.batches, baseline & self.batches, support, level)
        )


def discoveries(session: Session) -> defaultdict[str, Discovery]:
    """Return each accepted topic's discovery, including those of the candidates that were merged into it."""
    home, of_batch, found = homes(session), defaultdict(set), defaultdict[str, Discovery](Discovery)
    for report, batch in session.exec(select(Report.id, Report.batch_id)):
        of_batch[batch].add(report)
    proposed = proposed_members(session, home)
    for topic, batch_id in session.exec(select(Topic.id, Topic.batch_id).where(col(Topic.batch_id).is_not(None))):
        if topic in home:
            discovery = found[public_id(Kind.TOPIC, home[topic])]
            discovery.founders.update(proposed.get(topic, ()))
            discovery.batches.update(of_batch[batch_id or 0])
    return found


def rising_topics(session: Session, by: str | None = None, support: int = SUPPORT) -> Risings:
    """Return the rises of accepted topics in every period, the latest first.

    Candidates are left out: each is made of recent reports, and so would rise.
    """
    return _risings(session, _timeline(session, by), support)


def rising_in_batch(session: Session, batch: str) -> list[Rising]:
    """Return the topics that rose in a batch against the batches before it, the most significant first."""
    return [found for found in rising_topics(session, "batch").rising if found.period == batch]


def false_alarms(session: Session, by: str | None, support: int, shuffles: int) -> FalseAlarms:
    """Estimate the rate of false alarms, by counting the periods with a rise after shuffling the reports' dates."""
    timeline = _timeline(session, by)
    if not timeline.can_be_tested:
        raise InputError(f"Nothing can rise yet: it takes an accepted topic, and more than one {timeline.census.by}.")
    tested = len(timeline.names) - 1
    real = len({rise.period for rise in _risings(session, timeline, support).rising})
    by_chance = periods_alarmed_by_chance(timeline.history, support, shuffles)
    return FalseAlarms(timeline.census.by, tested, shuffles, real / tested, by_chance / shuffles / tested)


@dataclass(frozen=True, slots=True)
class _Timeline:
    """The accepted topics' reports by period. `names` are the periods that have reports."""

    scope: Scope
    census: Census
    names: list[str]
    history: History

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
    return _Timeline(scope, census, names, history)


def _risings(session: Session, timeline: _Timeline, support: int) -> Risings:
    """Test every topic in every period, and set apart the rises that a topic's discovery explains."""
    census, names, topics = timeline.census, timeline.names, timeline.scope.topics
    risings = Risings(census.by, next(reversed(names), None), census.partly_filed(topics), [], [])
    if not timeline.can_be_tested:
        return risings
    found, discovery = alarms(timeline.history, support), discoveries(session)

    @cache
    def known(first: int, *periods: str) -> set[int]:
        return {id_ for name in periods for id_ in census.of_group[name] if id_ >= first}

    for row, column in sorted(np.argwhere(found.raised).tolist(), key=lambda at: (-at[0], found.q_values[*at], at[1])):
        topic, baseline = topics[column], names[max(row - BASELINE_PERIODS, 0) : row]
        now, before = (known(topic.known_from, *some) for some in ([names[row]], baseline))
        is_new = discovery[topic.id].explains(census.of_topic[topic.id], now, before, support, found.level(row))
        rise = Rising(
            topic_id=topic.id,
            topic=topic.name,
            period=names[row],
            reports=int(found.counts[row, column]),
            share=float(found.counts[row, column] / found.totals[row, column]),
            baseline=baseline,
            baseline_reports=int(found.baseline_counts[row, column]),
            baseline_share=float(found.baseline_counts[row, column] / found.baseline_totals[row, column]),
            q_value=float(found.q_values[row, column]),
        )
        (risings.newly_found if is_new else risings.rising).append(rise)
    return risings
