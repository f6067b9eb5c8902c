"""Testing whether a topic's share of a period's reports differs significantly from its share in earlier periods."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curation.insight.diversity import Scores
from curation.insight.results import BASELINE_PERIODS, FALSE_DISCOVERIES, LEAST_RATIO
from curation.text.passages import Integers

# Joint draws of a topic's true counts. The first axis has the draws, and the last the periods.
type Draws = NDArray[Any]


@dataclass(frozen=True, slots=True)
class Tests:
    """The tests' results. The last two axes are the periods and the topics.

    `signs` are 1 for a significant rise, -1 for a significant fall, and else 0.
    """

    signs: Integers
    q_values: Scores

    def level(self, period: int) -> float:
        """Return the p-value that a topic had to reach in that period, after correcting for the number of topics."""
        return FALSE_DISCOVERIES * float(np.abs(self.signs[period]).mean())


def compare_with_baselines(topics: Iterable[Draws], totals: Integers, support: int) -> Tests:
    """Test each topic in each period against the periods before it. `totals` are the periods' numbers of reports.

    The false discovery rate is controlled within each period, over rises and falls together.
    """
    from scipy.stats import false_discovery_control

    tested = [compare_shares(draws, totals, baseline_sums(draws), baseline_sums(totals), support) for draws in topics]
    signs, p_values = (np.stack(columns, axis=-1) for columns in zip(*tested, strict=True))
    q_values = false_discovery_control(p_values, axis=-1)
    return Tests(np.where(q_values <= FALSE_DISCOVERIES, signs, 0), q_values)


def compare_shares(
    now: Draws, totals: Integers, before: Draws, all_before: Integers, support: int
) -> tuple[Integers, Scores]:
    """Return the sign of each change from one share to another, and its two-sided p-value.

    It is Fisher's exact test on the draws' medians. Estimates vary less than true counts do, so the test allows for
    their doubt already, unless that is greater than chance. A fall is then weakened to match, since a classifier that
    misses more as wording drifts would give false comfort. A rise is not, or none would show before an audit.

    The higher share must come to `support` reports in the period. A change that is too small to flag counts as tested
    and not found, which errs towards silence.
    """
    from scipy.special import ndtr, ndtri
    from scipy.stats import hypergeom

    counts, earlier, totals, all_before = np.broadcast_arrays(
        *(np.median(draws, axis=0).round().astype(np.int64) for draws in (now, before)), totals, all_before
    )
    size, size_before = np.maximum(totals, 1), np.maximum(all_before, 1)
    expected = earlier * totals / size_before
    higher, lower = np.maximum(counts, expected), np.minimum(counts, expected)
    large = (higher >= support) & (higher >= LEAST_RATIO * lower) & (all_before > 0)
    signs = np.where(large, np.sign(counts - expected), 0).astype(np.int64)

    count, inside, drawn, whole = (one[large] for one in (counts, counts + earlier, totals, totals + all_before))
    # A fall of the topic is a rise of all the other reports.
    count, inside = np.where(signs[large] > 0, [count, inside], [drawn - count, whole - inside])
    exact = hypergeom.sf(count - 1, whole, inside, drawn)
    chance = np.sqrt(inside / whole * (1 - inside / whole) * (1 / size + 1 / size_before)[large])
    # The quartiles give the standard deviation, since a few draws may be far out.
    first, third = np.quantile(now / size - before / size_before, [0.25, 0.75], axis=0)
    doubt = np.where(signs < 0, (third - first) / (2 * ndtri(0.75)), 0)[large]
    p_values = np.ones(counts.shape)
    p_values[large] = np.minimum(2 * ndtr(ndtri(exact) / np.maximum(doubt / chance, 1)), 1)
    return signs, p_values


def baseline_sums(counts: Draws) -> Draws:
    """Return, for each period, the sum of the counts in the `BASELINE_PERIODS` before it."""
    earlier: Draws = np.cumsum(counts, axis=-1) - counts
    earlier[..., BASELINE_PERIODS:] -= earlier[..., :-BASELINE_PERIODS].copy()
    return earlier
