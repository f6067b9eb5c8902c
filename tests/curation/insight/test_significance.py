import numpy as np
import pytest
from scipy import stats

from curation.insight.significance import corrected, hypergeometric_tail


def test_the_tail_is_that_of_scipy():
    cases = np.array([(2, 4, 2, 2), (5, 40, 7, 10), (9, 10, 10, 9), (23, 3109, 26, 1562), (600, 10**6, 5000, 10**5)])
    least, whole, marked, drawn = cases.T
    expected = stats.hypergeom.sf(least - 1, whole, marked, drawn)
    assert hypergeometric_tail(*cases.T) == pytest.approx(expected, rel=1e-6)
    assert len(hypergeometric_tail(*cases[:0].T)) == 0


@pytest.mark.parametrize("tests", [1, 30])
def test_the_correction_is_that_of_scipy(tests):
    p_values = (np.random.default_rng(0).random((4, tests)) ** 3).round(2)
    assert corrected(p_values) == pytest.approx(stats.false_discovery_control(p_values, axis=1))
