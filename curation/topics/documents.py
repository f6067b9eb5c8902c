"""Reports as embeddings and TF-IDF vectors, and their similarity by both together."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from curation.text.corpus import Corpus, spelled_out_words
from curation.text.directions import unit
from curation.text.passages import Floats, Integers, numbered, unpack_vectors
from curation.text.weighting import idf_of, weighted
from curation.topics.boilerplate import boilerplate, without_drift

_MEANING_WEIGHT = 0.3
_ROWS_AT_ONCE = 256
# A report borrows words from this many reports of each other language, by their squared cosines. The squares' sum is
# divided by itself plus `_DOUBT`, so that a language with nothing on the subject lends next to nothing.
_LENDERS, _DOUBT = 10, 0.25


@dataclass(frozen=True, slots=True)
class Documents:
    """Reports in order of id, each with its unit embedding and the sublinear TF-IDF of its content words' lemmas.

    Boilerplate is left out of both. `parts` has a row for each passage of the reports that have several. Where there
    are several languages, each row has words in all of them: see `with_borrowed_words`.
    """

    ids: Integers
    vectors: Floats
    words: sparse.csr_array
    parts: Documents | None = None

    @classmethod
    def of(cls, corpus: Corpus, reference: Collection[int] | None = None) -> Self:
        """Build the documents of a corpus. A word that only one of several reports has is left out.

        Given some reports as a `reference`, they alone say what is usual and no word is left out, so that a document is
        the same whichever others are built with it.
        """
        ids, rows = corpus.reports
        usual = np.isin(ids, ids if reference is None else list(reference))
        shared, sizes = boilerplate(corpus, usual), np.diff(corpus.firsts)
        shares = (np.add.reduceat(shared, corpus.firsts[:-1]) / sizes).astype(np.float32)
        vectors = unpack_vectors([passage.vector for passage in corpus.passages])
        vectors = normalize(without_drift(vectors, shares, usual[rows]))
        lengths = np.array([passage.end - passage.start for passage in corpus.passages], np.float32)
        pooling = sparse.csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))))
        pooled = normalize(pooling @ (vectors * (lengths * (1 - shares) + 1)[:, None]))

        positions, lemmas = spelled_out_words(corpus)
        own = ~shared[positions]
        columns = numbered(lemmas)[1][own]
        # A column more, so that there is one even if no report has a content word.
        shape = len(rows), columns.max(initial=0) + 2
        counts = sparse.csr_array(
            (np.ones(len(columns), np.float32), (corpus.passage_at(positions[own]), columns)), shape
        )
        recurring = (pooling @ counts > 0).sum(axis=0) >= (min(2, len(ids)) if reference is None else 0)
        recurring[-1] = True
        counts = counts[:, np.flatnonzero(recurring)]
        idf = idf_of((of_reports := pooling @ counts)[np.flatnonzero(usual)])
        several = np.flatnonzero(np.bincount(rows)[rows] > 1)
        languages = np.array([passage.language for passage in corpus.passages])
        of_report = languages[np.unique(rows, return_index=True)[1]]
        whole, parts = cls(ids, pooled, weighted(of_reports, idf)), None
        lenders = {
            language: whole.only(ids[usual & (of_report == language)]) for language in np.unique(of_report[usual])
        }
        if len(several):
            parts = cls(ids[rows[several]], vectors[several], weighted(counts[several], idf))
            parts = with_borrowed_words(parts, languages[several], lenders)
        return replace(with_borrowed_words(whole, of_report, lenders), parts=parts)

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, report_ids: Collection[int]) -> Self:
        """Return the documents of those reports alone."""
        rows = np.flatnonzero(np.isin(self.ids, list(report_ids)))
        parts = self.parts.only(report_ids) if self.parts else None
        return type(self)(self.ids[rows], self.vectors[rows], self.words[rows], parts)


def with_borrowed_words[T: Documents](documents: T, languages: NDArray[np.str_], lenders: Mapping[str, Documents]) -> T:
    """Return the documents with words in the other languages too: those of the `lenders` nearest to each in meaning.

    Without them, reports on one subject share no words across languages, and a topic stays in that of its examples.
    This is pseudo-relevance feedback across languages (Ballesteros and Croft, 1997), with no dictionary.
    """
    if not (foreign := {code: rows for code in lenders if len(rows := np.flatnonzero(languages != code))}):
        return documents
    centre, words = np.concatenate([own.vectors for own in lenders.values()]).mean(axis=0), documents.words
    for code, rows in foreign.items():
        theirs, count = unit(lenders[code].vectors - centre), min(_LENDERS, len(lenders[code]))
        nearest, squares = [], []
        for some in np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1):
            cosines = unit(documents.vectors[some] - centre) @ theirs.T
            nearest.append(np.argpartition(cosines, -count, axis=1)[:, -count:].copy())
            squares.append(np.take_along_axis(cosines, nearest[-1], axis=1).clip(0) ** 2)
        shares = np.concatenate(squares)
        shares /= shares.sum(axis=1, keepdims=True) + _DOUBT
        places = np.repeat(rows, count), np.concatenate(nearest).ravel()
        words = words + sparse.csr_array((shares.ravel(), places), (len(documents), len(theirs))) @ lenders[code].words
    return replace(documents, words=sparse.csr_array(normalize(words)))


def meaning(documents: Documents, centre: Floats) -> Floats:
    """Return each embedding's direction from the centre, scaled to its weight beside the words."""
    centred = documents.vectors - centre
    scaled: Floats = centred * (_MEANING_WEIGHT**0.5 / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6))
    return scaled


def similarity_rows(documents: Documents, others: Documents, centre: Floats) -> Iterator[Floats]:
    """Yield the similarity matrix of `documents` (rows) to `others` (columns), some rows at a time."""
    ours, theirs, their_words = meaning(documents, centre), meaning(others, centre).T, sparse.csr_array(others.words.T)
    for start in range(0, len(documents), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        alike: Floats = safe_sparse_dot(documents.words[rows], their_words, dense_output=True)
        alike += ours[rows] @ theirs
        yield alike


def neighbours(documents: Documents, others: Documents, count: int) -> tuple[Integers, Floats]:
    """Return the rows of each document's `count` nearest others, unsorted, and their similarities.

    A document's similarity to itself counts as -1.
    """
    count, rows, values, done = min(count, len(others)), [], [], 0
    for alike in similarity_rows(documents, others, others.vectors.mean(axis=0)):
        _, ours, theirs = np.intersect1d(documents.ids[done : done + len(alike)], others.ids, return_indices=True)
        alike[ours, theirs] = -1
        rows.append(np.argpartition(alike, -count, axis=1)[:, -count:].copy())
        values.append(np.take_along_axis(alike, rows[-1], axis=1))
        done += len(alike)
    return np.concatenate(rows), np.concatenate(values)
