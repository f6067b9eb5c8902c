"""The features that texts are compared by: words, word pairs, words by their position in the text, and numbers.

Each is hashed to a column, so that a report's features never depend on the reports before it.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from curation.text.languages import ENGLISH
from curation.text.passages import Integers
from curation.text.search import content_lemmas

COUNTED = np.dtype([("column", "<i4"), ("count", "u1")])
type Features = NDArray[np.void]

# Where the columns of each sort of feature end.
WORDS, PAIRS, PLACED, FIGURES = np.cumsum([2**21, 2**22, 2**20, 2**18]).tolist()
# Some exports write every comma as a semicolon.
_THOUSANDS = re.compile(r"(?<=\d)[,;](?=\d{3}(?!\d))")
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
# Accounts of one event have the same things in their beginning, their middle and their end.
_PARTS = 3
# A large prime, so that the order of a pair's words counts.
_MIXER = 2_654_435_761


def word_columns(words: Iterable[str]) -> Integers:
    """Return the hashed column of each word."""
    columns: Integers = np.fromiter(map(_hashed, words), np.int64) % WORDS
    return columns


def pair_columns(columns: Integers) -> Integers:
    """Return the hashed column of each pair of adjacent words, given the words' columns in order."""
    pairs: Integers = WORDS + (columns[:-1] * _MIXER + columns[1:]) % (PAIRS - WORDS)
    return pairs


def features_of(
    text: str, language: str = ENGLISH, also: Sequence[Sequence[str]] = (), *, is_story: bool = True
) -> Features:
    """Count a text's features, sorted by column.

    `also` has further word sequences to count, such as synonyms. Set `is_story` to False for a list of keywords, where
    a word's position means nothing.
    """
    runs = [word_columns(words) for words in (content_lemmas(text, language), *also)]
    story = runs[0] if is_story else runs[0][:0]
    placed = PAIRS + (story * _PARTS + np.arange(len(story)) * _PARTS // max(len(story), 1)) % (PLACED - PAIRS)
    written = (figure.lstrip("0") for figure in _FIGURE.findall(_THOUSANDS.sub("", text)))
    figures = PLACED + np.fromiter(map(_hashed, written), np.int64) % (FIGURES - PLACED)
    columns, counts = np.unique(np.concatenate([*runs, *map(pair_columns, runs), placed, figures]), return_counts=True)
    features = np.empty(len(columns), COUNTED)
    features["column"], features["count"] = columns, np.minimum(counts, 255)
    return features


@lru_cache(maxsize=2**17)
def _hashed(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))
