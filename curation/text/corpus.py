"""Analysed passages laid end to end, as arrays with one position a word."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curation.text.folding import fold_word
from curation.text.passages import BREAK, Floats, Integers, unpack_word_vectors, unpack_words
from models.tables import Passage


class Corpus:
    """A break stands before, between and after the passages, so every word has two neighbours."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = sorted(passages, key=lambda passage: passage.id)
        self.passage_ids = np.array([passage.id for passage in self.passages], np.int64)
        forms, tags, steps, firsts = ["\n"], [BREAK], [0, 0], []
        for passage in self.passages:
            its_forms, its_tags, its_steps = unpack_words(passage.words)
            firsts.append(len(forms))
            forms += [*its_forms, "\n"]
            tags += [*its_tags, BREAK]
            steps += [*its_steps, -sum(its_steps), 0]
        self.forms, self.form_at = numbered(forms)
        self.tags, self.tag_at = numbered(tags)
        self.starts, self.ends = np.fromiter(steps, np.int64, len(steps)).cumsum().reshape(-1, 2).T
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


def numbered(values: Sequence[str]) -> tuple[list[str], Integers]:
    """The distinct values in order of appearance, and each value's number among them."""
    numbers = dict(zip(dict.fromkeys(values), count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))
