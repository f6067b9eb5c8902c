"""How alike texts are: a weighted mean of the cosines of their TF-IDF features and of their embeddings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from curation.recurrences.features import COUNTED, FIGURES, PAIRS, PLACED, WORDS, Features
from curation.text.passages import Floats, Integers

# Of words, pairs, placed words, figures and the embedding. Each is inverse to how far its cosine spreads among a
# report's neighbours, so that all have an equal say in their order. `benchmarks/recurrences.py shares` measures it.
SHARES = (0.22, 0.31, 0.22, 0.15, 0.10)
_ENDS = WORDS, PAIRS, PLACED, FIGURES
# As BM25's k1: a word's second use counts for less than its first.
_SATURATION = 1.2
# Between BM25, whose product has the IDF once, and the classic cosine, which has it twice.
_RARITY = 0.75
# The commonest features take nearly all of a sparse product's time, and a dense product is far quicker.
_DENSE = 256
# Small working arrays are used again, while large ones would each be asked of the system.
_AT_ONCE = 1000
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

    def __init__(self, features: Sequence[bytes], vectors: Floats, shares: Sequence[float] = SHARES) -> None:
        counts, self._shares = _matrix(features), np.array(shares, np.float32)
        self.size, assumed = len(features), max(len(features), _FEWEST) + 1
        self._centre = vectors.sum(axis=0) / assumed
        self._reports_with = np.zeros(FIGURES, np.int32)
        np.add.at(self._reports_with, counts.indices, np.int32(1))
        self._rarities = (np.log(assumed / np.arange(self.size + 1).clip(1)) ** _RARITY).astype(np.float32)
        used = np.flatnonzero(self._reports_with > 1)
        common = used[np.argsort(-self._reports_with[used], kind="stable")[:_DENSE]]
        self._dense_column = np.full(FIGURES, -1, np.int16)
        self._dense_column[common] = np.arange(len(common))
        figures = np.flatnonzero(counts.indices >= PLACED)
        weights = self._weights(counts.data[figures], counts.indices[figures])
        self._usual_figures = float(np.sum(weights**2)) / self.size
        self.usual_length = float(np.median(np.diff(counts.indptr)))
        dense, rare = np.empty((self.size, _DENSE + vectors.shape[1]), np.float32), []
        for some in (slice(start, start + _AT_ONCE) for start in range(0, self.size, _AT_ONCE)):
            dense[some], part = self._placed(counts[some], vectors[some])
            rare.append(part)
        self.points = Points(dense, sparse.vstack(rare, "csr"))
        self._by_feature = self.points.rare.T.tocsr()

    def place(self, features: Features, vector: Floats) -> Points:
        """A text that is not among the reports."""
        return self._placed(_matrix([features.tobytes()]), vector[None])

    def similarities(self, points: Points) -> Floats:
        """Of each point with every report, so ask for few at a time."""
        found: Floats = safe_sparse_dot(points.rare, self._by_feature, dense_output=True)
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
        borders = np.r_[0, np.column_stack([_reaching(counts, end) for end in _ENDS]).ravel()]
        sizes = np.diff(borders)
        # For an empty stretch, reduceat gives the value that follows it.
        sums = np.add.reduceat(np.append(weights**2, np.float32(0)), borders[:-1]) * (sizes > 0)
        squares = sums.reshape(size, -1) + 1e-12
        # Two texts with one figure each are not alike for sharing it, so few figures get less than their full share.
        squares[:, -1] += self._usual_figures
        weights *= np.repeat(np.sqrt(self._shares[:-1] / squares).astype(np.float32), sizes)
        centred = vectors - self._centre
        dense = np.zeros((size, _DENSE + vectors.shape[1]), np.float32)
        dense[:, _DENSE:] = centred * np.sqrt(self._shares[-1] / ((centred**2).sum(axis=1)[:, None] + 1e-12))
        places = self._dense_column[columns]
        common = np.flatnonzero(places >= 0)
        rows = np.repeat(np.arange(size, dtype=np.int32), np.diff(counts.indptr))
        dense[rows[common], places[common]] = weights[common]
        weights[common] = 0
        rare = sparse.csr_array((weights, columns, counts.indptr), counts.shape)
        rare.eliminate_zeros()
        return Points(dense, rare)


def _reaching(counts: sparse.csr_array, column: int) -> Integers:
    """Where each row reaches that column, as a position in the matrix's data. All rows are bisected at once."""
    low: Integers = counts.indptr[:-1].astype(np.int64)
    high = counts.indptr[1:].astype(np.int64)
    while len(rows := np.flatnonzero(low < high)):
        middle = (low[rows] + high[rows]) // 2
        before = counts.indices[middle] < column
        low[rows[before]], high[rows[~before]] = middle[before] + 1, middle[~before]
    return low


def _matrix(features: Sequence[bytes]) -> sparse.csr_array:
    joined = np.frombuffer(b"".join(features), COUNTED)
    ends = np.cumsum([0, *(len(one) // COUNTED.itemsize for one in features)], dtype=np.int32)
    return sparse.csr_array(
        (joined["count"].astype(np.float32), joined["column"].copy(), ends), (len(features), FIGURES)
    )
