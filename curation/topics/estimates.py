"""Estimating how many reports are on a topic, with intervals, from the stored probabilities and the audit's checks.

A count is the reports that are filed, less those expected to be filed wrongly, plus those expected to be missed. Its
interval comes from simulation, of two kinds of doubt: how far the topic's probabilities are off as a whole, which
checks narrow, and how the single reports fall out.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from sqlmodel import Session, col, select

from curation.reports.exclusions import excluded_ids
from curation.text.passages import Integers
from curation.topics.listing import members_of
from curation.topics.members import canonical_ids, checked_reports, expert_filings, filings, proposed_members
from curation.topics.odds import CERTAIN, PRIOR_ERRORS, Doubles, Mask, Odds, error_terms, probabilities
from models.bulk import among
from models.tables import Report, Topic
from models.vocabulary import Origin

DRAWS = 1000
_LEVEL = 0.95
_TINY = 1e-30
# The errors' draws are picked from this many times as many proposals.
_PROPOSALS_PER_DRAW = 4
# Wording differs between years and sites, so each group's log odds are off by this much more, whatever is checked.
_GROUP_ERROR = 0.1
# Reports are simulated in classes of log odds of this width, so that the work does not grow with their number.
_CLASS_WIDTH = 0.25
# How often a filing is taken to be right until its probability is stored, as in a workspace of an earlier release.
_RIGHT_IF_UNTRIED = {Origin.EXPERT: 1.0, Origin.CLUSTER: 0.85, Origin.MODEL: 0.75}
_MOST_MISSED_IF_UNTRIED = 0.25
# However sure the model is of a report, the audit takes it for this doubtful, so that every report has a chance.
_LEAST_DOUBT = 0.002


class Counts(NamedTuple):
    """Each group's estimated count and its 95% interval. `draws` are simulated true counts, with a column a group."""

    estimate: list[float]
    low: list[float]
    high: list[float]
    draws: Integers


class Quality(NamedTuple):
    """A topic's estimated precision and recall, and how many of the audit's reports were checked against it.

    `checks_to_halve` is about how many more would halve the interval of its total, or None if that has no width.
    """

    precision: float | None
    recall: float | None
    checks: int
    checks_to_halve: int | None


@dataclass(frozen=True, slots=True)
class _Belief:
    """What is known of one topic, with an entry for each report.

    `probability` is 0 or 1 where that is certain. `checked` has the error terms of the reports that the audit checked.
    """

    probability: Doubles
    filed: Mask
    proposed: Mask
    checked: Doubles

    @property
    def variance(self) -> Doubles:
        return self.probability * (1 - self.probability)


