"""Finding a batch's term candidates: spans with the same language and folded form, and their occurrences."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from curation.ids import term_id
from curation.terms.spans import Spans, possible_spans
from curation.text.corpus import Corpus
from curation.text.passages import Floats, Integers, numbered

# How many contexts are kept for a candidate in a batch. Its vectors are averaged over them.
PLACES_KEPT = 8


@dataclass(frozen=True)
class Occurrences:
    """Spans in a corpus, grouped by candidate.

    `owners` gives each span's candidate. Candidates are numbered from 0, and each has at least one span.
    """

    corpus: Corpus
    spans: Spans
    owners: Integers

    @cached_property
    def counts(self) -> Integers:
        """Return each candidate's number of spans."""
        return np.bincount(self.owners)

    @cached_property
    def firsts(self) -> Integers:
        """Return the index of each candidate's first span."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    @cached_property
    def languages(self) -> list[str]:
        """Return each candidate's language."""
        return self.spans[self.firsts].languages(self.corpus)

    def ids(self, keys: list[str]) -> list[int]:
        """Return each candidate's id as a term, given its key."""
        return list(map(term_id, keys, self.languages, strict=True))

    @cached_property
    def shares(self) -> Floats:
        """Return each span's weight in its candidate's mean."""
        return (1 / self.counts[self.owners]).astype(np.float32)

    @cached_property
    def patterns(self) -> tuple[list[str], Integers]:
        """Return the distinct POS patterns, and each span's index among them."""
        distinct, distinct_at = self.spans.distinct(self.corpus.tag_at)
        patterns, pattern_at = numbered(distinct.patterns(self.corpus))
        return patterns, pattern_at[distinct_at]

    @cached_property
    def reports(self) -> tuple[Integers, Integers]:
        """Return how many reports each candidate is in, and those reports' ids, one candidate after another."""
        ids, rows = self.corpus.reports
        reports = ids[rows[self.corpus.passage_at(self.spans.starts)]]
        first = np.diff(reports, prepend=-1) | np.diff(self.owners, prepend=-1) != 0
        return np.bincount(self.owners[first]), reports[first]

    def mean(self, values: NDArray[np.bool | np.integer | np.floating]) -> Floats:
        """Return each candidate's mean, given a value for every span."""
        return (np.bincount(self.owners, values) / self.counts).astype(np.float32)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """Return a mask of the positions that count as a span's words: all but marks and asides within it.

        Nor do the prepositions and articles of a Romance phrase, which only stand for the order of an English one.
        """
        corpus, begins = self.corpus, np.zeros(len(self.corpus), bool)
        begins[self.spans.starts] = True
        return (begins | ~(corpus.has_tag({"PUNCT"}) | corpus.asides)) & ~corpus.joining

    @cached_property
    def sizes(self) -> Integers:
        """Return each span's number of words."""
        return np.maximum(self.spans.total(self.is_word), 1)

    def per_word(self, values: NDArray[np.bool | np.integer | np.floating]) -> Floats:
        """Return each candidate's mean over its words, given a value for every position."""
        return self.mean(self.spans.total(values * self.is_word) / self.sizes)

    def highest(self, values: NDArray[np.bool | np.floating]) -> Floats:
        """Return the value of each candidate's highest word, given a value for every position."""
        values, sizes = np.where(self.is_word, values, values.min()), self.spans.sizes
        return self.mean(np.maximum.reduceat(values[self.spans.words()[1]], np.cumsum(sizes) - sizes))

    def of(self, candidates: NDArray[np.bool_]) -> Self:
        """Return the occurrences of the candidates that the mask selects, renumbered from 0."""
        kept = np.flatnonzero(candidates[self.owners])
        return type(self)(self.corpus, self.spans[kept], (np.cumsum(candidates) - 1)[self.owners[kept]])

    def reordered(self, order: Integers) -> Self:
        """Return the same occurrences, with the candidates renumbered in the given order."""
        owners = np.argsort(order)[self.owners]
        spans = np.argsort(owners, kind="stable")
        return type(self)(self.corpus, self.spans[spans], owners[spans])

    def in_chunks(self, size: int) -> Iterator[tuple[slice, Self]]:
        """Yield `size` candidates at a time, each chunk with its slice of the whole.

        This way no step holds a vector for every candidate of a large batch.
        """
        bounds = np.r_[self.firsts, len(self.owners)]
        for start in range(0, len(self.counts), size):
            end = min(start + size, len(self.counts))
            kept = np.arange(bounds[start], bounds[end])
            yield slice(start, end), type(self)(self.corpus, self.spans[kept], self.owners[kept] - start)

    def sample(self) -> Self:
        """Return up to `PLACES_KEPT` of each candidate's spans, spread evenly over them all."""
        rank, count = np.arange(len(self.owners)) - self.firsts[self.owners], self.counts[self.owners]
        kept = np.flatnonzero(rank * PLACES_KEPT % count < PLACES_KEPT)
        return type(self)(self.corpus, self.spans[kept], self.owners[kept])


def find_candidates(corpus: Corpus) -> tuple[list[str], Occurrences]:
    """Return every candidate's key (its folded form), and all its occurrences in the corpus."""
    spans = possible_spans(corpus)
    distinct, distinct_at = spans.distinct(corpus.form_at)
    keys, key_at = numbered(distinct.keys(corpus))
    codes, code_at = numbered(corpus.languages)
    pairs, pair_at = np.unique(key_at * len(codes) + code_at[corpus.form_at[distinct.starts]], return_inverse=True)
    keys, owners = [keys[at] for at in (pairs // len(codes)).tolist()], pair_at[distinct_at]
    order = np.argsort(owners * len(corpus) + spans.starts, kind="stable")
    return keys, Occurrences(corpus, spans[order], owners[order])
