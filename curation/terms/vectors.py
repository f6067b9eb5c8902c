"""A candidate's vectors in context, averaged over its occurrences."""

import numpy as np
from scipy import sparse

from curation.terms.candidates import Occurrences
from curation.text.passages import Floats, Integers


class ContextVectors:
    def __init__(self, found: Occurrences) -> None:
        self._found, spans = found, found.spans
        self._inside, self._words = spans.words()
        self._positions = np.unique(np.concatenate([self._words, spans.starts - 1, spans.ends]))
        self._table = unit(found.corpus.vectors(self._positions))

    def of_words(self) -> Floats:
        found = self._found
        return self._averaged(found.owners[self._inside], self._words, (found.shares / found.spans.sizes)[self._inside])

    def at(self, positions: Integers) -> Floats:
        """Given one position for every span: inside it, or next to it."""
        return self._averaged(self._found.owners, positions, self._found.shares)

    def _averaged(self, rows: Integers, positions: Integers, weights: object) -> Floats:
        shape = len(self._found.counts), len(self._positions)
        chosen = sparse.csr_array((weights, (rows, np.searchsorted(self._positions, positions))), shape, np.float32)
        vectors: Floats = chosen @ self._table
        return vectors


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + np.float32(1e-6))
    return scaled
