"""Reading separated values as rows of cells, with or without quoting."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from itertools import islice

from curation.errors import InputError
from curation.files import limits
from curation.files.sources import File
from curation.host import SharedSetting

type Lines = Iterator[list[str]]

SEPARATORS = ",;\t|"
# Prose has none of these, so a database's export can do without quoting.
RARE_IN_PROSE = "\t|"
# These count only if they divide a header with a known name.
UNUSUAL_SEPARATORS = "~^"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_KEY = re.compile(r"\W?\S{0,30}\d")


class Quoting(StrEnum):
    """Whether quotation marks enclose cells, as in CSV, or are ordinary characters."""

    CSV = "csv"
    NONE = "none"


@SharedSetting
@contextmanager
def _fields_of_any_size() -> Iterator[None]:
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def likely_separators(file: File, text: str) -> list[str]:
    """Return the possible separators, likeliest first, judging by the first line and the file's suffix."""
    opening = text[:20_000].lstrip().partition("\n")[0]
    named = {".csv": ",", ".psv": "|"}.get(file.suffix.lower(), "\t")
    unusual = "".join(separator for separator in UNUSUAL_SEPARATORS if separator in text[:20_000])
    return sorted(SEPARATORS + unusual, key=lambda separator: (separator not in opening, separator != named))


def first_rows(text: str, separator: str, count: int, quoting: Quoting | None = None) -> list[list[str]]:
    """Return up to `count` rows, as far as they can be read. With the wrong separator, quotes seem misplaced."""
    rows = []
    with suppress(csv.Error):
        for cells in islice(separated(text, separator, quoting), count):
            rows.append(cells[: limits.COLUMNS + 1])  # noqa: PERF401
    return rows


def separated(text: str, separator: str, quoting: Quoting | None = None) -> Lines:
    """Return an iterator over the rows of separated values, each a list of cells."""
    if quoting is None and separator in RARE_IN_PROSE and separator in text and not _parses(text, separator):
        quoting = Quoting.NONE
    if quoting is Quoting.NONE:
        return (line[0].rstrip("\n").split(separator) for line in _LINE.finditer(text))
    return _quoted((line[0] for line in _LINE.finditer(text)), separator)


def settled_quoting(file: File, text: str, separator: str, usual: Quoting | None) -> Quoting | None:
    """Return the quoting for a text that does not show its own: the `usual` one, or else the user is asked.

    A stray quotation mark at a cell's start, with another some lines on, is valid CSV that swallows the rows between.
    """
    if '"' not in text:
        return usual if separator in RARE_IN_PROSE else None
    try:
        line = _swallowing_line(text, separator)
    except csv.Error:
        return usual if usual is Quoting.NONE else None
    if line and not usual:
        raise InputError(
            f"{file}, line {line}: a quotation mark opens a cell that takes in the next lines, which look like rows. "
            "If they are rows, choose --quoting none. If they belong to the cell, choose --quoting csv."
        )
    return usual if line else None


def with_open_end(lines: Lines, separator: str, header_row: int, width: int) -> Lines:
    """Mend unquoted rows whose last cell is free text: further separators and lines without any are part of it."""
    yield from islice(lines, header_row)
    row, more = list[str](), list[str]()
    for cells in lines:
        if len(row) == width and len(cells) == 1:
            more += cells
            continue
        if row:
            yield [*row[:-1], "\n".join([row[-1], *more])]
            # In place of the lines that were taken in, so that rows keep their numbers.
            yield from ([] for _ in more)
        row, more = [*cells[: width - 1], separator.join(cells[width - 1 :])][: len(cells)], []
    if row:
        yield [*row[:-1], "\n".join([row[-1], *more])]


def _quoted(lines: Iterator[str], separator: str) -> Lines:
    with _fields_of_any_size:
        yield from csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


def _parses(text: str, separator: str) -> bool:
    try:
        deque(separated(text, separator, Quoting.CSV), 0)
    except csv.Error:
        return False
    return True


def _swallowing_line(text: str, separator: str) -> int | None:
    """Return where the first row starts that spans several lines, most of which would be whole rows by themselves."""
    taken, number = list[str](), 1
    between = re.compile(re.escape(separator) + "(?! )" * (separator not in RARE_IN_PROSE))

    def lines() -> Iterator[str]:
        for line in _LINE.finditer(text):
            taken.append(line[0])
            yield line[0]

    for cells in _quoted(lines(), separator):
        if len(taken) > 1 and len(cells) > 1:
            first, *others = (len(between.findall(line)) >= len(cells) - 1 for line in taken if line.strip())
            # Rows begin alike, as with an id or a date, and a list within a cell does not.
            keys = sum(bool(_KEY.match(line.partition(separator)[0])) for line in taken)
            if first and sum(others) * 2 >= len(others) > 0 and (keys > 1 or not _KEY.match(cells[0])):
                return number
        number += len(taken)
        taken.clear()
    return None
