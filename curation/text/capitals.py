"""Lowering text that is written in capitals, since taggers take capitals for names."""

import re
from functools import lru_cache

from curation.text.folding import is_acronym
from curation.text.languages import ENGLISH, zipf
from curation.text.rejoining import is_known
from curation.text.stop_words import AUXILIARIES, stop_words

# The small letters of EDGs and kV do not end a stretch.
_STRETCH = re.compile(r"(?<![^\W\d_])[A-ZÀ-Þ](?:[^a-z]|s(?<=[A-Z]{2}s)\b|\b[a-z](?=[A-Z]))*[A-ZÀ-Þ](?![^\W\d_])")
_LETTERS = re.compile(r"[^\W\d_]+(?:'[A-Z]{1,2}\b)?")
_BRACKETED = re.compile(r"[(\[]([A-Z]{2,})[)\]]")
_NEXT_WORD = re.compile(r"\s+([^\W_]+)")
_LAST_WORD = re.compile(r"([A-Z]+)\s+$")
_DETERMINERS = {"THE", "BOTH", "EACH"}
_FEWEST_ORDINARY_WORDS = 2
# On wordfreq's Zipf scale, by length. The shorter a word, the likelier it is in a dictionary by chance.
_COMMON_ENOUGH = {2: 5.5, 3: 3.3}


def truecase(text: str, language: str = ENGLISH) -> str:
    """Return the text, at the same length, with stretches of capitals lowered but for acronyms and letters."""
    bracketed = (word for word in _BRACKETED.findall(text) if word.lower() not in stop_words(language))
    acronyms = {word for word in bracketed if is_acronym(word) or not is_known(word, language)}

    def lowered(word: re.Match[str]) -> str:
        lower, stem = word[0].lower(), word[0].partition("'")[0]
        if len(lower) != len(word[0]):
            return word[0]
        if _is_article(word) if stem == "A" else stem not in acronyms and is_ordinary(word[0], language):
            return lower
        return stem + lower[len(stem) :]

    return _STRETCH.sub(lambda found: _LETTERS.sub(lowered, found[0]) if _shouts(found, language) else found[0], text)


def _shouts(stretch: re.Match[str], language: str) -> bool:
    """Tell whether a stretch of capitals is ordinary text, and not just acronyms.

    Amid small letters, short words and unknown ones are acronyms: the RAM, LED and CAN bus, or the CRHVAC fan.
    """
    ordinary = [word for word in _LETTERS.findall(stretch[0]) if is_ordinary(word, language)]
    long = [word for word in ordinary if not is_acronym(word)]
    if any(is_known(word.partition("'")[0], language) for word in long):
        return True
    if not long and len(ordinary) < _FEWEST_ORDINARY_WORDS:
        return False
    text, (start, end) = stretch.string, stretch.span()
    if not any(map(str.islower, text[:start].rpartition("\n")[2] + text[end:].partition("\n")[0])):
        return True
    return sum(len(word) > len("RAM") and word not in long for word in ordinary) >= _FEWEST_ORDINARY_WORDS


@lru_cache(maxsize=2**16)
def is_ordinary(word: str, language: str = ENGLISH) -> bool:
    stem, lower = word.partition("'")[0], word.lower()
    if len(stem) == 1 or not word.isupper():
        return False
    if not is_acronym(stem) or stem.lower() in stop_words(language) or lower.endswith("n't"):
        return True
    return is_known(stem, language) and zipf(stem, language) >= _COMMON_ENOUGH.get(len(stem), 0)


def _is_article(letter: re.Match[str]) -> bool:
    """Tell whether this A is the article. It is a name in "TRAIN A WAS" and "THE A PUMP"."""
    text, (start, end) = letter.string, letter.span()
    before, after = _LAST_WORD.search(text, max(start - 12, 0), start), _NEXT_WORD.match(text, end)
    if not after or (before and before[1] in _DETERMINERS) or text[:start].endswith(("-", "/", "&", *"0123456789")):
        return False
    return after[1].lower() not in AUXILIARIES | {"and", "or", "to", "in", "of", "on", "for", "at", "the"}
