"""Reading the tables that users bring: separated values, workbooks, JSON and JSON Lines."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from curation.errors import InputError
from curation.files import limits, workbooks
from curation.files.decoding import decode, tidied
from curation.files.grids import (
    RARE_IN_PROSE,
    SEPARATORS,
    Lines,
    Quoting,
    first_rows,
    likely_separators,
    rejoined,
    separated,
    settled_quoting,
    undrawn,
)
from curation.files.headers import ROWS_LOOKED_AT, Header, column_name, distinct, find_header, given_header
from curation.files.markup import cell_text
from curation.files.records import is_json, records
from curation.files.sources import File

__all__ = ["SUFFIXES", "File", "Row", "Table", "column_name", "doubt_about", "listed", "read_table", "read_tables"]

_JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".tab", ".psv", *workbooks.SUFFIXES, *_JSON)
_MOST_NAMED = 30
_IF_UNQUOTED = " If quotation marks are ordinary characters in this file, choose --quoting none."
_TOO_MANY = "it has {} cells, and the header has {}. Put quotes around a cell that holds the separator."
_RULE = re.compile(r"(?=.*[-=]{3})[-=+: ]+")


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table. `cells` are keyed by `column_name`, and `number` is as an editor or a spreadsheet counts.

    `fault` says why its cells cannot be trusted, for a reader that asked to be given such rows.
    """

    place: str
    number: int
    cells: dict[str, Any]
    fault: str = ""

    def text(self, column: str) -> str:
        """Return a cell as normalised text, which is empty if the cell is missing. A list or an object is refused."""
        value = self.cells.get(column)
        if isinstance(value, dict | list):
            raise InputError(f"{self.place}: {column!r} holds a {type(value).__name__}, not text.")
        return "" if value is None else tidied(str(value))

    def words(self, column: str) -> str:
        """Return a cell's text without the HTML that pasting or an export left in it."""
        return cell_text(self.text(column)).strip()


@dataclass(frozen=True, slots=True)
class Table:
    """The headings and rows of a file, or of one sheet. The rows can be iterated only once.

    `headings` maps each column's unique name to its heading: "note 2" may be the second that is headed "note".
    `written` has each heading in the file's own capitals.
    """

    place: str
    headings: dict[str, str]
    rows: Iterator[Row]
    header_row: int | None = None
    sheet: str = ""
    doubt: str = ""
    written: dict[str, str] = field(default_factory=dict)


class Rows(NamedTuple):
    """A table's rows. `doubt` is a warning that names the file and its encoding, if that was guessed."""

    rows: list[Row]
    doubt: str


def read_table(file: File, column: str | Sequence[str], remedy: str = "", encoding: str | None = None) -> Rows:
    """Return the non-blank rows of the file's one table that has `column`, or any of several names for it.

    `remedy` ends the error message if there is no such column.
    """
    names = [column] if isinstance(column, str) else column
    # The commands that read these tables have no option for quoting.
    tables, found = read_tables(file, names, encoding=encoding, usual_quoting=lambda _: Quoting.CSV), {}
    for table in tables:
        if not table.headings.keys().isdisjoint(names):
            if table.header_row and isinstance(column, str) and list(table.headings.values()).count(column) > 1:
                raise InputError(f"{file}, row {table.header_row}: two columns are called {column!r}. Rename one.")
            found[table.sheet] = [_filled_up(row, table) if table.sheet else row for row in table.rows]
    if not found and (tables or file.suffix.lower() not in _JSON):
        widest = max(tables, key=lambda table: len(table.headings), default=None)
        place, has = f"{file}, row {(widest and widest.header_row) or 1}", listed(widest.headings if widest else [])
        raise InputError(f"{place}: there is no column {names[0]!r}. The columns are: {has}. {remedy}".strip())
    if len(filled := [sheet for sheet, rows in found.items() if rows]) > 1:
        raise InputError(f"{file}: the sheets {listed(filled)} each hold such a table. Save each as a file of its own.")
    return Rows(found[filled[0]] if filled else [], doubt_about(tables))


def _filled_up(row: Row, table: Table) -> Row:
    """Return a workbook's row with the empty cells at its end, which the file leaves out."""
    return replace(row, cells=row.cells | {name: "" for name in table.headings if name not in row.cells})


def doubt_about(tables: Iterable[Table]) -> str:
    """Return the first warning about these tables' encoding, or ""."""
    return next((f"{table.place}: {table.doubt}" for table in tables if table.doubt), "")