class Estimates:
    """Estimated counts of some topics' reports. Topics and reports are given by their ids in the database."""

    def __init__(self, reports: Integers, beliefs: Mapping[int, _Belief]) -> None:
        self.reports, self._beliefs = reports, beliefs
        self._row_of = np.zeros(reports.max(initial=0) + 1, np.int64)
        self._row_of[reports] = np.arange(len(reports))

    @classmethod
    def read(cls, session: Session, topic_ids: Iterable[int], counted_as: Mapping[int, int] | None = None) -> Self:
        """Read what is known of the topics. One that is not accepted has just its members, with no doubt.

        `counted_as` maps each later account of an event to the first, which then has the best probability of them all.
        """
        wanted, ids = set(topic_ids), np.array(sorted(session.exec(select(Report.id))), np.int64)
        home = {id_: into for id_, into in canonical_ids(session).items() if into in wanted}
        beliefs = _read_beliefs(session, home, ids)
        others = session.exec(select(Topic).where(among(session, col(Topic.id), wanted - beliefs.keys()))).all()
        for id_, members in members_of(session, list(others)).items():
            filed = np.isin(ids, members)
            beliefs[id_] = _Belief(filed.astype(float), filed, filed.copy(), np.empty((0, len(PRIOR_ERRORS))))
        later, first = (np.searchsorted(ids, list(some)) for some in (counted_as or {}, (counted_as or {}).values()))
        uncounted = np.isin(ids, list(excluded_ids(session)))
        for one in beliefs.values():
            one.probability[uncounted], one.filed[uncounted] = 0, False
            np.maximum.at(one.probability, first, one.probability[later])
            np.logical_or.at(one.filed, first, one.filed[later])
            one.probability[later], one.filed[later] = 0, False
        return cls(ids, beliefs)

    def count(self, topic: int, groups: Sequence[Collection[int]], also: int | None = None) -> Counts:
        """Estimate how many reports of each group are on the topic, or on both it and the topic `also`."""
        belief = self._beliefs[topic]
        probability, filed = belief.probability, belief.filed
        if also is not None and also != topic:
            probability, filed = probability * self._beliefs[also].probability, filed & self._beliefs[also].filed
        rows = self._row_of[np.fromiter(chain.from_iterable(groups), np.int64)]
        probability, filed, proposed = probability[rows], filed[rows], belief.proposed[rows]
        group = np.repeat(np.arange(len(groups)), [len(one) for one in groups])
        estimate = np.bincount(group, probability, len(groups))
        random = np.random.default_rng(topic)
        errors, of_groups = _draw_errors(belief.checked, random), random.normal(0, _GROUP_ERROR, (DRAWS, len(groups)))
        draws = np.tile(np.bincount(group, filed, len(groups)).astype(np.int64), (DRAWS, 1))
        doubtful = (probability > 0) & (probability < 1)
        for sign, chosen in ((1, doubtful & ~filed), (-1, doubtful & filed)):
            terms = error_terms(_log_odds(probability[chosen]), proposed[chosen])
            mean, squares = _moments_of_mistakes(terms, group[chosen], len(groups), errors, sign)
            # The binomial distribution with the same mean and variance as the sum of the reports' own chances.
            trials = np.maximum(np.round(mean**2 / np.maximum(squares, _TINY)), np.ceil(mean)).astype(np.int64)
            chance = probabilities(_log_odds(mean / np.maximum(trials, 1)) + sign * of_groups)
            draws += sign * random.binomial(trials, chance)
        low, high = _shortest_interval(draws)
        estimate = estimate.round(1)
        return Counts(estimate.tolist(), np.fmin(low, estimate).tolist(), np.fmax(high, estimate).tolist(), draws)

    def filed(self, topic: int) -> int:
        """Return how many reports are filed under the topic."""
        return int(self._beliefs[topic].filed.sum())

    def quality(self, topic: int, doubt: Doubles) -> Quality:
        """Estimate the precision and recall of the topic's filings, and what more checks, drawn by `doubt`, bring."""
        belief = self._beliefs[topic]
        right, filed, total = belief.probability[belief.filed].sum(), belief.filed.sum(), belief.probability.sum()
        precision, recall = (float(right / filed), float(right / total)) if filed and total else (None, None)
        return Quality(precision, recall, len(belief.checked), _checks_to_halve(belief, doubt))


def read_doubt(session: Session) -> Doubles:
    """Return how much checking each report would tell about the accepted topics, or 0 if nothing, in the order of ids.

    Chances in proportion to this standard deviation give the least variance (Zrnic and Candès, 2024).
    """
    home = canonical_ids(session)
    odds = Odds.read(session, home, session.exec(select(Report.id)))
    # An untried report is taken for a toss-up.
    likely = probabilities(np.nan_to_num(odds.values))
    variances = np.where(odds.values <= -CERTAIN, 0, likely * (1 - likely))
    reports, topics = np.array(list(expert_filings(session, home)), np.int64).reshape(-1, 2).T
    variances[np.searchsorted(odds.reports, reports), np.searchsorted(odds.topics, topics)] = 0
    variance = np.where(np.isin(odds.reports, list(excluded_ids(session))), 0, variances.sum(axis=1))
    return np.asarray(np.where(variance > 0, np.sqrt(variance + _LEAST_DOUBT), 0), np.float64)


def _read_beliefs(session: Session, home: Mapping[int, int], ids: Integers) -> dict[int, _Belief]:
    odds, proposed = Odds.read(session, home, ids.tolist()), proposed_members(session, home)
    drawn = np.isin(ids, list(checked_reports(session)))
    row_of, column_of = ({id_: at for at, id_ in enumerate(some)} for some in (ids.tolist(), odds.topics))
    right, said = np.zeros(odds.values.shape, np.float32), np.full(odds.values.shape, np.nan, np.float32)
    for filing in filings(session, home):
        right[row_of[filing.report_id], column_of[filing.topic_id]] = _RIGHT_IF_UNTRIED[filing.origin]
    for (report, topic), belongs in expert_filings(session, home).items():
        said[row_of[report], column_of[topic]] = belongs
    beliefs = {}
    for topic, at in column_of.items():
        filed, known, untried = right[:, at] > 0, ~np.isnan(said[:, at]), np.isnan(odds.of(topic))
        members = np.isin(ids, [id_ for one, into in home.items() if into == topic for id_ in proposed[one]])
        # With nothing else to go by, as many are taken to be missed as are filed wrongly.
        missed = min(float((1 - right[filed, at]).sum()) / max(int((~filed).sum()), 1), _MOST_MISSED_IF_UNTRIED)
        probability = np.where(untried, np.where(filed, right[:, at], missed), probabilities(odds.of(topic)))
        checks = known & drawn & ~untried
        probability = np.where(known, said[:, at], np.where(odds.of(topic) <= -CERTAIN, 0, probability))
        beliefs[topic] = _Belief(probability, filed, members, error_terms(odds.of(topic)[checks], members[checks]))
    return beliefs


