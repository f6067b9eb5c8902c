"""Whether a topic's share in a period is above its own baseline by more than chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import false_discovery_control, hypergeom

from curation.insight.diversity import Scores
from curation.insight.results import BASELINE_PERIODS
from curation.text.passages import Integers

_LEAST_RATIO = 1.5
_FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True, slots=True)
class Alarms:
    """A row for each period and a column for each topic. `totals` count all reports, in one column."""

    counts: Integers
    totals: Integers
    baseline_counts: Integers
    baseline_totals: Integers
    q_values: Scores
    raised: NDArray[np.bool_]


def alarms(periods: Integers, members: sparse.csr_array, support: int) -> Alarms:
    """Takes each report's period, numbered from 0, and a row of 0 and 1 for its topics.

    Fisher's exact test against the periods before, corrected for the number of topics (Benjamini and Hochberg, 1995).
    """
    by_period = sparse.csr_array((np.ones_like(periods), (periods, np.arange(len(periods)))))
    counts, totals = (by_period @ members).toarray(), np.bincount(periods)[:, None]
    before, all_before = _baseline(counts), _baseline(totals)
    large = (counts >= support) & (counts * all_before >= _LEAST_RATIO * before * totals) & (all_before > 0)
    # A rise that is too small to flag counts as tested and not found, which errs towards silence.
    rows, p_values = np.nonzero(large)[0], np.ones(counts.shape)
    p_values[large] = hypergeom.sf(
        counts[large] - 1, (totals + all_before)[rows, 0], (counts + before)[large], totals[rows, 0]
    )
    q_values = false_discovery_control(p_values, axis=1) if counts.shape[1] > 1 else p_values
    return Alarms(counts, totals, before, all_before, q_values, q_values <= _FALSE_DISCOVERIES)


def periods_alarmed_by_chance(periods: Integers, members: sparse.csr_array, support: int, shuffles: int) -> int:
    """How many periods have any alarm, over that many shuffles of the reports' dates."""
    random = np.random.default_rng(0)
    shuffled = (alarms(random.permutation(periods), members, support) for _ in range(shuffles))
    return sum(int(found.raised.any(axis=1).sum()) for found in shuffled)


def _baseline(counts: Integers) -> Integers:
    earlier = np.cumsum(counts, axis=0) - counts
    earlier[BASELINE_PERIODS:] -= earlier[:-BASELINE_PERIODS].copy()
    return earlier
