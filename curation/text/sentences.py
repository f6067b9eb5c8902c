"""Splitting text into sentences. It needs no model, so it serves for text as it was written."""

import re

_LONGEST = 600
# A blank line, a line that opens with a bullet, or a full stop before a capital. Some exports drop the space there.
_END = re.compile(
    r"""\n\s*\n|\n(?=[ \t]*[-*•]\s)"""
    r"""|[.!?]["'”)\]]*(?=\s+["'“(\[]?[A-Z0-9])|(?<=[a-z]{2})[.!?](?=[A-Z][a-z]|I\s)"""
)
_ABBREVIATED = re.compile(
    r"(?i)(?<![\w-])(?:(?:[a-z]\.)+[a-z]|approx|ca|cf|dr|eq|fig|mr|mrs|ms|mt|no|nos|para|ref|rev|sec|st|vol|vs)$"
)
_LAST_SPACE = re.compile(r"(?s).*\s")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence that has a letter. A very long one is cut between words."""
    ends = [
        found.end()
        for found in _END.finditer(text)
        if not (found[0] == "." and _ABBREVIATED.search(text, max(found.start() - 8, 0), found.start()))
    ]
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


def sentences(text: str) -> list[str]:
    """Return the text's sentences, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]
