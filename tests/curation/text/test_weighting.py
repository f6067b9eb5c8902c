import numpy as np
import pytest
from scipy import sparse

from curation.text.weighting import idf_of, weighted


def test_new_texts_are_weighted_by_the_rarities_of_earlier_ones():
    rarity = idf_of(sparse.csr_array(np.array([[1, 4], [2, 0], [1, 0]], np.float32)))
    assert rarity == pytest.approx([1, 1 + np.log(2)])
    rows = weighted(sparse.csr_array(np.array([[2, 1], [0, 0]], np.float32)), rarity)
    assert rows.toarray() == pytest.approx(np.array([[0.5**0.5, 0.5**0.5], [0, 0]]))
