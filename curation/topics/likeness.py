"""How alike reports are, by their words and their meaning together."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from curation.text.passages import Floats, Integers
from curation.topics.documents import Documents

_MEANING_WEIGHT = 0.3
_ROWS_AT_ONCE = 256


def meaning(documents: Documents, centre: Floats) -> Floats:
    """How each embedding differs from the centre, scaled to its weight beside the words."""
    centred = documents.vectors - centre
    scaled: Floats = centred * (_MEANING_WEIGHT**0.5 / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6))
    return scaled


def likeness(documents: Documents, others: Documents, centre: Floats) -> Iterator[Floats]:
    """A row a document and a column for each of the others, some rows at a time."""
    ours, theirs, their_words = meaning(documents, centre), meaning(others, centre).T, sparse.csr_array(others.words.T)
    for start in range(0, len(documents), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        alike: Floats = safe_sparse_dot(documents.words[rows], their_words, dense_output=True)
        alike += ours[rows] @ theirs
        yield alike


def neighbours(documents: Documents, others: Documents, count: int) -> tuple[Integers, Floats]:
    """For each document, the rows of the likest others and how alike they are. It is not like itself."""
    count, rows, values, done = min(count, len(others)), [], [], 0
    for alike in likeness(documents, others, others.vectors.mean(axis=0)):
        _, ours, theirs = np.intersect1d(documents.ids[done : done + len(alike)], others.ids, return_indices=True)
        alike[ours, theirs] = -1
        rows.append(np.argpartition(alike, -count, axis=1)[:, -count:].copy())
        values.append(np.take_along_axis(alike, rows[-1], axis=1))
        done += len(alike)
    return np.concatenate(rows), np.concatenate(values)
