"""Finding which of a table's first rows is its header."""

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


class _Merit(NamedTuple):
    """A row's score as a header: whether it has a wanted name, or at least a usual one, and how many labels."""

    is_wanted: bool
    is_known: bool
    labels: int


class Header(NamedTuple):
    """A table's header row, whose number is 0 if there is none. Of two readings of a file, the higher `merit` wins."""

    row: int
    written: list[str]
    merit: _Merit

    @property
    def names(self) -> list[str]:
        return [*map(column_name, self.written)]


def column_name(heading: str) -> str:
    """Return the name by which a heading is looked up: case-folded, with single spaces."""
    return " ".join(tidied(heading).split()).casefold()


def distinct(names: Sequence[str]) -> list[str]:
    """Make the names unique, by numbering a repeated one from its second use on."""
    taken, times, unique = set(names), Counter[str](), []
    for name in names:
        times[name] += 1
        while times[name] > 1 and f"{name} {times[name]}" in taken:
            times[name] += 1
        unique.append(name if times[name] == 1 else f"{name} {times[name]}")
    return unique


def find_header(first_rows: Sequence[list[str]], wanted: Collection[str], is_usual: Callable[[str], bool]) -> Header:
    """Return the row above the data that is most like a header, passing over titles, export details and group names.

    A row with a wanted name wins, then one with a usual name, then the one with the most distinct labels.
    """
    written = [[tidied(cell[:1000]) for cell in row] for row in first_rows]
    rows = [[*map(column_name, row)] for row in written]
    counts = [sum(map(bool, row)) for row in rows]
    typical = median_high([count for count in counts if count] or [0])
    best, above = Header(0, [], _Merit(False, False, 0)), 0
    for number, row in enumerate(rows, 1):
        completed = _completed(written[number - 1], written[number - 2] if number > 1 else [])
        # Only a row with a telling name of its own gains by the row above, or any row with a gap would.
        judged = [*map(column_name, completed)] if any(name in wanted or is_usual(name) for name in row) else row
        names, filled = set(filter(None, judged)), sum(map(bool, judged))
        labels = set(filter(is_label, names))
        merit = _Merit(is_wanted := not names.isdisjoint(wanted), is_wanted or any(map(is_usual, labels)), len(labels))
        # A form's questions are long headings, and a table's years are numbers.
        is_like_one = len(labels) >= len(names) * (0.5 if merit.is_known else 0.8) and filled * 2 >= typical
        # Under a row that is as full, and too full for a title, a name is only a cell's value.
        if filled and (is_wanted or is_like_one) and above < max(filled, _FEWEST_IN_A_TABLE):
            best = Header(number, completed, merit) if merit > best.merit else best
        elif best.merit.is_known and typical < filled * 2 and counts[best.row - 1] >= max(typical, filled):
            break
        if not filled or len(labels) * 2 > len(names):
            above = max(above, len(names)) if filled else 0
    if best.merit.is_known or (best.row and not _follows_data(counts[: best.row])):
        return best
    return Header(0, [], _Merit(False, False, typical - 1))


def given_header(rows: Sequence[list[str]], number: int) -> Header:
    """Return the header that a user says is in this row, or with 0 that there is none."""
    written = [tidied(cell[:1000]) for cell in rows[number - 1]] if 0 < number <= len(rows) else []
    width = len(written) if number else median_high([len(row) for row in rows if any(row)] or [0])
    return Header(number, written, _Merit(False, False, width))


def _follows_data(counts: list[int]) -> bool:
    """Return whether the last row has data above it, and so only looks like a header.

    `counts` has each row's number of filled cells. A title would be narrower than data, or have a gap under it.
    """
    return any(count >= max(counts[-1], 2) and following for count, following in pairwise(counts))


def is_label(name: str) -> bool:
    """Return whether a cell could be a heading: short, with a letter, and neither a number nor a sentence."""
    is_short = len(name) <= _LONGEST_LABEL and name.count(" ") < _MOST_WORDS
    return is_short and bool(_LETTER.search(name)) and not _VALUE.search(name)


def _completed(row: list[str], above: list[str]) -> list[str]:
    """Fill a row's empty cells from the row above, which holds any heading that is merged over both."""
    if sum(map(bool, above)) < 2:
        return row
    width = max(len(row), len(above))
    row, above = (cells + [""] * (width - len(cells)) for cells in (row, above))
    return [name or upper for name, upper in zip(row, above, strict=True)]
