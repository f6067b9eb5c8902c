"""Analysed passages laid end to end, as arrays with one position a word."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curation.text.folding import fold_word
from curation.text.passages import BREAK, Floats, Integers, Words, unpack_word_vectors
from models.tables import Passage


class Corpus:
    """A break stands before, between and after the passages, so every word has two neighbours."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = sorted(passages, key=lambda passage: passage.id)
        self.passage_ids = np.array([passage.id for passage in self.passages], np.int64)
        forms, tags, starts, ends, firsts = ["\n"], [BREAK], [0], [0], []
        for passage in self.passages:
            words = Words.unpack(passage.words)
            firsts.append(len(forms))
            forms += [*words.forms, "\n"]
            tags += [*words.tags, BREAK]
            starts += [*words.starts, 0]
            ends += [*words.ends, 0]
        self.forms, self.form_at = numbered(forms)
        self.tags, self.tag_at = numbered(tags)
        self.starts, self.ends = np.array(starts), np.array(ends)
        self.firsts = np.array([*firsts, len(forms)])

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
        parts = []
        for group in np.split(np.arange(len(positions)), np.flatnonzero(np.diff(owners)) + 1):
            owner = owners[group[0]]
            size = self.firsts[owner + 1] - self.firsts[owner] - 1
            words = positions[group] - self.firsts[owner]
            vectors = unpack_word_vectors(self.passages[owner].word_vectors, size, np.clip(words, 0, size - 1))
            vectors[(words < 0) | (words >= size)] = 0
            parts.append(vectors)
        return np.concatenate(parts)


def numbered(values: Sequence[str]) -> tuple[list[str], Integers]:
    """The distinct values in order of appearance, and each value's number among them."""
    numbers: dict[str, int] = {}
    codes = np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int64, len(values))
    return list(numbers), codes
