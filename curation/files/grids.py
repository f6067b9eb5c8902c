"""Reading separated values as rows of cells, with or without quoting."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from itertools import chain, islice

from curation.errors import InputError
from curation.files import limits
from curation.files.headers import ROWS_LOOKED_AT, is_label
from curation.files.sources import File
from curation.host import SharedSetting

type Lines = Iterator[list[str]]

SEPARATORS = ",;\t|"
# Prose has none of these, so a database's export can do without quoting.
RARE_IN_PROSE = "\t|"
# These count only if they divide a header with a known name.
UNUSUAL_SEPARATORS = "~^$"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_KEY = re.compile(r"\W?\S{0,30}\d")
# An id or a date.
WHOLE_KEY = re.compile(r"(?=.{0,39}\d)[\w./#:-]{1,40}")
_RULE = r"(?=.*---)[-+|: ]+$"
# A few lines of titles, and then a rule above or under a header with bars.
_DRAWN = re.compile(rf'(?:[^|"\n]*+\n){{0,8}}(?:{_RULE}\n.*\||[^|"\n]*+\|[^"\n]*+\n{_RULE})', re.MULTILINE)
_DRAWING = re.compile(rf"^(?:{_RULE}|\(?\d+ rows?(?: affected| selected| in set.*)?[.)]?$)", re.MULTILINE)
_PAGE_NUMBER = re.compile(r"[\s\d]+")
_FEWEST_WORDS = 3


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


def undrawn(text: str) -> str:
    """Blank the rules, page titles and row count of a table that is drawn, as by SAP or a database's console."""
    if not _DRAWN.match(text[:20_000]):
        return text
    first, *others = _DRAWING.sub("", text).split("\n")
    title = "" if "|" in first else _PAGE_NUMBER.sub("", first)
    return "\n".join([first, *("" if title and _PAGE_NUMBER.sub("", line) == title else line for line in others)])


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
        return map(_unwrapped, separated(text, separator, Quoting.NONE))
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


def rejoined(lines: Lines, separator: str, header_row: int, width: int, *, is_open: bool) -> Lines:
    """Mend the rows that line breaks in unquoted cells have cut, where rows begin with an id or a date.

    If `is_open`, the last cell is known to be free text, and further separators are part of it too.
    """
    yield from islice(lines, header_row)
    first = list(islice(lines, ROWS_LOOKED_AT))
    starts = [bool(WHOLE_KEY.fullmatch(cells[0].strip())) for cells in first if len(cells) >= width]
    has_keys, pieces = sum(starts) * 2 > len(starts), list[list[str]]()
    if not (has_keys or is_open):
        yield from chain(first, lines)
        return
    for cells in chain(first, lines):
        if len(cells) >= width or (cells[1:] and (not has_keys or WHOLE_KEY.fullmatch(cells[0].strip()))):
            yield from _as_one(pieces, separator, width, is_open=is_open)
            pieces = []
        pieces.append(cells or [""])
    yield from _as_one(pieces, separator, width, is_open=is_open)


def _as_one(pieces: list[list[str]], separator: str, width: int, *, is_open: bool) -> list[list[str]]:
    """Return the row that these lines make, and blank rows so that others keep their numbers, or else the lines."""
    if not pieces or (len(pieces) == 1 and len(pieces[0]) <= width):
        return pieces
    parts = [[cell] for cell in pieces[0]]
    for start, *cells in pieces[1:]:
        parts[-1].append(start)
        parts += ([cell] for cell in cells)
    row, (last, *added) = ["\n".join(part).rstrip("\n") for part in parts], parts[-1]
    if is_open and len(row) >= width:
        row[width - 1 :] = [separator.join(row[width - 1 :])]
    # What follows a whole row may be a section's heading, or a total.
    elif len(row) != width or (len(pieces[0]) == width and not _goes_on(last, " ".join(added).strip())):
        return pieces
    return [row, *([] for _ in pieces[1:])]


def _goes_on(cell: str, line: str) -> bool:
    return len(cell.split()) >= _FEWEST_WORDS and not (line[:1].isupper() and is_label(line.rstrip(":0123456789 ")))


def _unwrapped(cells: list[str]) -> list[str]:
    """Take off the quotation marks of a program that puts them around cells, but does not double those within."""
    wrapped = [len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells]
    if sum(wrapped) < 2:
        return cells
    return [cell[1:-1] if is_so else cell for cell, is_so in zip(cells, wrapped, strict=True)]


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
    # In prose a space follows a comma, which tells nothing if the header has such spaces too.
    is_telling = separator not in RARE_IN_PROSE and f"{separator} " not in text[:20_000].partition("\n")[0]
    between = re.compile(re.escape(separator) + "(?! )" * is_telling)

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