def _log_odds(probability: Doubles) -> Doubles:
    bounded = np.clip(probability, 1e-9, 1 - 1e-9)
    found: Doubles = np.log(bounded / (1 - bounded))
    return found


def _covariance(checked: Doubles, shares: Doubles | float = 1.0) -> Doubles:
    """Return the covariance of the three errors, given the error terms of checked reports (Laplace's approximation)."""
    probability = probabilities(checked[:, 1])
    information = (checked.T * shares * probability * (1 - probability)) @ checked
    covariance: Doubles = np.linalg.inv(information + np.diag(PRIOR_ERRORS**-2))
    return covariance


def _draw_errors(checked: Doubles, random: np.random.Generator) -> Doubles:
    """Draw the three errors from their posterior, by importance resampling from Laplace's approximation.

    That alone allows too many missed reports, since it does not see how firmly a run of noes rules them out. The odds
    are at the posterior's mode, so the answers themselves cancel out of the likelihood.
    """
    normal = random.standard_normal((DRAWS * _PROPOSALS_PER_DRAW, len(PRIOR_ERRORS)))
    errors, (classes, class_at) = normal @ np.linalg.cholesky(_covariance(checked)).T, _in_classes(checked)
    odds, shifts = classes[:, 1], errors @ classes.T
    loss = (np.logaddexp(0, odds + shifts) - np.logaddexp(0, odds) - probabilities(odds) * shifts) @ np.bincount(
        class_at
    )
    weights = np.exp(((normal**2).sum(axis=1) - ((errors / PRIOR_ERRORS) ** 2).sum(axis=1)) / 2 - loss)
    return np.take(errors, random.choice(len(errors), DRAWS, p=weights / weights.sum()), axis=0)


def _shortest_interval(draws: Integers) -> tuple[Integers, Integers]:
    """Return the ends of the shortest interval that has 95% of each column's draws."""
    ordered, inside = np.sort(draws, axis=0), int(_LEVEL * DRAWS)
    start, columns = (ordered[inside:] - ordered[:-inside]).argmin(axis=0), np.arange(draws.shape[1])
    return ordered[start, columns], ordered[start + inside, columns]


def _moments_of_mistakes(
    terms: Doubles, group: Integers, groups: int, errors: Doubles, sign: int
) -> tuple[Doubles, Doubles]:
    """Sum each group's chances of being missed (`sign` 1) or filed wrongly (-1), and their squares, for each draw."""
    classes, class_at = _in_classes(terms)
    sizes = np.bincount(class_at * groups + group, minlength=len(classes) * groups).reshape(len(classes), groups)
    chances = probabilities(sign * (classes[:, 1] + errors @ classes.T))
    return chances @ sizes, chances**2 @ sizes


def _in_classes(terms: Doubles) -> tuple[Doubles, Integers]:
    """Gather reports with like error terms, and return the classes' mean terms and each report's class."""
    keys = (2 * np.round(terms[:, 1] / _CLASS_WIDTH) + terms[:, 2]).astype(np.int64)
    # Log odds are bounded, so there are few keys, and counting them is far quicker than sorting.
    sizes = np.bincount(keys := keys - keys.min(initial=0))
    class_at = (np.cumsum(sizes > 0) - 1)[keys]
    return np.column_stack([np.bincount(class_at, one) for one in terms.T]) / sizes[sizes > 0, None], class_at


def _checks_to_halve(belief: _Belief, doubt: Doubles) -> int | None:
    """Return about how many more reports the audit has to draw, for the topic's total to have half the interval."""
    terms = error_terms(_log_odds(belief.probability), belief.proposed)
    both = np.vstack([belief.checked, terms])

    def variance(chances: Doubles) -> float:
        left = (1 - chances) * belief.variance
        slopes, shares = left @ terms, np.r_[np.ones(len(belief.checked)), chances]
        return float(slopes @ _covariance(both, shares) @ slopes + left.sum())

    # Half a report either way is as narrow as an interval gets.
    if NormalDist().inv_cdf((1 + _LEVEL) / 2) * (now := variance(np.zeros(len(doubt)))) ** 0.5 < 0.5:
        return None
    low, high = 0.0, _LEAST_DOUBT**-0.5
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (low, middle) if variance(np.minimum(middle * doubt, 1)) <= now / 4 else (middle, high)
    return int(np.ceil(np.minimum(high * doubt, 1).sum()))
