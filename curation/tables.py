"""Reading the tables that users bring: CSV, TSV, XLSX and JSON Lines."""

import csv
import io
import json
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice
from typing import Any, Protocol
from zipfile import BadZipFile

from charset_normalizer import from_bytes

from curation.errors import InputError

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_FEWEST_IN_A_TABLE = 3

Lines = Iterator[list[str]]

csv.field_size_limit(2**31 - 1)


class File(Protocol):
    """A path, or a file that is held in memory. Messages name it by `str`."""

    @property
    def name(self) -> str: ...
    @property
    def stem(self) -> str: ...
    @property
    def suffix(self) -> str: ...
    def read_bytes(self) -> bytes: ...


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` are by column name, as `column_name` writes it. `number` is as an editor or a spreadsheet counts."""

    place: str
    number: int
    cells: dict[str, Any]

    def text(self, column: str) -> str:
        value = self.cells.get(column)
        if isinstance(value, dict | list):
            raise InputError(f"{self.place}: {column!r} holds a {type(value).__name__}, not text.")
        return "" if value is None else str(value).replace("\x00", "").strip()


def column_name(heading: str) -> str:
    return " ".join(heading.split()).casefold()


def read_text(file: File) -> str:
    decoded = from_bytes(_bytes_of(file), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None or "\x00\x00" in str(decoded):
        raise InputError(f"{file}: this is not a text file. Save it as UTF-8.")
    text = str(decoded).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined end to end each bring their byte-order mark.
    return text.replace("\n\ufeff", "\n")


def read_table(file: File, column: str | Sequence[str], remedy: str = "") -> list[Row]:
    """The rows that are not blank. The header is the first row that has `column`, or one of several names for it."""
    names = [column] if isinstance(column, str) else column
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{file}: a table's name must end in one of {', '.join(SUFFIXES)}.")
    if suffix in {".jsonl", ".ndjson"}:
        rows = list(_json_rows(file))
        if rows and not any(name in row.cells for row in rows for name in names):
            raise _no_column(rows[0].place, names[0], rows[0].cells, remedy)
        return rows
    found: dict[str, list[Row]] = {}
    widest: list[str] = []
    for sheet, lines in _sheets(file) if suffix == ".xlsx" else _separated(file):
        number, header = _header(lines, names)
        if not number:
            widest = max(widest, header, key=len)
            continue
        if isinstance(column, str) and header.count(column) > 1:
            raise InputError(f"{file}, row {number}: two columns are called {column!r}. Rename one.")
        found[sheet] = list(_rows(file, header, lines, number + 1))
        if not sheet:
            break
    if not found:
        raise _no_column(f"{file}, row 1", names[0], widest, remedy)
    if len(filled := [sheet for sheet, rows in found.items() if rows]) > 1:
        sheets = ", ".join(map(repr, filled))
        raise InputError(f"{file}: the sheets {sheets} each hold such a table. Save each as a file of its own.")
    return found[filled[0]] if filled else []


def _header(lines: Lines, names: Sequence[str]) -> tuple[int, list[str]]:
    """Its row and its cells, or else 0 and the first row's."""
    first: list[str] = []
    above = 0
    # With the wrong separator, quotes seem misplaced.
    with suppress(csv.Error):
        for number, cells in enumerate(islice(lines, _ROWS_ABOVE_HEADER), 1):
            header = [column_name(cell) for cell in cells]
            filled = sum(map(bool, header))
            # Under a row that is as full, and too full for a title, the name is only a cell's value.
            if any(name in header for name in names) and above < max(filled, _FEWEST_IN_A_TABLE):
                return number, header
            first, above = header if number == 1 else first, max(above, filled) if filled else 0
    return 0, first


def _no_column(place: str, column: str, found: Collection[str], remedy: str) -> InputError:
    names = ", ".join(repr(name[:40]) for name in islice(filter(None, found), 30)) or "none"
    return InputError(f"{place}: there is no column {column!r}. The columns are: {names}. {remedy}".strip())


def _distinct(names: list[str]) -> list[str]:
    return [name if name not in names[:i] else f"{name} {names[: i + 1].count(name)}" for i, name in enumerate(names)]


def _rows(file: File, header: list[str], lines: Lines, first: int) -> Iterator[Row]:
    names, number = _distinct(header), first - 1
    try:
        for number, cells in enumerate(lines, first):
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{file}, row {number}: it has {len(cells)} cells, and the header has {len(header)}. "
                    "Put quotes around a cell that holds the separator."
                )
            if any(cell.strip() for cell in cells) and [column_name(cell) for cell in cells] != header:
                named = zip(names, header, cells, strict=False)
                yield Row(f"{file}, row {number}", number, {name: cell for name, heading, cell in named if heading})
    except csv.Error as error:
        raise InputError(f"{file}, row {number + 1}: a quote is not closed, or is misplaced ({error}).") from error


def _separated(file: File) -> Iterator[tuple[str, Lines]]:
    """The file as read with each separator. Only the right one gives a header with the wanted column."""
    text = read_text(file)
    opening = text[:20_000].lstrip().partition("\n")[0]
    named = "\t" if file.suffix.lower() == ".tsv" else ","
    for separator in sorted(_SEPARATORS, key=lambda separator: (separator not in opening, separator != named)):
        yield "", csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True)


def _sheets(file: File) -> Iterator[tuple[str, Lines]]:
    """Each that is not hidden, with its name."""
    from openpyxl import load_workbook

    try:
        workbook = load_workbook(io.BytesIO(_bytes_of(file)), read_only=True, data_only=True)
        for sheet in workbook.worksheets:
            # openpyxl would stop at the size that a sheet declares, which some programs write wrongly.
            sheet.reset_dimensions()
            if sheet.sheet_state == "visible":
                rows = [[_cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
                width = max(map(len, rows), default=0)
                yield sheet.title, iter([row + [""] * (width - len(row)) for row in rows])
    except (BadZipFile, KeyError, ValueError, SyntaxError, OSError, zlib.error) as error:
        raise InputError(f"{file}: this is not an Excel workbook, or it is locked or damaged ({error}).") from error


def _cell_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    text = "" if value is None else value.isoformat() if isinstance(value, date) else str(value)
    # How a workbook holds a carriage return, which openpyxl passes on as it is.
    return text.replace("_x000D_\n", "\n").replace("_x000D_", "\n")


def _json_rows(file: File) -> Iterator[Row]:
    # Not splitlines(), which also cuts at separators that JSON allows inside a string.
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        place = f"{file}, row {number}"
        try:
            cells = json.loads(line, parse_constant=lambda _: None)
            json.dumps(cells, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            raise InputError(f"{place}: this is not JSON ({error.msg}, at character {error.colno}).") from error
        except UnicodeEncodeError as error:
            raise InputError(f"{place}: it holds half of a Unicode surrogate pair, which is no character.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: it holds a number too long, or lists too deep, to be read.") from error
        if not isinstance(cells, dict):
            raise InputError(f"{place}: each line must be one JSON object.")
        yield Row(place, number, dict(zip(_distinct([*map(column_name, cells)]), cells.values(), strict=True)))


def _bytes_of(file: File) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from error
