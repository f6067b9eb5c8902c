"""Finding the accepted topics whose estimated share of the reports is rising or falling."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.insight.alarms import Draws, compare_shares, compare_with_baselines
from curation.insight.breakdown import Census
from curation.insight.results import BASELINE_PERIODS, SUPPORT, Alarm, Alarms, FalseAlarms
from curation.reports.grouping import PERIODS
from curation.topics.members import canonical_ids, proposed_members
from curation.topics.scope import Scope, Subject
from models.tables import Report, Topic
from models.vocabulary import Status


def rising_and_falling(session: Session, by: str | None = None, support: int = SUPPORT) -> Alarms:
    """Return the rises and falls of accepted topics in every period, the latest first.

    Candidates are left out: each is made of recent reports, and so would rise.
    """
    return raise_alarms(session, _by_period(session, by), support)


def rising_in_batch(session: Session, batch: str) -> list[Alarm]:
    """Return the topics that rose in a batch against the batches before it, the most significant first."""
    return [found for found in rising_and_falling(session, "batch").rising if found.period == batch]


def false_alarms(session: Session, by: str | None, support: int, shuffles: int) -> FalseAlarms:
    """Estimate the rate of false alarms, by counting the periods with a flag after shuffling the reports' dates."""
    census = _by_period(session, by)
    periods, topics = [sorted(reports) for reports in census.of_group.values() if reports], census.estimated
    if len(periods) <= 1 or not topics:
        raise InputError(f"Nothing can rise yet: it takes an accepted topic, and more than one {census.by}.")
    found, tested = raise_alarms(session, census, support), len(periods) - 1
    real = len({alarm.period for alarm in [*found.rising, *found.falling]})

    random, totals, dated = np.random.default_rng(0), np.array(list(map(len, periods))), np.concatenate(periods)
    dealt = (np.split(random.permutation(dated), totals.cumsum()[:-1]) for _ in range(shuffles))
    groups = [period.tolist() for shuffle in dealt for period in shuffle]
    draws = (census.count(topic, groups).draws.reshape(-1, shuffles, len(periods)) for topic in topics)
    by_chance = float(compare_with_baselines(draws, totals, support).signs[:, 1:].any(axis=-1).mean())
    return FalseAlarms(census.by, tested, shuffles, real / tested, by_chance)


def _by_period(session: Session, by: str | None) -> Census:
    if by not in {None, *PERIODS}:
        raise InputError(f"Topics rise over time, not by {by!r}. Choose one of: {', '.join(PERIODS)}.")
    return Census.take(session, Scope.read(session, Status.ACCEPTED), by)


def raise_alarms(session: Session, census: Census, support: int) -> Alarms:
    """Test every topic in every period, and set apart the changes that a topic's discovery explains."""
    names, topics = [name for name, reports in census.of_group.items() if reports], census.estimated
    alarms = Alarms(census.by, next(reversed(names), None), census.partly_filed(census.scope.topics), [], [], [], [])
    if len(names) <= 1 or not topics:
        return alarms
    periods, foundings = [census.of_group[name] for name in names], _foundings(session)
    counts = [census.count_groups(topic, names) for topic in topics]
    tests = compare_with_baselines((one.draws for one in counts), np.array(list(map(len, periods))), support)

    for row, column in sorted(np.argwhere(tests.signs).tolist(), key=lambda at: (-at[0], tests.q_values[*at], at[1])):
        topic, its, sign = topics[column], counts[column], int(tests.signs[row, column])
        before = slice(max(row - BASELINE_PERIODS, 0), row)
        period, baseline = periods[row], set[int]().union(*periods[before])
        alarm = Alarm(
            topic_id=topic.id,
            topic=topic.name,
            period=names[row],
            reports=len(census.of_topic[topic.id] & period),
            share=its.estimate[row] / len(period),
            baseline=names[before],
            baseline_reports=len(census.of_topic[topic.id] & baseline),
            baseline_share=sum(its.estimate[before]) / len(baseline),
            q_value=float(tests.q_values[row, column]),
            estimate=round(its.estimate[row], 1),
            low=round(its.low[row], 1),
            high=round(its.high[row], 1),
            baseline_estimate=round(sum(its.estimate[before]) / len(names[before]), 1),
        )
        change = _Change(period, baseline, sign, support, tests.level(row))
        if foundings[topic.number].explains(change, census, topic):
            (alarms.newly_found if sign > 0 else alarms.found_earlier).append(alarm)
        else:
            (alarms.rising if sign > 0 else alarms.falling).append(alarm)
    return alarms


@dataclass(frozen=True, slots=True)
class _Change:
    """A significant rise or fall, from the reports of the `baseline` to those of the `period`."""

    period: set[int]
    baseline: set[int]
    sign: int
    support: int
    level: float

    def shows_in(self, draws: Draws, groups: Sequence[Collection[int]]) -> bool:
        """Tell whether these counts change so too. The `groups` are pairs, of some of the period and the baseline."""
        sizes = np.array(list(map(len, groups)))
        signs, p_values = compare_shares(draws[:, ::2], sizes[::2], draws[:, 1::2], sizes[1::2], self.support)
        return bool(((signs == self.sign) & (p_values <= self.level)).any())


@dataclass(frozen=True, slots=True)
class _Founding:
    """The reports that a topic was proposed with, and all the reports of the batches that it was proposed in."""

    founders: set[int] = field(default_factory=set)
    batches: set[int] = field(default_factory=set)

    def explains(self, change: _Change, census: Census, topic: Subject) -> bool:
        """Tell whether a rise or a fall may be only an effect of when the topic was discovered.

        Founders are known to be in the topic, while other reports are in it only if the classifier recognises them. So
        a real change has to hold among reports that were treated alike: those that are not founders, those of the
        founding batches, or those of the other batches.
        """
        both = [change.period, change.baseline]
        higher, lower = both[:: change.sign]
        if not self.founders & higher:
            return False
        # Those batches have no more weight on the higher side than on the lower.
        if lower & self.batches and not change.shows_in(np.array([[len(one & self.batches) for one in both]]), both):
            return False
        alike = [
            *(reports - self.founders for reports in both),
            *(reports & self.batches for reports in both),
            *(reports - self.batches for reports in both),
        ]
        return not change.shows_in(census.count(topic, alike).draws, alike)


def _foundings(session: Session) -> defaultdict[int, _Founding]:
    """Return each accepted topic's founding, including those of the candidates that were merged into it."""
    home, of_batch, found = canonical_ids(session), defaultdict(set), defaultdict[int, _Founding](_Founding)
    for report, batch in session.exec(select(Report.id, Report.batch_id)):
        of_batch[batch].add(report)
    proposed = proposed_members(session, home)
    for topic, batch_id in session.exec(select(Topic.id, Topic.batch_id).where(col(Topic.batch_id).is_not(None))):
        if topic in home:
            found[home[topic]].founders.update(proposed.get(topic, ()))
            found[home[topic]].batches.update(of_batch[batch_id or 0])
    return found
