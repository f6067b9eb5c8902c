"""Computing the similarity of reports to each other, or to a text."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy import sparse

from curation.recurrences.features import Features
from curation.recurrences.weighing import SHARES, Points, Texts, Weighing
from curation.text.passages import Floats, Integers, pack_vector


class Space:
    """Reports as vectors whose dot product is their similarity.

    Those of an `earlier` space come first, and keep their vectors.
    """

    def __init__(self, reports: Texts, earlier: Space | None = None, shares: Sequence[float] = SHARES) -> None:
        self.weighing: Weighing = earlier.weighing.with_later(reports) if earlier else Weighing(reports, shares)
        self._parts: list[Points] = [*(earlier._parts if earlier else ()), self.weighing.points(reports)]
        self._starts = np.cumsum([0, *(len(part.dense) for part in self._parts)])
        self.size, self._searches = int(self._starts[-1]), count()

    def to_text(self, features: Features, vector: Floats) -> Floats:
        """Return the similarity of every report to a text, given its features and embedding."""
        point = self.weighing.points(Texts([features.tobytes()], [pack_vector(vector)]))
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

    def _points(self, rows: Integers) -> Points:
        homes = np.searchsorted(self._starts, rows, "right") - 1
        taken = [part.only(rows[homes == at] - self._starts[at]) for at, part in enumerate(self._parts)]
        stacked = Points(np.vstack([one.dense for one in taken]), sparse.vstack([one.rare for one in taken], "csr"))
        return stacked.only(np.argsort(np.argsort(homes, kind="stable")))
