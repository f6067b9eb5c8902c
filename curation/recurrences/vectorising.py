"""Turning texts into vectors whose dot product is a weighted mean of their TF-IDF and embedding cosines."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curation.recurrences.features import COUNTED, FIGURES, PAIRS, PLACED, WORDS, Features
from curation.text.passages import Floats, Integers, unpack_vectors

# The weights of words, pairs, placed words, figures and embedding. Each is inverse to its cosine's spread among a
# report's neighbours, so that all have an equal say in their order. `benchmarks/recurrences.py shares` measures it.
SHARES = (0.22, 0.31, 0.22, 0.15, 0.10)
_ENDS = WORDS, PAIRS, PLACED, FIGURES
# As BM25's k1: a word's second use counts for less than its first.
_SATURATION = 1.2
# The IDF's exponent: between BM25, whose product has the IDF once, and the classic cosine, which has it twice.
_IDF_POWER = 0.75
# The commonest features take nearly all of a sparse product's time, and a dense product is far quicker.
_DENSE = 255
# Small working arrays are used again, while large ones would each be asked of the system.
_AT_ONCE = 250
# What all of three reports say is not yet common, so a small workspace is taken for part of one this large.
_FEWEST = 100


@dataclass(frozen=True)
class Points:
    """The vectors of some texts, one row each, of at most unit length.

    `dense` has the commonest features and the embedding, and `rare` has the other features.
    """

    dense: Floats
    rare: sparse.csr_array

    def only(self, rows: Integers) -> Points:
        return Points(self.dense[rows], self.rare[rows])

    def products(self, others: Points) -> Floats:
        """Return the dot products with `others`, a row for each. The result is dense, so ask for few at a time."""
        # It takes longer to import than a command's one search takes, which does without it.
        from sklearn.utils.extmath import safe_sparse_dot

        found: Floats = safe_sparse_dot(others.rare, self._by_feature, dense_output=True)
        found += others.dense @ self.dense.T
        return found

    @cached_property
    def _by_feature(self) -> sparse.csr_array:
        return self.rare.T.tocsr()


class Texts(NamedTuple):
    """The packed features and embeddings of some texts, as their profiles store them."""

    features: Sequence[bytes]
    vectors: Sequence[bytes]

    def pieces(self) -> Iterator[tuple[slice, Texts]]:
        """Yield the texts in small chunks, each with its slice of the rows."""
        for some in (slice(start, start + _AT_ONCE) for start in range(0, len(self.features), _AT_ONCE)):
            yield some, Texts(self.features[some], self.vectors[some])

    def joined(self) -> Features:
        """Return all the texts' features in one array."""
        return np.frombuffer(b"".join(self.features), COUNTED)

    def ends(self) -> Integers:
        """Return the offsets that bound each text's features in `joined`, starting with 0."""
        ends: Integers = np.cumsum([0, *map(len, self.features)]) // COUNTED.itemsize
        return ends


class Vectoriser:
    """The statistics of a corpus that turn texts into vectors: IDFs, the mean embedding and typical lengths."""

    def __init__(self, reports: Texts, shares: Sequence[float]) -> None:
        self._shares, self._size, self._reports_with = np.array(shares, np.float32), 0, np.zeros(FIGURES, np.int32)
        self._count(reports)
        used = np.flatnonzero(self._reports_with > 1)
        common = used[np.argsort(-self._reports_with[used], kind="stable")[:_DENSE]]
        # Counted from 1, so that 0 is none.
        self._dense_column = np.zeros(FIGURES, np.uint8)
        self._dense_column[common] = np.arange(len(common)) + 1
        sums, squares = [], 0.0
        for _, some in reports.pieces():
            sums.append(unpack_vectors(list(some.vectors)).sum(axis=0))
            figures = (features := some.joined())[features["column"] >= PLACED]
            squares += float(np.sum(self._weights(figures["count"], figures["column"]) ** 2))
        self._centre = np.sum(sums, axis=0) / (max(self._size, _FEWEST) + 1)
        self._usual_figures, self.usual_length = squares / self._size, float(np.median(np.diff(reports.ends())))

    def with_later(self, reports: Texts) -> Self:
        """Return a copy whose IDFs also count those reports, and whose other statistics are unchanged.

        Otherwise every word of a new subject would seem rare.
        """
        later = copy(self)
        later._reports_with = self._reports_with.copy()
        later._count(reports)
        return later

    def idf(self, columns: Integers) -> Floats:
        """Return the IDF of each feature, raised to the power `_IDF_POWER`."""
        idfs: Floats = self._idfs.take(self._reports_with.take(columns))
        return idfs

    def points(self, texts: Texts) -> Points:
        """Return the texts' vectors."""
        size, ends = len(texts.features), texts.ends()
        dense = np.zeros((size, _DENSE + len(self._centre)), np.float32)
        weights, columns = np.empty(ends[-1], np.float32), np.empty(ends[-1], np.int32)
        for rows, some in texts.pieces():
            stretch = slice(ends[rows.start], ends[rows.start + len(some.features)])
            dense[rows], weights[stretch], columns[stretch] = self._placed(some)
        rare = sparse.csr_array((weights, columns, ends.astype(np.int32)), (size, FIGURES))
        rare.eliminate_zeros()
        return Points(dense, rare)

    def _count(self, reports: Texts) -> None:
        """Add those reports to the document frequencies, and update the IDFs."""
        for _, some in reports.pieces():
            np.add.at(self._reports_with, some.joined()["column"].astype(np.int64), np.int32(1))
        self._size += len(reports.features)
        assumed = max(self._size, _FEWEST) + 1
        self._idfs = (np.log(assumed / np.arange(self._size + 1).clip(1)) ** _IDF_POWER).astype(np.float32)

    def _weights(self, counts: NDArray[np.uint8], columns: Integers) -> Floats:
        """Return TF-IDF weights, with the term frequency saturating as in BM25."""
        weights: Floats = counts / (counts + np.float32(_SATURATION)) * self.idf(columns)
        return weights

    def _placed(self, texts: Texts) -> tuple[Floats, Floats, Integers]:
        """Return the dense part of the texts' vectors, and the weights and columns of the sparse part."""
        size, features = len(texts.features), texts.joined()
        columns, rows = features["column"].astype(np.int64), np.repeat(np.arange(size), np.diff(texts.ends()))
        weights = self._weights(features["count"].copy(), columns)
        # A row's columns ascend, so each sort of feature is one stretch of it.
        ends = np.add.outer(np.arange(size) * FIGURES, _ENDS).ravel()
        borders = np.r_[0, np.searchsorted(rows * FIGURES + columns, ends)]
        sizes = np.diff(borders)
        # For an empty stretch, reduceat gives the value that follows it.
        sums = np.add.reduceat(np.append(weights**2, np.float32(0)), borders[:-1]) * (sizes > 0)
        squares = sums.reshape(size, -1) + 1e-12
        # Two texts with one figure each are not alike for sharing it, so few figures get less than their full share.
        squares[:, -1] += self._usual_figures
        weights *= np.repeat(np.sqrt(self._shares[:-1] / squares).astype(np.float32), sizes)
        centred = unpack_vectors(list(texts.vectors)) - self._centre
        dense = np.zeros((size, _DENSE + len(self._centre)), np.float32)
        dense[:, _DENSE:] = centred * np.sqrt(self._shares[-1] / ((centred**2).sum(axis=1)[:, None] + 1e-12))
        places = self._dense_column.take(columns)
        common = np.flatnonzero(places > 0)
        dense[rows[common], places[common] - 1], weights[common] = weights[common], 0
        return dense, weights, columns
