"""Splitting text into sentences. It needs no model, so it serves for text as it was written."""

import re

from curation.text.languages import ENGLISH, listed_function_words
from curation.text.rejoining import is_known

_LONGEST = 600
# A blank line, a line that opens with a bullet, or a full stop before a capital. Some exports drop the space there.
_END = re.compile(
    r"""\n\s*\n|\n(?=[ \t]*[-*•]\s)"""
    r"""|[.!?]["'”)\]]*(?=\s+["'“(\[]?[A-Z0-9])|(?<=[a-z]{2})[.!?](?=[A-Z][a-z]|I\s)"""
)
_ABBREVIATED = re.compile(
    r"(?i)(?<![\w-])(?:(?:[a-z]\.)+[a-z]|approx|ca|cf|dr|eq|fig|mr|mrs|ms|mt|no|nos|para|ref|rev|sec|st|vol|vs)$"
)
_END_ELSEWHERE = re.compile(
    r"""\n\s*\n|\n(?=[ \t]*[-*•]\s)|[.!?](?: ?»|["'”“)\]])*(?=\s+(?:« ?|["'“„¿¡(\[])?(?P<next>[A-ZÀ-ÖØ-Þ]\w*'?))"""
)
_SHORT_WORD = re.compile(r"(?<!\w)(?:\d\d?|[^\W\d]{1,4})$")
_LAST_SPACE = re.compile(r"(?s).*\s")


def sentence_spans(text: str, language: str = ENGLISH) -> list[tuple[int, int]]:
    """Return the start and end of each sentence that has a letter. A very long one is cut between words."""
    stops = (_END if language == ENGLISH else _END_ELSEWHERE).finditer(text)
    ends = [found.end() for found in stops if not (found[0] == "." and _is_abbreviation(found, language))]
    spans, start = [], 0
    for end in [*ends, len(text)]:
        while start < end:
            stop = min(end, start + _LONGEST)
            if stop < end and (space := _LAST_SPACE.match(text, start + _LONGEST // 2, stop)):
                stop = space.end()
            if any(map(str.isalpha, piece := text[start:stop])):
                spans.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
            start = stop
    return spans


def _is_abbreviation(stop: re.Match[str], language: str) -> bool:
    """Tell whether a full stop ends an abbreviation or an ordinal, as in "M. Roux" and "am 10. Februar".

    Outside English it does after a letter, a number or a short unknown word, unless a function word follows.
    """
    before = stop.string, max(stop.start() - 8, 0), stop.start()
    if language == ENGLISH:
        return bool(_ABBREVIATED.search(*before))
    if not (short := _SHORT_WORD.search(*before)) or stop["next"].lower() in listed_function_words(language):
        return False
    return len(short[0]) <= 2 or not is_known(short[0], language)


def sentences(text: str, language: str = ENGLISH) -> list[str]:
    """Return the text's sentences, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text, language)]
