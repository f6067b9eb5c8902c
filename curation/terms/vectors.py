"""A candidate's vectors in context, averaged over its occurrences."""

import numpy as np
from scipy import sparse

from curation.terms.candidates import Occurrences
from curation.text.directions import unit
from curation.text.passages import Floats, Integers

_WORDS_IN_CACHE = 1024


class ContextVectors:
    """Averages contextual word vectors over each candidate's occurrences."""

    def __init__(self, found: Occurrences, projections: Floats | None = None) -> None:
        """Load the word vectors, or use in their place the `projections` that `project` returned."""
        self._found, self._positions = found, _positions(found)
        self._inside, self._words = found.spans.words()
        self._table = (
            unit(found.corpus.vectors(self._positions)) if projections is None else projections[self._positions]
        )

    def of_words(self) -> Floats:
        """Return the mean vector of each candidate's words."""
        found = self._found
        return self._averaged(found.owners[self._inside], self._words, (found.shares / found.spans.sizes)[self._inside])

    def at(self, positions: Integers) -> Floats:
        """Return each candidate's mean vector at `positions`: one for every span, inside it or next to it."""
        return self._averaged(self._found.owners, positions, self._found.shares)

    def _averaged(self, rows: Integers, positions: Integers, weights: object) -> Floats:
        shape = len(self._found.counts), len(self._positions)
        chosen = sparse.csr_array((weights, (rows, np.searchsorted(self._positions, positions))), shape, np.float32)
        vectors: Floats = chosen @ self._table
        return vectors


def project(found: Occurrences, directions: Floats) -> Floats:
    """Return each word vector's dot product with each direction, at the positions that `ContextVectors` reads."""
    projections, positions = np.zeros((len(found.corpus), len(directions)), np.float32), _positions(found)
    for start in range(0, len(positions), _WORDS_IN_CACHE):
        some = positions[start : start + _WORDS_IN_CACHE]
        projections[some] = unit(found.corpus.vectors(some)) @ directions.T
    return projections


def _positions(found: Occurrences) -> Integers:
    """Return the positions of the spans' words and their neighbours, ascending."""
    read = np.zeros(len(found.corpus), bool)
    read[found.spans.words()[1]] = read[found.spans.starts - 1] = read[found.spans.ends] = True
    return np.flatnonzero(read)
