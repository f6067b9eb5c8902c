"""Encoding texts: one pass of a sentence-transformers model gives the vectors of passages and of their words."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched
from typing import NamedTuple

import numpy as np
from scipy import sparse
from tokenizers import Encoding, Tokenizer

from curation.text.encoder_choice import Network, load_network
from curation.text.passages import Floats, Integers, Words

_TEXTS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Encoded:
    """A text's own vector, and the vector and last offset of each of its word pieces."""

    vector: Floats
    pieces: Floats
    offsets: Integers

    def of_words(self, words: Words) -> Floats:
        """Return each word's vector, the mean of its pieces' vectors."""
        owners = np.maximum(np.searchsorted(words.starts, self.offsets, side="right") - 1, 0)
        weights = (1 / np.bincount(owners)[owners]).astype(np.float32)
        shape = len(words.starts), len(owners)
        vectors: Floats = sparse.csr_array((weights, (owners, np.arange(len(owners)))), shape) @ self.pieces
        return vectors


class Encoder:
    """Turns texts of any length into vectors, with the model's prompt for a `document` or a `query`."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._readers = {use: _Reader(network.tokenizer, prompt) for use, prompt in network.prompts.items()}

    def vectors(self, texts: Sequence[str], use: str = "document") -> Floats:
        """Return a unit vector for each text."""
        return np.array([one.vector for some in batched(texts, _TEXTS_AT_ONCE) for one in self.start(list(some), use)])

    def queries(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text that reports are matched against: a seed, a label or a question."""
        return self.vectors(texts, "query")

    def start(self, texts: list[str], use: str = "document") -> Iterator[Encoded]:
        """Start encoding each text whole, in as many windows as it takes, and return an iterator of the results.

        With an exported network the work goes on in the background.
        """
        by_text = self._readers[use].windows(texts)
        outputs = self.network.run([window.ids for windows in by_text for window in windows])
        return (_joined([_of_window(window.offsets, *next(outputs)) for window in windows]) for windows in by_text)


class _Window(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]


class _Reader:
    """Cuts texts into windows of word pieces, each of which opens with the prompt."""

    def __init__(self, tokenizer: Tokenizer, prompt: str) -> None:
        # Its last space belongs to the text's first word.
        self._prompt = tokenizer.encode(prompt.rstrip(" "), add_special_tokens=False).ids
        self._opening = tokenizer.encode("a").special_tokens_mask.index(0)
        self._tokenizer = copy(tokenizer) if self._prompt else tokenizer
        assert tokenizer.truncation, "a network sets the length of its windows"
        self._tokenizer.enable_truncation(tokenizer.truncation["max_length"] - len(self._prompt))

    def windows(self, texts: list[str]) -> list[list[_Window]]:
        return [[*map(self._prompted, [first, *first.overflowing])] for first in self._tokenizer.encode_batch(texts)]

    def _prompted(self, pieces: Encoding) -> _Window:
        ids, offsets, at = pieces.ids, pieces.offsets, slice(self._opening, self._opening)
        # Like the special pieces, those of the prompt cover nothing of the text.
        ids[at], offsets[at] = self._prompt, [(0, 0)] * len(self._prompt)
        return _Window(ids, offsets)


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
