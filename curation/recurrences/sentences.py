"""Where a report's sentences lie. The analysed text has none, since the pipeline runs without its parser."""

import re
from collections.abc import Iterator

_LONGEST = 600
# Exported narratives often lose the space after a full stop. A shortened word or an initial ends nothing.
_END = re.compile(
    r"[.!?](?<!\b[A-Za-z]\.)(?<!\b(?i:no|dr|mr|ms|st|vs)\.)(?<!\b(?i:ref|rev|fig)\.)[\"')]*(?=\s+[^\sa-z]|[A-Z][a-z ])"
    r"|\n\s*\n"
)
_STRETCH = re.compile(rf"(?s)\S(?:.{{0,{_LONGEST - 2}}}\S(?!\S)|\S{{0,{_LONGEST - 1}}})")


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each. Text without full stops is cut between words."""
    start = 0
    for end in [*(found.end() for found in _END.finditer(text)), len(text)]:
        yield from (stretch.span() for stretch in _STRETCH.finditer(text, start, end))
        start = end
