"""Topic coherence: how often a topic's keywords occur together.

The measures follow gensim's, which cannot be used itself since it knows no keyword of several words.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from curation.insight.diversity import Keywords, Scores
from curation.text.folding import fold
from curation.text.languages import ENGLISH
from curation.text.passages import Integers, numbered

_NPMI_WINDOW, _C_V_WINDOW = 10, 110
_EPSILON = 1e-12


@dataclass(frozen=True, slots=True)
class Coherence:
    """Each topic's NPMI and C_v. `found` counts its keywords in the texts; with fewer than two, both are NaN."""

    npmi: Scores
    c_v: Scores
    found: list[int]


def words_of(text: str, language: str = ENGLISH) -> list[str]:
    """Return a text's words, folded so that a keyword is found in any of its spellings."""
    return [word for word in fold(text, language).lower().split() if word[0].isalnum()]


def coherence(topics: Keywords, texts: Iterable[Sequence[str]], language: str = ENGLISH) -> Coherence:
    """Measure each topic's NPMI and C_v (Röder, Both and Hinneburg, 2015) on texts split by `words_of`.

    A phrase counts as being at the position of its first word.
    """
    index = _Index(list(texts))
    npmi, c_v, found = np.full(len(topics), np.nan), np.full(len(topics), np.nan), []
    for row, topic in enumerate(topics):
        places = [at for keyword in topic if len(at := index.places(words_of(keyword, language)))]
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
    """A positional index of the texts. An empty word follows each, so that no phrase runs from one into the next."""

    def __init__(self, texts: list[Sequence[str]]) -> None:
        words, self._word_at = numbered([word for text in texts for word in (*text, "")])
        self._numbers = {word: number for number, word in enumerate(words)}
        self._lengths = np.array([len(text) for text in texts], np.int64)
        self._starts = np.r_[0, np.cumsum(self._lengths + 1)]
        self._by_word = np.argsort(self._word_at, kind="stable")
        self._bounds = np.r_[0, np.cumsum(np.bincount(self._word_at))]

    def places(self, phrase: list[str]) -> Integers:
        """Return the positions at which a phrase starts."""
        if not phrase or not all(word in self._numbers for word in phrase):
            return np.zeros(0, np.int64)
        first, *rest = (self._numbers[word] for word in phrase)
        places: Integers = self._by_word[self._bounds[first] : self._bounds[first + 1]]
        for step, number in enumerate(rest, 1):
            places = places[self._word_at[places + step] == number]
        return places

    def together(self, places: list[Integers], width: int) -> Scores:
        """Return the share of sliding windows that have each pair of keywords. A short text is one window."""
        windows = np.maximum(self._lengths - width + 1, 1)
        runs = [self._runs(at, width, windows) for at in places]
        edges = np.unique(np.concatenate([np.concatenate(run) for run in runs]))
        passed = np.array([[np.searchsorted(side, edges[:-1], "right") for side in run] for run in runs])
        present = (passed[:, 0] > passed[:, 1]).astype(np.float64)
        shares: Scores = present * np.diff(edges) @ present.T / windows.sum()
        return shares

    def _runs(self, places: Integers, width: int, windows: Integers) -> tuple[Integers, Integers]:
        """Return the starts and ends of the runs of windows that have a keyword. A window is known by its start."""
        text = np.searchsorted(self._starts, places, "right") - 1
        starts = np.maximum(places - width + 1, self._starts[text])
        # gensim drops a word when any of its occurrences leaves the window. Published figures are gensim's.
        leaving = places[np.searchsorted(places, starts)]
        return starts, np.minimum(leaving + 1, self._starts[text] + windows[text])
