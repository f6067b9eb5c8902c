"""The text that the models read. It is as long as the original, so an offset into one holds in the other."""

import re

import simplemma

from curation.text.folding import PLAIN_MARKS, is_acronym

_LETTERS = re.compile(r"[^\W\d_]+")
_WITHOUT_SMALL_LETTERS = re.compile(r"(?<![^\W\d_])[A-Z][^a-z]*[A-Z](?![^\W\d_])")
_FEWEST_ORDINARY_WORDS = 2


def normalise(text: str) -> str:
    return _WITHOUT_SMALL_LETTERS.sub(_without_shouting, text.translate(PLAIN_MARKS))


def _without_shouting(stretch: re.Match[str]) -> str:
    """Taggers take capitals for names. A stretch of ordinary words is lowered; acronyms in it are not."""
    ordinary = [word for word in _LETTERS.findall(stretch[0]) if len(word) > 1 and _is_ordinary(word)]
    if all(map(is_acronym, ordinary)) and sum(len(word) > len("RAM") for word in ordinary) < _FEWEST_ORDINARY_WORDS:
        return stretch[0]
    return _LETTERS.sub(_lowered, stretch[0])


def _lowered(word: re.Match[str]) -> str:
    lower = word[0].lower()
    return lower if len(lower) == len(word[0]) and _is_ordinary(word[0]) else word[0]


def _is_ordinary(word: str) -> bool:
    return not is_acronym(word) or simplemma.is_known(word.lower(), lang="en")
