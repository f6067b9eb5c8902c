"""A batch's term candidates: spans folded together, with where and how they occur."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from curation.terms.spans import Spans, possible_spans
from curation.text.corpus import Corpus
from curation.text.passages import Floats, Integers, numbered

PLACES_KEPT = 8
# Big-endian, so that packed places sort in reading order.
PLACE = np.dtype([("passage", ">u4"), ("word", ">u2"), ("size", "u1")])


@dataclass(frozen=True)
class Occurrences:
    """Spans in a corpus, grouped by candidate. Candidates are numbered from 0, and each has a span."""

    corpus: Corpus
    spans: Spans
    owners: Integers

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.owners)

    @cached_property
    def firsts(self) -> Integers:
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    @cached_property
    def shares(self) -> Floats:
        """Each span's weight in its candidate's mean."""
        return (1 / self.counts[self.owners]).astype(np.float32)

    @cached_property
    def patterns(self) -> tuple[list[str], Integers]:
        """The distinct POS patterns, and each span's number among them."""
        return numbered(self.spans.patterns(self.corpus))

    def mean(self, values: NDArray[np.generic]) -> Floats:
        """Each candidate's mean, given a value for every span."""
        return (np.bincount(self.owners, values) / self.counts).astype(np.float32)

    def of(self, candidates: NDArray[np.bool_]) -> Self:
        kept = np.flatnonzero(candidates[self.owners])
        return type(self)(self.corpus, self.spans[kept], (np.cumsum(candidates) - 1)[self.owners[kept]])

    def reordered(self, order: Integers) -> Self:
        owners = np.argsort(order)[self.owners]
        spans = np.argsort(owners, kind="stable")
        return type(self)(self.corpus, self.spans[spans], owners[spans])

    def in_chunks(self, size: int) -> Iterator[tuple[slice, Self]]:
        """So that no step holds a vector for every candidate of a large batch."""
        bounds = np.r_[self.firsts, len(self.owners)]
        for start in range(0, len(self.counts), size):
            end = min(start + size, len(self.counts))
            kept = np.arange(bounds[start], bounds[end])
            yield slice(start, end), type(self)(self.corpus, self.spans[kept], self.owners[kept] - start)

    def sample(self) -> Self:
        """A few of each candidate's spans, spread evenly over them all."""
        rank, count = np.arange(len(self.owners)) - self.firsts[self.owners], self.counts[self.owners]
        kept = np.flatnonzero(rank * PLACES_KEPT % count < PLACES_KEPT)
        return type(self)(self.corpus, self.spans[kept], self.owners[kept])

    def pack(self) -> list[bytes]:
        passages = self.corpus.passage_at(self.spans.starts)
        places = np.empty(len(passages), PLACE)
        places["passage"] = self.corpus.passage_ids[passages]
        places["word"] = self.spans.starts - self.corpus.firsts[passages]
        places["size"] = self.spans.sizes
        packed, ends = places.tobytes(), (np.cumsum(self.counts) * PLACE.itemsize).tolist()
        return [packed[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    @classmethod
    def unpack(cls, corpus: Corpus, packed: list[bytes]) -> Self:
        places = np.frombuffer(b"".join(packed), PLACE)
        starts = corpus.positions(places["passage"], places["word"])
        owners = np.repeat(np.arange(len(packed)), [len(one) // PLACE.itemsize for one in packed])
        return cls(corpus, Spans(starts, starts + places["size"]), owners)


def passages_of(packed: list[bytes]) -> list[int]:
    return [int(passage) for passage in np.unique(np.frombuffer(b"".join(packed), PLACE)["passage"])]


def find_candidates(corpus: Corpus) -> tuple[list[str], Occurrences]:
    """Every candidate's key, and all its occurrences."""
    spans = possible_spans(corpus)
    keys, owners = numbered(spans.keys(corpus))
    order = np.lexsort((spans.starts, owners))
    return keys, Occurrences(corpus, spans[order], owners[order])


def count_reports(found: Occurrences) -> Integers:
    return np.bincount(_owners_and_reports(found)[0])


def pack_reports(found: Occurrences) -> list[bytes]:
    """Each candidate's reports, as `unpack_ids` reads them."""
    owners, reports = _owners_and_reports(found)
    packed, ends = reports.astype("<i8").tobytes(), (np.cumsum(np.bincount(owners)) * 8).tolist()
    return [packed[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _owners_and_reports(found: Occurrences) -> tuple[Integers, Integers]:
    """Each pair once."""
    reports = np.array([passage.report_id for passage in found.corpus.passages])
    reports = reports[found.corpus.passage_at(found.spans.starts)]
    first = np.diff(reports, prepend=-1) | np.diff(found.owners, prepend=-1) != 0
    return found.owners[first], reports[first]
