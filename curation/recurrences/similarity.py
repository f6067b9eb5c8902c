"""How alike texts are: a weighted mean of the cosines of their TF-IDF features and of their embeddings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from curation.recurrences.features import COUNTED, FIGURES, PAIRS, PLACED, WORDS, Features
from curation.text.passages import Floats, Integers

# The shares of words, pairs, placed words and figures. The embedding has the rest: its cosines spread far wider.
_SHARES = np.array([5, 5, 2, 2]) / 15
_ENDS = np.array([WORDS, PAIRS, PLACED, FIGURES], np.int32)
# As BM25's k1: a word's second use counts for less than its first.
_SATURATION = 1.2
# Between BM25, whose product has the IDF once, and the classic cosine, which has it twice.
_RARITY = 0.75
# The commonest features take nearly all of a sparse product's time, and a dense product is far quicker.
_DENSE = 640
# What all of three reports say is not yet common, so a small workspace is taken for part of one this large.
_FEWEST = 100


class Points(NamedTuple):
    """A row a text, of at most unit length, in two parts. `dense` has the embedding and the commonest features."""

    dense: Floats
    rare: sparse.csr_array

    def only(self, rows: Integers) -> "Points":
        return Points(self.dense[rows], self.rare[rows])


class Space:
    """The reports as points. What is rare is judged by these reports."""

    def __init__(self, features: Sequence[bytes], vectors: Floats) -> None:
        counts = _matrix(features)
        self.size, assumed = len(features), max(len(features), _FEWEST) + 1
        self._centre = vectors.sum(axis=0) / assumed
        self._reports_with = np.bincount(counts.indices, minlength=FIGURES).astype(np.int32)
        self._rarities = (np.log(assumed / np.arange(self.size + 1).clip(1)) ** _RARITY).astype(np.float32)
        used = np.flatnonzero(self._reports_with > 1)
        common = used[np.argsort(-self._reports_with[used], kind="stable")[:_DENSE]]
        self._dense_column = np.full(FIGURES, -1, np.int16)
        self._dense_column[common] = np.arange(len(common))
        figures = counts[:, PLACED:]
        self._usual_figures = float(np.sum(self._weights(figures.data, figures.indices + PLACED) ** 2)) / self.size
        self.usual_length = float(np.median(np.diff(counts.indptr)))
        self.points = self._placed(counts, vectors)
        self._by_feature = self.points.rare.T.tocsr()

    def place(self, features: Features, vector: Floats) -> Points:
        """A text that is not among the reports."""
        return self._placed(_matrix([features.tobytes()]), vector[None])

    def similarities(self, points: Points) -> Floats:
        """Of each point with every report, so ask for few at a time."""
        found: Floats = (points.rare @ self._by_feature).toarray()
        found += points.dense @ self.points.dense.T
        return found

    def between(self, firsts: Integers, seconds: Integers) -> Floats:
        """Of the reports in those rows, pair by pair."""
        a, b = self.points.only(firsts), self.points.only(seconds)
        found: Floats = (a.dense * b.dense).sum(axis=1) + a.rare.multiply(b.rare).sum(axis=1)
        return found

    def rarity(self, columns: Integers) -> Floats:
        rarities: Floats = self._rarities[self._reports_with[columns]]
        return rarities

    def _weights(self, counts: Floats, columns: Integers) -> Floats:
        weights: Floats = counts / (counts + np.float32(_SATURATION)) * self.rarity(columns)
        return weights

    def _placed(self, counts: sparse.csr_array, vectors: Floats) -> Points:
        size, columns = len(vectors), counts.indices
        weights = self._weights(counts.data, columns)
        # A row's columns ascend, so each sort of feature is one stretch of it.
        ends = [np.searchsorted(row, _ENDS) for row in np.split(columns, counts.indptr[1:-1])]
        borders = np.r_[0, (counts.indptr[:-1, None] + ends).ravel()]
        sizes = np.diff(borders)
        # For an empty stretch, reduceat gives the value that follows it.
        sums = np.add.reduceat(np.append(weights**2, np.float32(0)), borders[:-1]) * (sizes > 0)
        squares = sums.reshape(size, -1) + 1e-12
        # Two texts with one figure each are not alike for sharing it, so few figures get less than their full share.
        squares[:, -1] += self._usual_figures
        weights *= np.repeat(np.sqrt(_SHARES / squares).astype(np.float32), sizes)
        centred = vectors - self._centre
        dense = np.zeros((size, _DENSE + vectors.shape[1]), np.float32)
        dense[:, _DENSE:] = centred * np.sqrt(float(1 - _SHARES.sum()) / ((centred**2).sum(axis=1)[:, None] + 1e-12))
        places = self._dense_column[columns]
        common = np.flatnonzero(places >= 0)
        rows = np.repeat(np.arange(size, dtype=np.int32), np.diff(counts.indptr))
        dense[rows[common], places[common]] = weights[common]
        weights[common] = 0
        rare = sparse.csr_array((weights, columns, counts.indptr), counts.shape)
        rare.eliminate_zeros()
        return Points(dense, rare)


def _matrix(features: Sequence[bytes]) -> sparse.csr_array:
    joined = np.frombuffer(b"".join(features), COUNTED)
    ends = np.cumsum([0, *(len(one) // COUNTED.itemsize for one in features)], dtype=np.int32)
    return sparse.csr_array(
        (joined["count"].astype(np.float32), joined["column"].copy(), ends), (len(features), FIGURES)
    )
