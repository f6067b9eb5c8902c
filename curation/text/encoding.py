"""One pass of a sentence-transformers model gives the vectors of passages and of their words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from curation.text.encoder_choice import Network, load_network
from curation.text.passages import Floats, Integers, Words
from models.bulk import chunks

_TEXTS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Encoded:
    """A text's own vector, and the vector and last offset of each of its word pieces."""

    vector: Floats
    pieces: Floats
    offsets: Integers

    def of_words(self, words: Words) -> Floats:
        """The mean of each word's pieces."""
        owners = np.maximum(np.searchsorted(words.starts, self.offsets, side="right") - 1, 0)
        weights = (1 / np.bincount(owners)[owners]).astype(np.float32)
        shape = len(words.starts), len(owners)
        vectors: Floats = sparse.csr_array((weights, (owners, np.arange(len(owners)))), shape) @ self.pieces
        return vectors


class Encoder:
    def __init__(self, network: Network) -> None:
        self.network = network

    def vectors(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text."""
        return np.array([one.vector for some in chunks(texts, _TEXTS_AT_ONCE) for one in self.start(some)])

    def start(self, texts: list[str]) -> Iterator[Encoded]:
        """Reads each text whole, in as many windows as it takes, while the caller does something else."""
        by_text = [[first, *first.overflowing] for first in self.network.tokenizer.encode_batch(texts)]
        outputs = self.network.run([window.ids for windows in by_text for window in windows])
        return (_joined([_of_window(window.offsets, *next(outputs)) for window in windows]) for windows in by_text)


@lru_cache(maxsize=1)
def load_encoder(name: str) -> Encoder:
    return Encoder(load_network(name))


def _of_window(offsets: list[tuple[int, int]], vector: Floats, pieces: Floats) -> Encoded:
    starts, ends = np.array(offsets).T
    # Some tokenisers count the space before a word into its first piece.
    real = np.flatnonzero(ends > starts)
    return Encoded(vector * len(starts), pieces[real], ends[real] - 1)


def _joined(windows: list[Encoded]) -> Encoded:
    vector = np.sum([window.vector for window in windows], axis=0)
    pieces = np.concatenate([window.pieces for window in windows])
    return Encoded(vector / np.linalg.norm(vector), pieces, np.concatenate([window.offsets for window in windows]))
