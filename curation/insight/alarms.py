"""Testing whether a topic's share of a period's reports is significantly above its share in earlier periods."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curation.insight.diversity import Scores
from curation.insight.results import BASELINE_PERIODS
from curation.text.passages import Integers

_LEAST_RATIO = 1.5
_FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True, slots=True)
class History:
    """Each report's period, numbered from 0, and whether it is in each topic. There is one row a report.

    The rows before a topic's entry in `firsts` were never checked against it, and count neither way.
    """

    periods: Integers
    members: sparse.csr_array
    firsts: Integers


@dataclass(frozen=True, slots=True)
class Alarms:
    """The tests' results, with a row for each period and a column for each topic.

    `counts` are the topic's reports, and `totals` all the reports that were checked against it.
    """

    counts: Integers
    totals: Integers
    baseline_counts: Integers
    baseline_totals: Integers
    q_values: Scores
    raised: NDArray[np.bool_]

    def level(self, period: int) -> float:
        """Return the p-value that a topic had to reach in that period, after correcting for the number of topics."""
        return _FALSE_DISCOVERIES * float(self.raised[period].mean())


def alarms(history: History, support: int) -> Alarms:
    """Test each topic in each period against the periods before it, by Fisher's exact test.

    The false discovery rate is controlled within each period. A rise needs at least `support` reports.
    """
    from scipy.stats import false_discovery_control

    periods, (rows, topics) = history.periods, history.members.nonzero()
    counts, known = np.zeros((periods.max() + 1, len(history.firsts)), np.int64), rows >= history.firsts[topics]
    np.add.at(counts, (periods[rows[known]], topics[known]), 1)
    firsts, first_of = np.unique(history.firsts, return_inverse=True)
    totals = np.column_stack([np.bincount(periods[first:], minlength=len(counts)) for first in firsts])[:, first_of]
    before, all_before = _baseline(counts), _baseline(totals)
    q_values = false_discovery_control(_p_values(counts, totals, before, all_before, support), axis=1)
    return Alarms(counts, totals, before, all_before, q_values, q_values <= _FALSE_DISCOVERIES)


def is_rise(members: set[int], period: set[int], baseline: set[int], support: int, level: float) -> bool:
    """Tell whether one set of reports rises significantly in one period, by the same test as `alarms`."""
    sizes = [[len(reports)] for reports in (members & period, period, members & baseline, baseline)]
    counts, totals, before, all_before = np.array(sizes)
    return bool(_p_values(counts, totals, before, all_before, support)[0] <= level)


def periods_alarmed_by_chance(history: History, support: int, shuffles: int) -> int:
    """Count the periods that have any alarm, summed over that many shuffles of the reports' periods."""
    random = np.random.default_rng(0)
    shuffled = (replace(history, periods=random.permutation(history.periods)) for _ in range(shuffles))
    return sum(int(alarms(one, support).raised.any(axis=1).sum()) for one in shuffled)


def _p_values(counts: Integers, totals: Integers, before: Integers, all_before: Integers, support: int) -> Scores:
    from scipy.stats import hypergeom

    large = (counts >= support) & (counts * all_before >= _LEAST_RATIO * before * totals) & (all_before > 0)
    # A rise that is too small to flag counts as tested and not found, which errs towards silence.
    p_values = np.ones(counts.shape)
    p_values[large] = hypergeom.sf(
        counts[large] - 1, (totals + all_before)[large], (counts + before)[large], totals[large]
    )
    return p_values


def _baseline(counts: Integers) -> Integers:
    """Return, for each period, the sum of the counts in the `BASELINE_PERIODS` before it."""
    earlier = np.cumsum(counts, axis=0) - counts
    earlier[BASELINE_PERIODS:] -= earlier[:-BASELINE_PERIODS].copy()
    return earlier
