"""Reading the tables that users bring: CSV, TSV, XLSX and JSON Lines."""

import csv
import io
import json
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
    return str(decoded).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
    readings = _sheets(file) if suffix == ".xlsx" else _separated(file)
    widest: list[str] = []
    for lines in readings:
        # With the wrong separator, quotes seem misplaced.
        with suppress(csv.Error):
            for number, cells in enumerate(islice(lines, _ROWS_ABOVE_HEADER), 1):
                header = [column_name(cell) for cell in cells]
                if any(name in header for name in names):
                    return list(_rows(file, header, lines, number + 1))
                widest = max(widest, header if number == 1 else [], key=len)
    raise _no_column(f"{file}, row 1", names[0], widest, remedy)


def _no_column(place: str, column: str, found: Collection[str], remedy: str) -> InputError:
    names = ", ".join(repr(name[:40]) for name in islice(filter(None, found), 30)) or "none"
    return InputError(f"{place}: there is no column {column!r}. The columns are: {names}. {remedy}".strip())


def _rows(file: File, header: list[str], lines: Iterator[list[str]], first: int) -> Iterator[Row]:
    names = [
        name if name not in header[:i] else f"{name} {header[: i + 1].count(name)}" for i, name in enumerate(header)
    ]
    number = first - 1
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


def _separated(file: File) -> Iterator[Iterator[list[str]]]:
    """The file as read with each separator. Only the right one gives a header with the wanted column."""
    text = read_text(file)
    opening = text[:20_000]
    for separator in sorted(_SEPARATORS, key=lambda separator: separator not in opening.lstrip().partition("\n")[0]):
        yield csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True)


def _sheets(file: File) -> Iterator[Iterator[list[str]]]:
    from openpyxl import load_workbook

    try:
        workbook = load_workbook(io.BytesIO(_bytes_of(file)), read_only=True, data_only=True)
    except (BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{file}: this is not an Excel workbook, or it is locked ({error}).") from error
    for sheet in workbook.worksheets:
        yield ([_cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True))


def _cell_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else value.isoformat() if isinstance(value, date) else str(value)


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
        if not isinstance(cells, dict):
            raise InputError(f"{place}: each line must be one JSON object.")
        yield Row(place, number, {column_name(name): value for name, value in cells.items()})


def _bytes_of(file: File) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from error
