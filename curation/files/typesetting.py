"""From lines on pages back to paragraphs, without what is printed on every page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from curation.text.stop_words import STOP_WORDS

# As shares of a page's height.
_MARGIN, _SAME_HEIGHT = 0.12, 0.01
_PAGE_NUMBER = re.compile(r"[\W_]*(?:(?:page|p\.) ?)?(?:#|[ivx]{1,5})(?: ?(?:of|/) ?#)?[\W_]*")
_ENDED = re.compile(r"[.!?:][\"'”’)\]]*$")
_ITEM = re.compile(r"(?:[•▪◦*–-]|\(?(?:\d{1,2}|[a-z])[.)])\s")
_WORDS_IN_PROSE = 5


@dataclass(slots=True)
class Line:
    """Words side by side, with no wide gap between them. Lengths are shares of the page's height, from its foot."""

    text: str
    left: float
    right: float
    bottom: float
    size: float


def running_text(pages: Sequence[Sequence[Line]]) -> str:
    flow = [
        (number, line, is_full)
        for number, page in enumerate(_without_furniture(pages))
        for line, is_full in zip(page, _fullness(page), strict=True)
    ]
    parts = [flow[0][1].text] if flow else []
    for (page, line, is_full), (next_page, following, _) in pairwise(flow):
        goes_on = _goes_on(line, following, is_full, page == next_page)
        # Whether a hyphen at a line's end belongs to the word is for the analysis to say.
        parts += ["\n\n" if not goes_on else "\n" if line.text.endswith(("-", "\xad")) else " ", following.text]
    return "".join(parts)


def _without_furniture(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """Headers and footers: in a margin, at one height on several pages, and the same but for their numbers."""
    pages_with = defaultdict(set)
    for number, page in enumerate(pages):
        for wording, height in filter(None, map(_in_margin, page)):
            for near in (height - 1, height, height + 1):
                pages_with[wording, near].add(number)
    fewest = 2 if len(pages) < 6 else 3

    def is_furniture(line: Line) -> bool:
        key = _in_margin(line)
        return key is not None and (len(pages_with[key]) >= fewest or bool(_PAGE_NUMBER.fullmatch(key[0])))

    for page in pages:
        body = [line for line in page if not is_furniture(line)]
        # Pages that hold nothing else are short, not empty.
        yield body or [line for line in page if len(line.text.split()) >= 2 * _WORDS_IN_PROSE]


def _in_margin(line: Line) -> tuple[str, int] | None:
    if _MARGIN < line.bottom < 1 - _MARGIN + line.size:
        return None
    return re.sub(r"\d+", "#", line.text.lower()), round(line.bottom / _SAME_HEIGHT)


def _fullness(page: list[Line]) -> Iterator[bool]:
    """Whether each line is prose that reaches about as far right as any in its column."""
    edges: dict[int, float] = defaultdict(float)
    for line in page:
        edges[round(line.left * 20)] = max(edges[round(line.left * 20)], line.right)
    for line in page:
        edge = max(edges[round(line.left * 20) + step] for step in (-1, 0, 1))
        yield line.text.count(" ") + 1 >= _WORDS_IN_PROSE and line.right - line.left > 0.8 * (edge - line.left)


def _goes_on(line: Line, following: Line, is_full: bool, same_page: bool) -> bool:
    if _ITEM.match(following.text) or abs(line.size - following.size) > 0.25 * line.size:
        return False
    drop = line.bottom - following.bottom
    is_below = same_page and line.size / 2 < drop and following.left < line.right and line.left < following.right
    is_next_column = not same_page or (drop < -line.size and following.left > line.right)
    if _ENDED.search(line.text):
        return is_below and is_full and drop < 1.4 * line.size and not line.text.endswith(":")
    is_cut = following.text[0].islower() or line.text[-1] in ",-\xad" or line.text.split()[-1] in STOP_WORDS
    if is_below:
        return drop < 2.6 * line.size if is_cut else is_full and drop < 2.1 * line.size
    return is_next_column and is_cut
