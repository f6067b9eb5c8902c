"""Reading separated values and workbooks as rows of cells, before any row is known to be the header."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Any

from curation.errors import InputError
from curation.files import limits
from curation.files.archives import checked_package
from curation.files.sources import File
from curation.host import SharedSetting

type Lines = Iterator[list[str]]

_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ZEROS = re.compile("00+")
_WORKBOOK = "an Excel workbook"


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
    named = "\t" if file.suffix.lower() == ".tsv" else ","
    return sorted(_SEPARATORS, key=lambda separator: (separator not in opening, separator != named))


def separated(text: str, separator: str) -> Lines:
    """Return an iterator over the rows of separated values, each a list of cells."""
    if separator == "\t" and "\t" in text and not _is_quoted(text):
        return (line[0].rstrip("\n").split("\t") for line in _LINE.finditer(text))
    return _quoted(text, separator)


def _quoted(text: str, separator: str) -> Lines:
    lines = (line[0] for line in _LINE.finditer(text))
    with _fields_of_any_size:
        yield from csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


def _is_quoted(text: str) -> bool:
    """Return whether tab-separated text parses with CSV quoting.

    Spreadsheets quote their values, but in a database's export a quote is an ordinary character.
    """
    try:
        deque(_quoted(text, "\t"), 0)
    except csv.Error:
        return False
    return True


def sheets(file: File) -> Iterator[tuple[str, list[list[str]]]]:
    """Yield the name and rows of each visible sheet of a workbook."""
    from openpyxl import load_workbook

    package, cells = checked_package(file, _WORKBOOK, limits.UNPACKED_BYTES), 0
    try:
        for sheet in load_workbook(package, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            # openpyxl would stop at the size that a sheet declares, which some programs write wrongly.
            sheet.reset_dimensions()
            rows: list[list[str]] = []
            for row in sheet.iter_rows():
                if (cells := cells + max(len(row), 1)) > limits.SHEET_CELLS or len(rows) == limits.ROWS:
                    most = f"{limits.SHEET_CELLS:,} cells or {limits.ROWS:,} rows"
                    raise InputError(f"{file}: it has more than {most}, the limit. Split it, or save it as CSV.")
                rows.append(["" if cell.value is None else _shown(cell) for cell in row])
            yield sheet.title, rows
    except (LookupError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise InputError(f"{file}: this is not {_WORKBOOK}, or it is locked or damaged ({error}).") from error


def _shown(cell: Any) -> str:
    """Return a cell's value as text: a date in ISO form, and a whole number with its format's leading zeros."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and _ZEROS.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    # How a workbook holds a carriage return, which openpyxl passes on as it is.
    return str(value).replace("_x000D_\n", "\n").replace("_x000D_", "\n")
