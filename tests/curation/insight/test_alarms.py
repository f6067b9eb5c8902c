import numpy as np
import pytest
from scipy import sparse
from scipy.stats import fisher_exact

from curation.insight.alarms import History, alarms, periods_alarmed_by_chance


def history(*periods, first=0):
    """Takes each period's size, and how many of its reports are in the first of two topics."""
    numbers = np.repeat(np.arange(len(periods)), [size for size, _ in periods])
    inside = np.concatenate([np.arange(size) < count for size, count in periods])
    return History(numbers, sparse.csr_array(np.c_[inside, np.zeros_like(inside)].astype(int)), np.array([first, 0]))


@pytest.mark.parametrize(
    ("periods", "raised"),
    [
        ([(100, 2)] * 4 + [(100, 15)], True),
        ([(100, 0)] * 4 + [(100, 5)], True),
        ([(100, 0)] * 4 + [(100, 4)], False),
        ([(100, 5)] * 4 + [(1000, 50)], False),
        ([(5000, 1000)] * 4 + [(5000, 1200)], False),
        ([(100, 90)] + [(100, 2)] * 8 + [(100, 12)], True),
        ([(100, 50)], False),
    ],
    ids=["jump", "new", "too few", "more reports of all kinds", "slight", "old peak forgotten", "no baseline"],
)
def test_what_counts_as_rising(periods, raised):
    assert alarms(history(*periods), support=5).raised[-1].tolist() == [raised, False]


def test_reports_that_were_never_checked_are_no_baseline():
    periods = [(100, 0)] * 6 + [(100, 10)] * 2
    assert alarms(history(*periods), support=5).raised[-1, 0]
    assert not alarms(history(*periods, first=600), support=5).raised.any()


def test_the_q_value_is_fishers_corrected_for_the_topics():
    found = alarms(history((200, 4), (50, 8)), support=5)
    assert found.q_values[1, 0] == pytest.approx(2 * fisher_exact([[8, 42], [4, 196]], "greater").pvalue)


def test_false_alarms_are_rare_on_shuffled_dates():
    random = np.random.default_rng(1)
    periods = np.repeat(np.arange(21), random.integers(50, 400, 21))
    rates = np.tile(1 / np.arange(5, 65), (len(periods), 1))
    rates[periods == 15, 30] *= 6
    drawn = History(periods, sparse.csr_array(random.random(rates.shape) < rates), np.zeros(60, int))
    assert alarms(drawn, support=5).raised[15, 30]
    assert periods_alarmed_by_chance(drawn, support=5, shuffles=50) / (50 * 20) < 0.04
