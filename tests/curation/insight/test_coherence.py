import numpy as np
import pytest

from curation.insight.coherence import coherence, words_of
from tests.files import rows_in


def test_coherence_is_what_gensim_measures(sample):
    """The values are those of gensim 4.4's `CoherenceModel` on the same texts."""
    reports = [words_of(row["text"]) for row in rows_in(sample[0])]
    texts = [*reports, [word for report in reports[:9] for word in report], ["pump"], []]
    measured = coherence([words_of("pump seal leak oil bearing"), words_of("fire door cable valve crane")], texts)
    assert measured.npmi == pytest.approx([-0.1582868, -0.3357075], abs=1e-6)
    assert measured.c_v == pytest.approx([0.3067416, 0.557193], abs=1e-6)


def test_a_phrase_is_found_in_any_spelling_but_not_across_texts():
    texts = [words_of(text) for text in ["Fuel-oil pumps leak.", "No fuel", "oil today", "A dry day"]]
    measured = coherence([["fuel oil", "Pump", "absent"], ["fuel oil", "today"], ["absent", "pump"]], texts)
    assert measured.found == [2, 2, 1]
    assert measured.npmi[0] == pytest.approx(1)
    assert measured.npmi[1] < -0.8
    assert np.isnan(measured.c_v[2])
