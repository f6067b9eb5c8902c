"""Which of a table's first rows is its header."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from curation.files.decoding import tidied

ROWS_LOOKED_AT = 50
_LONGEST_LABEL, _MOST_WORDS = 100, 10
_FEWEST_IN_A_TABLE = 3
_LETTER = re.compile(r"[^\W\d_]|#")
_VALUE = re.compile(r"^\d|\d{3}|\s.*\w{4}[.!]$")


class Header(NamedTuple):
    """`row` is 0 if the table has none. Of two readings of a file, the one with the higher `merit` is right."""

    row: int
    names: list[str]
    merit: tuple[bool, bool, int]


def column_name(heading: str) -> str:
    return " ".join(tidied(heading).split()).casefold()


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name is numbered from its second time on."""
    taken, times, unique = set(names), Counter[str](), []
    for name in names:
        times[name] += 1
        while times[name] > 1 and f"{name} {times[name]}" in taken:
            times[name] += 1
        unique.append(name if times[name] == 1 else f"{name} {times[name]}")
    return unique


def find_header(first_rows: Sequence[list[str]], wanted: Collection[str], is_usual: Callable[[str], bool]) -> Header:
    """The row above the data that has a wanted name, or else a usual one, and among those the most different names.

    So titles, export details and a row of group names are passed over.
    """
    rows = [[column_name(cell[:1000]) for cell in row] for row in first_rows]
    counts = [sum(map(bool, row)) for row in rows]
    typical = median_high([count for count in counts if count] or [0])
    best, above = Header(0, [], (False, False, 0)), 0
    for number, (row, filled) in enumerate(zip(rows, counts, strict=True), 1):
        names = set(filter(None, row))
        labels = set(filter(_is_label, names))
        is_wanted, has_usual = not names.isdisjoint(wanted), any(map(is_usual, labels))
        # A form's questions are long headings, and a table's years are numbers.
        is_like_one = len(labels) >= len(names) * (0.5 if has_usual else 0.8) and filled * 2 >= typical
        # Under a row that is as full, and too full for a title, a name is only a cell's value.
        if filled and (is_wanted or is_like_one) and above < max(filled, _FEWEST_IN_A_TABLE):
            if (merit := (is_wanted, is_wanted or has_usual, len(labels))) > best.merit:
                best = Header(number, _completed(row, rows[number - 2] if number > 1 else []), merit)
        elif best.row and filled * 2 > typical and counts[best.row - 1] >= max(typical, filled) and best.merit[1]:
            break
        above = max(above, len(names)) if labels and len(labels) * 2 > len(names) else above if filled else 0
    # What lies below a row that is as full as itself, and no title, is data that only looks like names.
    pairs_above = pairwise(counts[: best.row])
    is_late = any(count >= max(counts[best.row - 1], 2) and following for count, following in pairs_above)
    return best if best.merit[1] or (best.row and not is_late) else Header(0, [], (False, False, typical - 1))


def _is_label(name: str) -> bool:
    is_short = len(name) <= _LONGEST_LABEL and name.count(" ") < _MOST_WORDS
    return is_short and bool(_LETTER.search(name)) and not _VALUE.search(name)


def _completed(row: list[str], above: list[str]) -> list[str]:
    """A heading that is merged over two rows stands in the upper one."""
    if sum(map(bool, above)) < 2:
        return row
    width = max(len(row), len(above))
    row, above = (cells + [""] * (width - len(cells)) for cells in (row, above))
    return [name or upper for name, upper in zip(row, above, strict=True)]
