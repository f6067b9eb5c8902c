"""Choosing terms by information gain (Yang and Pedersen, 1997)."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import entr

from curation.learning.svm import Doubles
from curation.text.passages import Integers


def information_gain(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> Doubles:
    """For each column, how many bits it tells of whether a row is wanted, to know if the column is zero there."""
    rows, width = columns.shape
    having, both = (np.bincount(some.indices, minlength=width) for some in (columns, columns[np.flatnonzero(wanted)]))
    left = having * _entropy(both, having) + (rows - having) * _entropy(wanted.sum() - both, rows - having)
    gain: Doubles = _entropy(np.array(wanted.sum()), np.array(rows)) - left / rows
    return gain


def most_telling(columns: sparse.csr_array, truth: NDArray[np.bool_], most: int | None) -> Integers:
    """The columns that tell most of the categories in `truth` together. Without `most`, all of them."""
    if most is None:
        return np.arange(columns.shape[1])
    gain = np.sum([information_gain(columns, wanted) for wanted in truth.T], axis=0)
    return np.sort(np.argsort(-gain, kind="stable")[:most])


def _entropy(part: Integers, whole: Integers) -> Doubles:
    share = part / np.maximum(whole, 1)
    bits: Doubles = (entr(share) + entr(1 - share)) / np.log(2)
    return bits
