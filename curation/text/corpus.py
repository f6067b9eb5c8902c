"""Analysed passages laid end to end, as arrays with one position a word."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curation.text.folding import fold_word
from curation.text.passages import BREAK, STORED_WORD, Floats, Integers, numbered, unpack_word_vectors, unpack_words
from models.tables import Passage


class Corpus:
    """A break stands before, between and after the passages, so every word has two neighbours."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = sorted(passages, key=lambda passage: passage.id)
        self.passage_ids = np.array([passage.id for passage in self.passages], np.int64)
        unpacked = [unpack_words(passage.words) for passage in self.passages]
        words = np.frombuffer(b"".join(stored for *_, stored in unpacked), STORED_WORD)
        sizes = np.array([len(stored) // STORED_WORD.itemsize for *_, stored in unpacked], np.int64)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        self.firsts = np.cumsum(np.r_[1, sizes + 1])
        positions = np.arange(len(words)) + owners + 1
        columns: list[Integers] = list(np.zeros((4, self.firsts[-1]), np.int64))
        self.form_at, self.tag_at, self.starts, self.ends = columns
        self.forms, self.form_at[positions] = _merged("\n", [forms for forms, *_ in unpacked], owners, words["form"])
        self.tags, self.tag_at[positions] = _merged(BREAK, [tags for _, tags, _ in unpacked], owners, words["tag"])
        ends = np.cumsum(np.r_[0, words["gap"] + words["size"]])
        self.ends[positions] = ends[1:] - ends[np.cumsum(sizes) - sizes][owners]
        self.starts[positions] = self.ends[positions] - words["size"]

    def __len__(self) -> int:
        return len(self.form_at)

    @cached_property
    def keys(self) -> list[str]:
        """Each of `forms`, folded."""
        return [fold_word(form) for form in self.forms]

    def has_tag(self, tags: set[str]) -> NDArray[np.bool_]:
        return np.array([tag in tags for tag in self.tags])[self.tag_at]

    def by_position(self, values: Sequence[Any]) -> NDArray[Any]:
        """Spreads values that are given for each of `forms`."""
        return np.asarray(values)[self.form_at]

    def passage_at(self, positions: Integers) -> Integers:
        return np.maximum(np.searchsorted(self.firsts, positions, side="right") - 1, 0)

    def positions(self, passage_ids: Integers, words: Integers) -> Integers:
        positions: Integers = self.firsts[np.searchsorted(self.passage_ids, passage_ids)] + words
        return positions

    def vectors(self, positions: Integers) -> Floats:
        """Word vectors for ascending positions. The breaks around a passage have zeros."""
        owners = self.passage_at(positions)
        words, sizes = positions - self.firsts[owners], np.diff(self.firsts)[owners] - 1
        within = np.clip(words, 0, sizes - 1)
        bounds = [*np.flatnonzero(np.diff(owners, prepend=-1)).tolist(), len(positions)]
        vectors = np.concatenate(
            [
                unpack_word_vectors(self.passages[owners[start]].word_vectors, sizes[start], within[start:end])
                for start, end in pairwise(bounds)
            ]
        )
        vectors[words != within] = 0
        return vectors


def _merged(first: str, lists: list[list[str]], owners: Integers, numbers: Integers) -> tuple[list[str], Integers]:
    """One list of what the passages' own lists have, and each word's number in it."""
    values, value_at = numbered([first, *chain.from_iterable(lists)])
    return values, value_at[np.cumsum([1, *map(len, lists)])[owners] + numbers]
