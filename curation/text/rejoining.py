"""Making hyphens and quotes plain, and rejoining the words that typesetting broke."""

import re
from collections.abc import Iterator
from itertools import chain

import simplemma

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


def seams(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each stretch to cut out, so that broken words are whole again.

    "pres-|sure" loses its hyphen and the line's end, and "motor-|operated" only the line's end.
    """
    for seam in _SEAM.finditer(text):
        if not seam["gap"]:
            yield seam.span()
        elif left := _LAST_LETTERS.search(text, max(seam.start() - _LONGEST_WORD, 0), seam.start()):
            if _is_one_word(left[0], seam["right"]):
                yield seam.span()
            elif "\n" in seam["gap"] and seam["right"].lower() not in _AFTER_SUSPENDED_HYPHEN:
                yield seam.span("gap")


def rejoined(text: str) -> str:
    """Return the text with its `seams` cut out."""
    if is_plain(text):
        return text
    edges = [0, *chain.from_iterable(seams(with_plain_marks(text))), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def is_plain(text: str) -> bool:
    """Tell quickly whether the text surely has no `seams`."""
    return text.isascii() and not _HYPHEN_AND_GAP.search(text)


def is_known(word: str) -> bool:
    """Tell whether simplemma's English dictionary has the word."""
    return simplemma.is_known(word.lower(), lang="en")


def _is_one_word(left: str, right: str) -> bool:
    whole = left + right
    if len(left) == 1 or not (whole.isupper() or whole[1:].islower()):
        return False
    if is_known(whole):
        return True
    # A word that no dictionary has is broken into halves that none has. Two or three letters are in one by chance.
    is_fragment = not is_known(right) or (len(right) <= len("ter") and right not in _AFTER_SUSPENDED_HYPHEN)
    return is_fragment and not is_known(left) and not whole.isupper()
