"""How often a topic's keywords occur together: NPMI and C_v (Röder, Both and Hinneburg, 2015), as gensim has them.

gensim itself knows no keyword of several words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from curation.insight.diversity import Keywords, Scores
from curation.text.folding import fold
from curation.text.passages import Integers, numbered

_NPMI_WINDOW, _C_V_WINDOW = 10, 110
_EPSILON = 1e-12


@dataclass(frozen=True, slots=True)
class Coherence:
    """For each topic. `found` counts its keywords that the texts have. With fewer than two, its scores are NaN."""

    npmi: Scores
    c_v: Scores
    found: list[int]


def words_of(text: str) -> list[str]:
    """Folded, so that a keyword is found in any of its spellings."""
    return [word for word in fold(text).lower().split() if word[0].isalnum()]


def coherence(topics: Keywords, texts: Iterable[Sequence[str]]) -> Coherence:
    """Takes each text's `words_of`. A phrase is where its first word is."""
    index = _Index(list(texts))
    npmi, c_v, found = np.full(len(topics), np.nan), np.full(len(topics), np.nan), []
    for row, topic in enumerate(topics):
        places = [at for keyword in topic if len(at := index.places(words_of(keyword)))]
        found.append(len(places))
        if len(places) > 1:
            npmi[row] = _npmi(index.together(places, _NPMI_WINDOW))[~np.eye(len(places), dtype=bool)].mean()
            contexts = _npmi(index.together(places, _C_V_WINDOW))
            whole = contexts.sum(axis=0)
            c_v[row] = np.mean(contexts @ whole / (np.linalg.norm(contexts, axis=1) * np.linalg.norm(whole)))
    return Coherence(npmi, c_v, found)


def _npmi(together: Scores) -> Scores:
    alone = np.diag(together)
    npmi: Scores = np.log((together + _EPSILON) / np.outer(alone, alone)) / -np.log(together + _EPSILON)
    return npmi


class _Index:
    """The texts laid end to end, with an empty word after each so that no phrase runs from one into the next."""

    def __init__(self, texts: list[Sequence[str]]) -> None:
        words, self._word_at = numbered([word for text in texts for word in (*text, "")])
        self._numbers = {word: number for number, word in enumerate(words)}
        self._lengths = np.array([len(text) for text in texts], np.int64)
        self._starts = np.r_[0, np.cumsum(self._lengths + 1)]
        self._by_word = np.argsort(self._word_at, kind="stable")
        self._bounds = np.r_[0, np.cumsum(np.bincount(self._word_at))]

    def places(self, phrase: list[str]) -> Integers:
        if not phrase or not all(word in self._numbers for word in phrase):
            return np.zeros(0, np.int64)
        first, *rest = (self._numbers[word] for word in phrase)
        places: Integers = self._by_word[self._bounds[first] : self._bounds[first + 1]]
        for step, number in enumerate(rest, 1):
            places = places[self._word_at[places + step] == number]
        return places

    def together(self, places: list[Integers], width: int) -> Scores:
        """The share of sliding windows that have each pair of keywords. A short text is one window."""
        windows = np.maximum(self._lengths - width + 1, 1)
        runs = [self._runs(at, width, windows) for at in places]
        edges = np.unique(np.concatenate([np.concatenate(run) for run in runs]))
        passed = np.array([[np.searchsorted(side, edges[:-1], "right") for side in run] for run in runs])
        present = (passed[:, 0] > passed[:, 1]).astype(np.float64)
        shares: Scores = present * np.diff(edges) @ present.T / windows.sum()
        return shares

    def _runs(self, places: Integers, width: int, windows: Integers) -> tuple[Integers, Integers]:
        """Where each run of windows that have the keyword starts and ends. A window goes by its first position."""
        text = np.searchsorted(self._starts, places, "right") - 1
        starts = np.maximum(places - width + 1, self._starts[text])
        # gensim drops a word when any of its occurrences leaves the window. Published figures are gensim's.
        leaving = places[np.searchsorted(places, starts)]
        return starts, np.minimum(leaving + 1, self._starts[text] + windows[text])
