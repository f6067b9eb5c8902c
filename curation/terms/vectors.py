"""A candidate's vectors in context, averaged over its occurrences."""

import numpy as np
from scipy import sparse

from curation.terms.candidates import Occurrences
from curation.text.directions import unit
from curation.text.passages import Floats, Integers

_WORDS_IN_CACHE = 1024
# The second encoder's vectors tell more, so the SVM may lean on them more.
_WEIGHT_OF_SECOND = 1.5


class ContextVectors:
    """Averages contextual word vectors over each candidate's occurrences.

    The `second` encoder's are averaged over the occurrences that it has read, and are zero for a candidate with none.
    """

    def __init__(self, found: Occurrences, projections: Floats | None = None, *, second: bool = False) -> None:
        """Load the word vectors, or use in their place the `projections` that `project` returned."""
        self._found, self._positions, self._shares = found, _positions(found, second), found.shares
        self._inside, self._words = found.spans.words()
        self._rows = np.full(len(found.corpus), -1)
        self._rows[self._positions] = np.arange(len(self._positions))
        if second:
            is_read = found.corpus.has_second_vectors[found.spans.starts]
            counts = np.maximum(np.bincount(found.owners, is_read), 1)[found.owners]
            self._shares = (_WEIGHT_OF_SECOND * is_read / counts).astype(np.float32)
        if projections is None:
            self._table = unit(found.corpus.vectors(self._positions, second=second))
        else:
            self._table = projections[self._positions]

    def of_words(self) -> Floats:
        """Return the mean vector of each candidate's words."""
        found = self._found
        return self._averaged(found.owners[self._inside], self._words, (self._shares / found.spans.sizes)[self._inside])

    def at(self, positions: Integers) -> Floats:
        """Return each candidate's mean vector at `positions`: one for every span, inside it or next to it."""
        return self._averaged(self._found.owners, positions, self._shares)

    def _averaged(self, rows: Integers, positions: Integers, weights: Floats) -> Floats:
        shape, kept = (len(self._found.counts), len(self._positions)), np.flatnonzero(self._rows[positions] >= 0)
        entries = weights[kept], (rows[kept], self._rows[positions[kept]])
        vectors: Floats = sparse.csr_array(entries, shape, np.float32) @ self._table
        return vectors


def project(found: Occurrences, directions: Floats, *, second: bool = False) -> Floats:
    """Return each word vector's dot product with each direction, at the positions that `ContextVectors` reads."""
    projections, positions = np.zeros((len(found.corpus), len(directions)), np.float32), _positions(found, second)
    for start in range(0, len(positions), _WORDS_IN_CACHE):
        some = positions[start : start + _WORDS_IN_CACHE]
        projections[some] = unit(found.corpus.vectors(some, second=second)) @ directions.T
    return projections


def _positions(found: Occurrences, second: bool) -> Integers:
    """Return the positions of the spans' words and their neighbours that the encoder has read, ascending."""
    spans, read = found.spans, np.zeros(len(found.corpus), bool)
    read[spans.words()[1]] = read[spans.starts - 1] = read[spans.ends] = True
    return np.flatnonzero(read & found.corpus.has_second_vectors if second else read)
