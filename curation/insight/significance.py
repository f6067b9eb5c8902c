"""Two functions of scipy.stats, written out because importing it takes longer than listing the rising topics."""

import numpy as np
from scipy.special import betaln

from curation.insight.diversity import Scores
from curation.text.passages import Integers


def hypergeometric_tail(least: Integers, whole: Integers, marked: Integers, drawn: Integers) -> Scores:
    """Return, for each case, the chance that `least` or more of those `drawn` from the `whole` are `marked`."""
    outcomes = np.minimum(marked, drawn) - least + 1
    case = np.repeat(np.arange(len(least)), outcomes)
    hits = np.arange(len(case)) + (least + outcomes - np.cumsum(outcomes))[case]
    ways = _log_ways(marked[case], hits) + _log_ways((whole - marked)[case], drawn[case] - hits)
    chances: Scores = np.minimum(np.bincount(case, np.exp(ways - _log_ways(whole, drawn)[case]), len(least)), 1.0)
    return chances


def corrected(p_values: Scores) -> Scores:
    """Return the q-values of each row of p-values (Benjamini and Hochberg, 1995)."""
    largest_first, tests = np.argsort(-p_values, axis=1), p_values.shape[1]
    scaled = np.take_along_axis(p_values, largest_first, axis=1) * tests / np.arange(tests, 0, -1)
    return np.take_along_axis(np.minimum.accumulate(scaled, axis=1), np.argsort(largest_first, axis=1), axis=1)


def _log_ways(among: Integers, chosen: Integers) -> Scores:
    """Return the logarithm of the binomial coefficient."""
    ways: Scores = -np.log(among + 1) - betaln(among - chosen + 1, chosen + 1)
    return ways
