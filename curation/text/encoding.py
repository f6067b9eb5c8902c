"""One pass of a sentence-transformers model gives the vectors of passages and of their words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from curation.text.encoder_choice import Network
from curation.text.passages import Floats, Integers, Words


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

    def encode(self, texts: list[str]) -> list[Encoded]:
        return list(self.start(texts))

    def start(self, texts: list[str]) -> Iterator[Encoded]:
        """Reads each text whole, in as many windows as it takes, while the caller does something else."""
        by_text = [[first, *first.overflowing] for first in self.network.tokenizer.encode_batch(texts)]
        outputs = self.network.run([window.ids for windows in by_text for window in windows])
        return (_joined([_of_window(window.offsets, *next(outputs)) for window in windows]) for windows in by_text)


def _of_window(offsets: list[tuple[int, int]], vector: Floats, pieces: Floats) -> Encoded:
    starts, ends = np.array(offsets).T
    # Some tokenisers count the space before a word into its first piece.
    real = np.flatnonzero(ends > starts)
    return Encoded(vector * len(starts), pieces[real], ends[real] - 1)


def _joined(windows: list[Encoded]) -> Encoded:
    vector = np.sum([window.vector for window in windows], axis=0)
    pieces = np.concatenate([window.pieces for window in windows])
    return Encoded(vector / np.linalg.norm(vector), pieces, np.concatenate([window.offsets for window in windows]))