def read_tables(
    file: File,
    wanted: Collection[str],
    is_usual: Callable[[str], bool] = lambda _: False,
    encoding: str | None = None,
    header_row: int | None = None,
    quoting: Quoting | None = None,
    usual_quoting: Callable[[Header], Quoting | None] = lambda _: None,
    known_header: Callable[[list[str]], Sequence[str]] = lambda _: (),
    *,
    has_prose: bool = False,
    keeps_faulty: bool = False,
) -> list[Table]:
    """Return a file's tables, one for each non-blank sheet. What is neither a workbook nor JSON is separated values.

    Wanted and usual column names help to find the header, unless `header_row` gives it, or is 0 for none.
    `usual_quoting` tells how tables with a header are quoted, for a file that leaves it open. `known_header` gives
    the headings for a first row that shows whose file this is, where such files have none. With `has_prose`,
    rows that a line break has cut are put together. A row with too many cells is refused, unless `keeps_faulty`.
    """
    looked_at = max(ROWS_LOOKED_AT, min(header_row or 0, limits.ROWS))

    def header_in(rows: list[list[str]]) -> Header:
        if not header_row and rows and (names := known_header(rows[0])):
            return find_header([list(names)], names, is_usual)._replace(row=0)
        return find_header(rows, wanted, is_usual) if header_row is None else given_header(rows, header_row)

    if workbooks.is_workbook(file):
        filled = [(name, rows) for name, rows in workbooks.sheets(file) if any(map(any, rows))]
        tables = []
        for name, rows in filled:
            place = f"{file}, sheet {name!r}" if len(filled) > 1 else str(file)
            tables.append(_table(place, header_in(rows[:looked_at]), iter(rows), sheet=name))
        return tables
    text, doubt = decode(file, encoding)
    # As it is copied from a chat or a README. Its lines stay, so that rows keep their numbers.
    if text.startswith("```"):
        text = text[len(text.partition("\n")[0]) :].rstrip().removesuffix("```")
    if not text or text.isspace():
        return []
    if file.suffix.lower() in _JSON or (file.suffix.lower() not in SUFFIXES and is_json(text)):
        return _json_table(file, text, doubt, wanted)
    text = undrawn(text)
    headers = {one: header_in(first_rows(text, one, looked_at, quoting)) for one in likely_separators(file, text)}
    separator, header = max(filter(_is_plausible, headers.items()), key=lambda pair: pair[1].merit)
    usual = usual_quoting(header)
    quoting = quoting or settled_quoting(file, text, separator, usual)
    lines = separated(text, separator, quoting)
    may_be_cut = quoting is Quoting.NONE or (separator in RARE_IN_PROSE and Quoting.CSV not in {quoting, usual})
    if has_prose and may_be_cut and header.names[1:]:
        is_open = quoting is Quoting.NONE and header.names[-1] in wanted
        lines = rejoined(lines, separator, header.row, len(header.names), is_open=is_open)
    table = _table(str(file), header, lines, doubt=doubt, remedy="" if usual else _IF_UNQUOTED)
    return [table if keeps_faulty else replace(table, rows=map(_sound, table.rows))]


def _sound(row: Row) -> Row:
    if row.fault:
        raise InputError(f"{row.place}: {row.fault}")
    return row


def listed(names: Iterable[str]) -> str:
    """Return the names quoted and joined for a message, cut short if they are many."""
    some = [repr(name[:40]) for name in islice(names, _MOST_NAMED + 1)]
    return ", ".join(some[:_MOST_NAMED]) + " and more" * (len(some) > _MOST_NAMED) or "none"


def _is_plausible(reading: tuple[str, Header]) -> bool:
    separator, header = reading
    return separator in SEPARATORS or (header.merit.is_known and header.merit.labels > 1)


def _table(place: str, header: Header, lines: Lines, sheet: str = "", doubt: str = "", remedy: str = "") -> Table:
    if len(header.names) > limits.COLUMNS:
        raise InputError(f"{place}: it has more than {limits.COLUMNS:,} columns, the limit.")
    names = distinct([name or _unnamed(at) for at, name in enumerate(header.names)])
    headings = {name: heading for name, heading in zip(names, header.names, strict=True) if heading}
    rows = _rows(place, header, names, lines, remedy, is_bounded=bool(header.row) and not sheet)
    return Table(place, headings, rows, header.row, sheet, doubt, dict(zip(names, header.written, strict=True)))


def _rows(place: str, header: Header, names: list[str], lines: Lines, remedy: str, is_bounded: bool) -> Iterator[Row]:
    """Yield the non-blank rows under the header. A cell under no heading is kept only if it is filled.

    If `is_bounded`, a row with filled cells beyond the header's width has a fault. `remedy` is for a misplaced quote.
    """
    number, width, written, headings = 0, len(names), [], header.names
    try:
        for number, cells in enumerate(lines, 1):
            limits.check_rows(place, number)
            if number == header.row:
                written = cells
            # Files that were joined end to end each bring their header. In a list of words, it may be one of them.
            if number <= header.row or (cells == written and width > 1) or not any(map(str.strip, cells)):
                continue
            # A database's console draws a line under the header.
            if number == header.row + 1 and header.row and _RULE.fullmatch("".join(cells)):
                continue
            beyond = {_unnamed(at): cell for at, cell in enumerate(cells[width:], width) if cell.strip()}
            fault = _TOO_MANY.format(len(cells), width) if beyond and is_bounded else ""
            named = zip(names, headings, cells, strict=False)
            kept = {name: cell for name, heading, cell in named if heading or cell.strip()}
            yield Row(f"{place}, row {number}", number, kept if fault else kept | beyond, fault)
    except csv.Error as error:
        cause = f"a quote is not closed, or is misplaced ({error})"
        raise InputError(f"{place}, row {number + 1}: {cause}.{remedy}") from error


def _unnamed(position: int) -> str:
    return f"column {position + 1}"


def _json_table(file: File, text: str, doubt: str, wanted: Collection[str]) -> list[Table]:
    rows, headings, names = [], dict[str, str](), dict[tuple[str, ...], list[str]]()
    for number, record in records(file, text, wanted):
        if (keys := tuple(record)) not in names:
            names[keys] = distinct(written := [*map(column_name, keys)])
            headings.update(zip(names[keys], written, strict=True))
        rows.append(Row(f"{file}, row {number}", number, dict(zip(names[keys], record.values(), strict=True))))
    spelt = {name: key for keys, its_names in names.items() for name, key in zip(its_names, keys, strict=True)}
    return [Table(str(file), headings, iter(rows), doubt=doubt, written=spelt)] if rows else []
