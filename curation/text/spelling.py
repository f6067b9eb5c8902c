"""Correcting misspellings of frequent words.

A word that no dictionary has is far more often the field's own than a slip, so every doubt leaves it alone.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

from curation.text.rejoining import is_known

# Shorter words are never corrected, so that a field's own words are left alone.
SHORTEST, _LONGEST = 7, 24
_SHORTEST_AFTER_A_SLIP = 8
# Shares of all words in general English.
_VERY_FREQUENT, _FREQUENT, _RIVAL = 1e-5, 2e-6, 2e-7
# A misspelling is on the web too, but far less than its word.
_TIMES_COMMONER = 100
_VOWELS = "aeiou"
_PREFIX = re.compile(r"^(?:de|re|un|non|pre|mis|dis|sub|in|co|bi|tri)")
_ENDINGS = "s es ed ing er ers or ors ly able ability ive al ment ion ant".split()  # noqa: SIM905


@lru_cache(maxsize=2**17)
def corrected(word: str) -> str:
    """Return the one frequent word of which this lower-case word is a misspelling, or else the word itself."""
    if not SHORTEST <= len(word) <= _LONGEST or not (word.isascii() and word.isalpha()) or is_known(word):
        return word
    frequency = _frequencies()
    if (own := frequency.get(word, 0)) >= _FREQUENT:
        return word
    habits, slips = set(_before_a_habit(word)), set(_before_a_slip(word))
    # A word that lost its first letter is not corrected, but it makes another reading doubtful.
    rivals = habits | slips | {letter + word for letter in ascii_lowercase}
    near = [other for other in rivals if frequency.get(other, 0) >= _RIVAL and is_known(other)]
    if len(near) != 1 or frequency[meant := near[0]] < max(_FREQUENT, _TIMES_COMMONER * own):
        return word
    # Many people share a habit, but a slip that is common enough to be counted is a name or a rare word.
    slipped = meant in slips and not own and len(meant) >= _SHORTEST_AFTER_A_SLIP and frequency[meant] >= _VERY_FREQUENT
    return meant if (meant in habits or slipped) and not _is_well_formed(word) else word


def _before_a_habit(word: str) -> Iterator[str]:
    """Yield what may have been meant if letters were swapped, doubled or not doubled, or a vowel is wrong.

    The first letter is left alone, since it is seldom wrong.
    """
    for at in range(1, len(word) - 1):
        left, letter, right = word[:at], word[at], word[at + 1 :]
        yield left + right[0] + letter + right[1:]
        yield left + right if letter == right[0] else left + letter + letter + right
        if letter in _VOWELS:
            yield from (left + vowel + right for vowel in _VOWELS)


def _before_a_slip(word: str) -> Iterator[str]:
    """Yield what may have been meant if a letter was dropped or added."""
    for at in range(1, len(word)):
        yield from (word[:at] + dropped + word[at:] for dropped in ascii_lowercase)
        if word[at + 1 :]:
            yield word[:at] + word[at + 1 :]


def _is_well_formed(word: str) -> bool:
    """Tell whether the word is made of known parts, as a field's coinages are: inerted, derating, setpoint."""
    stems = {word.removesuffix(ending) + e for ending in _ENDINGS if word.endswith(ending) for e in ("", "e")}
    stems |= {_PREFIX.sub("", stem) for stem in {word, *stems}}
    halves = ((word[:at], word[at:]) for at in range(len("set"), len(word) - len("up")))
    return any(map(_is_word, stems)) or any(all(map(_is_word, pair)) for pair in halves)


def _is_word(part: str) -> bool:
    least = 1e-5 if len(part) <= len("set") else 1e-6
    return _frequencies().get(part, 0) >= least and is_known(part)


def _frequencies() -> dict[str, float]:
    # Slow to load, and most commands meet no unknown word.
    from wordfreq import get_frequency_dict

    return get_frequency_dict("en")
