import numpy as np
import pytest
from scipy.stats import fisher_exact

from curation.insight.alarms import compare_with_baselines


def compared(*periods, doubt=0):
    """Takes each period's size, and how many of its reports are in the first of two topics, give or take a doubt."""
    totals, counts = np.array(periods).T
    last = doubt * (np.arange(len(counts)) == len(counts) - 1)
    return compare_with_baselines([np.array([counts - last, counts + last]), np.zeros((2, len(counts)))], totals, 5)


@pytest.mark.parametrize(
    ("periods", "sign"),
    [
        pytest.param([(100, 2)] * 4 + [(100, 15)], 1, id="jump"),
        pytest.param([(100, 0)] * 4 + [(100, 5)], 1, id="new"),
        pytest.param([(100, 0)] * 4 + [(100, 4)], 0, id="too few"),
        pytest.param([(100, 5)] * 4 + [(1000, 50)], 0, id="more reports of all kinds"),
        pytest.param([(5000, 1000)] * 4 + [(5000, 1200)], 0, id="slight"),
        pytest.param([(100, 90)] + [(100, 2)] * 8 + [(100, 12)], 1, id="old peak forgotten"),
        pytest.param([(100, 50)], 0, id="no baseline"),
        pytest.param([(100, 20)] * 4 + [(100, 4)], -1, id="fall"),
        pytest.param([(100, 100)] * 4 + [(100, 0)], -1, id="gone"),
        pytest.param([(100, 20)] * 4 + [(20, 4)], 0, id="period just begun"),
        pytest.param([(5000, 1000)] * 4 + [(5000, 800)], 0, id="slight fall"),
    ],
)
def test_what_counts_as_rising_or_falling(periods, sign):
    assert compared(*periods).signs[-1].tolist() == [sign, 0]


@pytest.mark.parametrize(("count", "tail"), [(18, "greater"), (1, "less")])
def test_without_doubt_the_q_value_is_fishers_for_two_tails_and_two_topics(count, tail):
    exact = fisher_exact([[count, 50 - count], [30, 170]], tail).pvalue
    assert compared((200, 30), (50, count)).q_values[1, 0] == pytest.approx(4 * exact)


def test_a_fall_that_is_within_the_doubt_of_the_estimates_is_not_flagged():
    periods = [(100, 25)] * 4 + [(100, 11)]
    assert compared(*periods, doubt=1).signs[-1, 0]
    assert not compared(*periods, doubt=10).signs.any()


def test_false_alarms_are_rare_and_planted_changes_are_found():
    random = np.random.default_rng(1)
    totals, rates = random.integers(200, 400, 21), np.tile(1 / np.arange(5, 65), (21, 1)).T
    steady = [random.binomial(totals, rate, (1, 50, 21)) for rate in rates]
    assert 0 < compare_with_baselines(steady, totals, 5).signs[:, 1:].any(axis=-1).mean() < 0.05
    rates[:2, 15] *= [0.25, 2]
    changed = [random.binomial(totals, rate, (1, 50, 21)) for rate in rates]
    assert compare_with_baselines(changed, totals, 5).signs[:, 15, :2].mean(axis=0) == pytest.approx([-1, 1], abs=0.1)
