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

    It is Fisher's exact test on the estimated counts, weakened by the variance between the draws, as in Rubin's rules
    for multiple imputation. The higher share must come to `support` reports in the period. A change that is too small
    to flag counts as tested and not found, which errs towards silence.
    """
    from scipy.special import ndtr, ndtri
    from scipy.stats import hypergeom

    counts, earlier, totals, all_before = np.broadcast_arrays(
        *(draws.mean(axis=0).round().astype(np.int64) for draws in (now, before)), totals, all_before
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
    within = inside / whole * (1 - inside / whole) * (1 / size + 1 / size_before)[large]
    between = (now / size - before / size_before).var(axis=0)[large]
    p_values = np.ones(counts.shape)
    p_values[large] = np.minimum(2 * ndtr(ndtri(exact) / np.sqrt(1 + between / within)), 1)
    return signs, p_values


def baseline_sums(counts: Draws) -> Draws:
    """Return, for each period, the sum of the counts in the `BASELINE_PERIODS` before it."""
    earlier: Draws = np.cumsum(counts, axis=-1) - counts
    earlier[..., BASELINE_PERIODS:] -= earlier[..., :-BASELINE_PERIODS].copy()
    return earlier
