"""Making hyphens and quotes plain, and rejoining the words that typesetting broke."""

import re
from collections.abc import Iterator
from itertools import chain

import simplemma

from curation.text.languages import ENGLISH, LANGUAGES, language_of

# One character for one, so that offsets hold.
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2043\u2212\ufe63\uff0d", "-")
    | dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u00a0\u2009\u202f\r\t\x00", " ")
    | dict.fromkeys("\f\u2028\u2029", "\n")
)
_JOINING_DASH = re.compile(r"\u2013(?<=\w.)(?=\w)")
_SEAM = re.compile(
    r"\u00ad(?! *\n *\n) *\n? *|[\u00ad\u200b-\u200d\u2060\ufeff]+"
    r"|-(?<=[^\W\d_]-)(?P<gap> *\n *| )(?=(?P<right>[^\W\d_]+))"
)
_HYPHEN_AND_GAP = re.compile(r"-\s")
_LAST_LETTERS = re.compile(r"[^\W\d_]+$")
_LONGEST_WORD = 40
_AFTER_SUSPENDED_HYPHEN = {"and", "or", "nor", "to"}


def with_plain_marks(text: str) -> str:
    """Return the text with plain hyphens, apostrophes, spaces and line ends, one for one, so that offsets hold."""
    return _JOINING_DASH.sub("-", text.translate(_PLAIN_MARKS))


def seams(text: str, language: str = ENGLISH) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each stretch to cut out, so that broken words are whole again.

    "pres-|sure" loses its hyphen and the line's end, and "motor-|operated" only the line's end.
    """
    for seam in _SEAM.finditer(text):
        if not seam["gap"]:
            yield seam.span()
        elif left := _LAST_LETTERS.search(text, max(seam.start() - _LONGEST_WORD, 0), seam.start()):
            if _is_one_word(left[0], seam["right"], language):
                yield seam.span()
            elif "\n" in seam["gap"] and not _follows_suspended_hyphen(seam["right"].lower(), language):
                yield seam.span("gap")


def rejoined(text: str, language: str = ENGLISH) -> str:
    """Return the text with its `seams` cut out."""
    if is_plain(text):
        return text
    edges = [0, *chain.from_iterable(seams(with_plain_marks(text), language)), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def is_plain(text: str) -> bool:
    """Tell quickly whether the text surely has no `seams`."""
    return text.isascii() and not _HYPHEN_AND_GAP.search(text)


def is_known(word: str, language: str = ENGLISH) -> bool:
    """Tell whether simplemma's dictionary has the word. None is known in a language that Termtide does not analyse."""
    return language in LANGUAGES and simplemma.is_known(word.lower(), lang=language)


def _follows_suspended_hyphen(word: str, language: str) -> bool:
    return word in (_AFTER_SUSPENDED_HYPHEN if language == ENGLISH else language_of(language).conjunctions.split())


def _is_one_word(left: str, right: str, language: str) -> bool:
    whole, is_suspended = left + right, _follows_suspended_hyphen(right, language)
    # The Dutch "in- en uitvoer" would often make a plural.
    if len(left) == 1 or not (whole.isupper() or whole[1:].islower()) or (is_suspended and language != ENGLISH):
        return False
    if is_known(whole, language):
        return True
    # A word that no dictionary has is broken into halves that none has. Two or three letters are in one by chance.
    is_fragment = not is_known(right, language) or (len(right) <= len("ter") and not is_suspended)
    return is_fragment and not is_known(left, language) and not whole.isupper()
