"""Splitting the compounds of languages that write them as one word."""

from functools import lru_cache

from curation.text.languages import language_of, zipf
from curation.text.rejoining import is_known
from curation.text.stop_words import stop_words

_LONGEST_WORD = 64
# Tür and Rad are parts of compounds, but a word that is rare on the Zipf scale is one by chance.
_SHORTEST_PART, _RAREST_PART = 3, 2.5
# A last part this long needs no known word before it: Gleitring|dichtung.
_TELLING_HEAD = 5


def compound_parts(word: str, language: str) -> list[str]:
    """Return the words that a compound is made of, at every level, or none. The word is in lower case."""
    return [one for part in _halves(word, language) for one in (part, *compound_parts(part, language))]


def split_compounds(key: str, language: str) -> str:
    """Return a folded term with each compound written as its smallest parts, as English would write it."""
    if not language_of(language).compounds:
        return key
    halves = ((word, _halves(word, language)) for word in key.split())
    return " ".join(split_compounds(" ".join(parts), language) if parts else word for word, parts in halves)


@lru_cache(maxsize=2**17)
def _halves(word: str, language: str) -> tuple[str, ...]:
    """Return the two parts that are commonest in general use (Koehn and Knight, 2003), or none."""
    if not language_of(language).compounds or not 2 * _SHORTEST_PART < len(word) <= _LONGEST_WORD:
        return ()
    cuts: list[tuple[str, ...]] = [
        (first, word[at:])
        for at in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        if zipf(word[at:], language) >= _RAREST_PART and is_known(word[at:], language)
        # An s may join the parts: Trübungs|messung.
        for first in dict.fromkeys([word[:at], word[:at].removesuffix("s")])
        if stop_words(language).isdisjoint([first, word[at:]])
        if is_known(first, language) or (len(word) - at >= _TELLING_HEAD and not is_known(word, language))
    ]
    return max(cuts, key=lambda cut: sum(zipf(part, language) for part in cut), default=())
