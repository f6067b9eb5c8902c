"""Packing a candidate's places (passage, word and length) into the bytes of a `Sighting`, and reading them back."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from curation.terms.candidates import Occurrences
from curation.terms.spans import Spans
from curation.text.corpus import Excerpts
from curation.text.passages import Integers
from curation.text.stored import read_excerpts

# Big-endian, so that packed places sort in reading order.
PLACE = np.dtype([("passage", ">u4"), ("word", ">u2"), ("size", "u1")])


def pack_places(found: Occurrences) -> list[bytes]:
    """Return each candidate's places, packed as `PLACE` records."""
    corpus, places = found.corpus, np.empty(len(found.owners), PLACE)
    places["passage"] = corpus.passage_ids[corpus.passage_at(found.spans.starts)]
    places["word"], places["size"] = corpus.word_at(found.spans.starts), found.spans.sizes
    return _by_candidate(places, found.counts)


def pack_reports(found: Occurrences) -> list[bytes]:
    """Return each candidate's report ids, packed as `unpack_ids` reads them."""
    counts, reports = found.reports
    return _by_candidate(reports.astype("<i8"), counts)


def read_places(session: Session, packed: list[bytes], *, word_vectors: bool = True) -> Occurrences:
    """Return the occurrences at the packed places, one candidate for each item.

    Their corpus holds only their own words, and one neighbour on either side.
    """
    places = np.frombuffer(b"".join(packed), PLACE)
    passages, words, sizes = (places[name].astype(np.int64) for name in ("passage", "word", "size"))
    corpus = read_excerpts(session, Excerpts(passages, words - 1, words + sizes + 1), word_vectors=word_vectors)
    starts = corpus.positions(passages, words)
    owners = np.repeat(np.arange(len(packed)), [len(one) // PLACE.itemsize for one in packed])
    return Occurrences(corpus, Spans(starts, starts + sizes), owners)


def _by_candidate(values: NDArray[Any], counts: Integers) -> list[bytes]:
    packed, bounds = values.tobytes(), np.cumsum(np.r_[0, counts]) * values.itemsize
    return [packed[start:end] for start, end in pairwise(bounds.tolist())]
