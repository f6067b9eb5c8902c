"""The similarity of reports, and each one's nearest neighbours in the whole history, updated a batch at a time."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from curation.recurrences.features import Features
from curation.recurrences.vectorising import SHARES, Points, Texts, Vectoriser
from curation.text.passages import Floats, Integers, pack_vector

# How many each report keeps. The farther ones give the scale of chance, so `stands-out` needs more reports than this.
NEIGHBOURS = 16
NOBODY = -1
# How many similarities are held at once.
_BLOCK = 2**21
_CROWD = 10


class Space:
    """Reports as vectors whose dot product is their similarity.

    Those of an `earlier` space come first, and keep their vectors.
    """

    def __init__(self, reports: Texts, earlier: Space | None = None, shares: Sequence[float] = SHARES) -> None:
        self.vectoriser: Vectoriser = earlier.vectoriser.with_later(reports) if earlier else Vectoriser(reports, shares)
        self._parts: list[Points] = [*(earlier._parts if earlier else ()), self.vectoriser.points(reports)]
        self._starts = np.cumsum([0, *(len(part.dense) for part in self._parts)])
        self.size, self._searches = int(self._starts[-1]), count()

    def to_text(self, features: Features, vector: Floats) -> Floats:
        """Return the similarity of every report to a text, given its features and embedding."""
        point = self.vectoriser.points(Texts([features.tobytes()], [pack_vector(vector)]))
        if next(self._searches):
            return np.concatenate([part.products(point)[0] for part in self._parts])
        # A command searches only once, and one pass over all reports is far quicker than making their index.
        weights = point.rare.toarray()[0]
        return np.concatenate([part.dense @ point.dense[0] + part.rare @ weights for part in self._parts])

    def to_reports(self, rows: Integers) -> Floats:
        """Return the similarities of those rows to every report. The result is dense, so ask for few at a time."""
        points = self._points(rows)
        return np.hstack([part.products(points) for part in self._parts])

    def between(self, firsts: Integers, seconds: Integers) -> Floats:
        """Return the similarity of each row in `firsts` to its counterpart in `seconds`."""
        a, b = self._points(firsts), self._points(seconds)
        found: Floats = np.einsum("ij,ij->i", a.dense, b.dense) + a.rare.multiply(b.rare).sum(axis=1)
        return found

    def among(self, rows: Integers) -> Floats:
        """Return the similarities of those rows to each other, as a square matrix."""
        points = self._points(rows)
        # Only the columns in use, since transposing takes time for each one.
        used, columns = np.unique(points.rare.indices, return_inverse=True)
        rare = sparse.csr_array((points.rare.data, columns, points.rare.indptr), (len(rows), len(used)))
        found: Floats = points.dense @ points.dense.T + (rare @ rare.T).toarray()
        return found

    def _points(self, rows: Integers) -> Points:
        owners = np.searchsorted(self._starts, rows, "right") - 1
        taken = [part.only(rows[owners == at] - self._starts[at]) for at, part in enumerate(self._parts)]
        stacked = Points(np.vstack([one.dense for one in taken]), sparse.vstack([one.rare for one in taken], "csr"))
        return stacked.only(np.argsort(np.argsort(owners, kind="stable")))


class Neighbours(NamedTuple):
    """Each report's neighbours and its similarities to them, nearest first. `NOBODY` pads a short list."""

    rows: Integers
    similarities: Floats

    @classmethod
    def none(cls, size: int) -> Self:
        """Return empty lists for that many reports."""
        return cls(np.full((size, NEIGHBOURS), NOBODY), np.full((size, NEIGHBOURS), -np.inf, np.float32))

    def crowding(self) -> Floats:
        """Return each report's mean similarity to its neighbours, which is high for boilerplate.

        The nearest may be a true match, and is left out.
        """
        crowding: Floats = self.similarities[:, 1 : _CROWD + 1].clip(0).mean(axis=1)
        return crowding

    def discounts(self, asking: int) -> Floats:
        """Return what to subtract from each report's search score for being near to everything, as in CSLS.

        That is half its mean similarity to its nearest neighbours, not counting the row `asking`.
        """
        near, own = self.similarities[:, : _CROWD + 1].clip(0), self.rows[:, : _CROWD + 1] == asking
        own[:, -1] = ~own[:, :-1].any(axis=1)
        discounts: Floats = np.where(own, 0, near).sum(axis=1) / _CROWD / 2
        return discounts


def updated(known: Neighbours, space: Space, compared: Integers) -> Neighbours:
    """Return the neighbours after comparing the rows `compared` with all reports. They may enter any report's list."""
    rows, similarities = known.rows.copy(), known.similarities.copy()
    others = np.ones(space.size, bool)
    others[compared] = False
    step = max(_BLOCK // space.size, 1)
    for some in (compared[start : start + step] for start in range(0, len(compared), step)):
        block = space.to_reports(some)
        block[np.arange(len(some)), some] = -np.inf
        rows[some], similarities[some] = _nearest(np.broadcast_to(np.arange(space.size), block.shape), block)
        again = np.isin(rows, some)
        touched = np.flatnonzero(others & ((block.max(axis=0) > similarities[:, -1]) | again.any(axis=1)))
        rows[touched], similarities[touched] = _nearest(
            np.hstack([rows[touched], np.broadcast_to(some, (len(touched), len(some)))]),
            np.hstack([np.where(again[touched], -np.inf, similarities[touched]), block.T[touched]]),
        )
    return Neighbours(rows, similarities)


def outdated(histories: Integers, most: int) -> Integers:
    """Return up to `most` rows that are due to be compared again, the longest overdue first.

    A row is due once the history has doubled since it was last compared, as the IDFs have changed by then.
    """
    rows = np.flatnonzero(2 * histories <= len(histories))
    return rows[np.argsort(histories[rows], kind="stable")[:most]]


def _nearest(rows: Integers, similarities: Floats) -> Neighbours:
    """Keep the most similar candidates of each report, nearest first."""
    nearest, kept = Neighbours.none(len(rows)), min(NEIGHBOURS, similarities.shape[1])
    best = np.argpartition(similarities, -kept, axis=1)[:, -kept:]
    rows, similarities = np.take_along_axis(rows, best, 1), np.take_along_axis(similarities, best, 1)
    order = np.lexsort((rows, -similarities))
    nearest.similarities[:, :kept] = np.take_along_axis(similarities, order, 1)
    nearest.rows[:, :kept] = np.take_along_axis(rows, order, 1)
    nearest.rows[np.isinf(nearest.similarities)] = NOBODY
    return nearest
