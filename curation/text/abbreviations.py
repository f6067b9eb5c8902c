"""Finding the abbreviations that a text defines: "diesel generator (DG)" or "DG [diesel generator]"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from curation.text.compounds import split_compounds
from curation.text.corpus import Corpus
from curation.text.folding import split_words
from curation.text.languages import ENGLISH, language_of
from curation.text.passages import Integers
from curation.text.stop_words import AUXILIARIES, function_words, stop_words

_CLOSING = {"(": ")", "[": "]"}
_INSIDE_LONG_FORM = {",", "/", "&", "+", "'"}
_QUOTES = {'"', "'", "“", "”"}
# No other stop word ends a long form.
_LABELS = {"a", "i"}
_LONGEST_SHORT_FORM = 12
_MOST_IN_BRACKETS = 20
# A word, or a part of one that may give a letter of its own: motor-operated, GnRH, 5HT.
_PIECE = re.compile(r"\d+|[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*")

# What a letter of the short form earns, by where it is found, and what a word costs that gives none.
_INITIAL, _NEXT_LETTER, _INNER_LETTER = 1.0, 0.4, 0.1
_UNUSED_WORD, _UNUSED_PIECE, _UNUSED_STOP_WORD = 0.7, 0.2, 0.15
# The least that a letter must earn on average. Square brackets hold codes and citations too.
_ENOUGH = {"(": 0.3, "[": 0.6}
# As if every other letter were an initial.
_CLEAR = 0.5


class Definition(NamedTuple):
    """The word positions of a short form and its long form. An end is one past the last word."""

    short_start: int
    short_end: int
    long_start: int
    long_end: int


@dataclass(frozen=True, slots=True)
class Definitions:
    """The fields of `Definition`, with one value a definition, in reading order."""

    short_starts: Integers
    short_ends: Integers
    long_starts: Integers
    long_ends: Integers


def defined(corpus: Corpus) -> Definitions:
    """Return the positions of the abbreviations that the corpus defines, and of their long forms."""
    forms = np.array(corpus.forms, object)[corpus.form_at].tolist()
    found = [np.zeros((0, 4), np.int64)]
    for language, run in groupby(range(len(corpus.passages)), lambda at: corpus.passages[at].language):
        passages = list(run)
        start, end = corpus.firsts[passages[0]] - 1, corpus.firsts[passages[-1] + 1]
        found.append(start + np.array([*find_definitions(forms[start:end], language)], np.int64).reshape(-1, 4))
    return Definitions(*np.concatenate(found).T)


def find_definitions(forms: Sequence[str], language: str = ENGLISH) -> Iterator[Definition]:
    """Yield each definition of an abbreviation in the words, in reading order.

    The candidates are those of Schwartz and Hearst (2003). They take the first way to spell the short form out of the
    words; this takes the best, and refuses a poor one.
    """
    for opening in [at for at, form in enumerate(forms) if form in _CLOSING]:
        start, end = _bracketed(forms, opening, language)
        before = opening - (opening > 0 and forms[opening - 1] in _QUOTES)
        if start == end or not before:
            continue
        place = forms, before, start, end, _ENOUGH[forms[opening]], language
        if found := _long_first(*place) or _short_first(*place):
            yield found


def is_clear(short: str, long: str, language: str) -> bool:
    """Tell whether the long form spells the short one so well that chance hardly explains it."""
    return _fit(_letters([short]), tuple(split_words(long, language)), language) >= _CLEAR


def _bracketed(forms: Sequence[str], opening: int, language: str) -> tuple[int, int]:
    """Return the start and end of what the brackets hold, without quotes or a remark after it: (DG; see below)."""
    start, ends = opening + 1, {_CLOSING[forms[opening]], ";", ":"}
    for end in range(start, min(start + _MOST_IN_BRACKETS, len(forms))):
        nested = forms[start:end].count("(") > forms[start:end].count(")")
        if not nested and (forms[end] in ends or (forms[end] == "," and _is_short_form(forms[start:end], language))):
            quoted = end - start > len('""') and forms[start] in _QUOTES and forms[end - 1] in _QUOTES
            return start + quoted, end - quoted
        if forms[end] == "\n":
            break
    return start, start


def _long_first(
    forms: Sequence[str], before: int, start: int, end: int, enough: float, language: str
) -> Definition | None:
    """Return the definition if the brackets hold a short form that the words before them spell."""
    if not _is_short_form(forms[start:end], language):
        return None
    letters = _letters(forms[start:end])
    # A Romance long form may have a preposition and an article before every noun.
    most = min(len(letters) + 5, 2 * len(letters) + 1) + len(letters) * language_of(language).head_first
    first, reach = before, max(before - most, 0)
    while first > reach and _may_be_in_long_form(forms[first - 1], language):
        first -= 1
    fits = ((_fit(letters, tuple(forms[at:before]), language), at) for at in range(first, before))
    fit, start_at = max(fits, default=(0, 0))
    return Definition(start, end, start_at, before) if fit >= enough else None


def _short_first(
    forms: Sequence[str], before: int, start: int, end: int, enough: float, language: str
) -> Definition | None:
    """Return the definition if the brackets hold the long form of the word before them."""
    short, words = forms[before - 1], tuple(forms[start:end])
    if sum(map(str.isupper, short)) < len("DG") or not _is_short_form([short], language):
        return None
    if (
        all(_may_be_in_long_form(word, language) for word in words)
        and _fit(_letters([short]), words, language) >= enough
    ):
        return Definition(before - 1, before, start, end)
    return None


def _is_short_form(words: Sequence[str], language: str) -> bool:
    text, stops = "".join(words), stop_words(language)
    if not (0 < len(text) <= _LONGEST_SHORT_FORM and text[0].isalnum() and any(map(str.isalpha, text))):
        return False
    if len(words) == 1:
        return text not in stops and not (len(text) == 1 and text.islower())
    whole = [word for word in words if word[0].isalnum()]
    marks = set(words) - set(whole)
    return len(whole) <= 2 and marks <= set("/&+.()") and not text.islower() and stops.isdisjoint(whole)


def _may_be_in_long_form(form: str, language: str) -> bool:
    is_auxiliary = form in AUXILIARIES if language == ENGLISH else function_words(language).get(form) == "AUX"
    return form in _INSIDE_LONG_FORM or (form[0].isalnum() and not is_auxiliary)


def _letters(words: Sequence[str]) -> str:
    return "".join(filter(str.isalnum, re.sub(r"(?<=[A-Z\d])'?s$", "", "".join(words)).lower()))


@lru_cache(maxsize=2**16)
def _fit(letters: str, words: tuple[str, ...], language: str) -> float:
    """Return the mean score per letter of the best way that the words spell the short form, or 0 if they cannot."""
    stops = stop_words(language)
    # Each part of a compound may give a letter too: Kernkraftwerk (KKW).
    pieces = [
        (part, word)
        for word in words
        for piece in _PIECE.findall(word)
        for part in split_compounds(piece.lower(), language).split()
    ]
    if not (pieces and words[0][0].isalnum() and words[-1][0].isalnum()) or words[-1].lower() in stops - _LABELS:
        return 0
    if letters[0] not in (piece[0] for piece, word in pieces if word == words[0]):
        return 0
    # A long form is longer, does not hold its short form, and opens with a stop word only if that gives one letter.
    if sum(map(len, words)) <= len(letters) + 1 or (len(letters) > 1 and letters in (_letters([w]) for w in words)):
        return 0
    best = {0: 0.0}
    for number, (piece, word) in enumerate(pieces):
        is_stop = piece in stops or word.lower() in stops
        unused = _UNUSED_STOP_WORD if is_stop else _UNUSED_WORD if piece == word.lower() else _UNUSED_PIECE
        in_first_word = word == words[0] and number + 1 < len(pieces) and pieces[number + 1][1] == word
        after = {taken: earned - unused for taken, earned in best.items() if taken or in_first_word}
        for taken, earned in best.items():
            for more, gain in _takings(letters[taken:], piece, is_stop, opening=not taken):
                after[taken + more] = max(after.get(taken + more, -np.inf), earned + gain)
        best = after
    return best.get(len(letters), 0) / len(letters)


def _takings(letters: str, piece: str, is_stop: bool, opening: bool) -> Iterator[tuple[int, float]]:
    """Yield each number of leading letters that the piece can supply in order, with their score."""
    at, earned = -1, 0.0
    for count, letter in enumerate(letters, 1):
        previous, at = at, piece.find(letter, at + 1)
        if at < 0 or (at and count == 1 and opening) or (at and is_stop):
            return
        if at == 0:
            earned += _INITIAL / 2 if is_stop else _INITIAL
        elif count == 1:
            earned += _INNER_LETTER - _UNUSED_PIECE
        else:
            earned += _NEXT_LETTER if at == previous + 1 else _INNER_LETTER
        yield count, earned
