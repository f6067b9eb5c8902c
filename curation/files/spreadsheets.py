"""Writing CSV and XLSX in which users' text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from curation.errors import InputError
from curation.results import Context

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_LONGEST_CELL = 32_767
_MOST_ROWS = 1_048_575
_SIGN = "[=+\\-@\uff1d\uff0b\uff0d\uff20]"
# Text that has apostrophes before such a sign gets one more, or reading it back would take one of its own.
_FORMULA = re.compile(rf"'*[\t\r]|[\s\0']*{_SIGN}")
# Where the decimal mark is a comma, Excel parts cells at semicolons and rows at line breaks, even inside our quotes.
_BREAK = r'([;\t\r\n](?:[^\S\t\r\n]|[\0"])*)'
_INNER_FORMULA, _INNER_GUARD = re.compile(rf"{_BREAK}(?='*{_SIGN})"), re.compile(rf"{_BREAK}'(?='*{_SIGN})")

type Rows = Iterable[Sequence[Any]]


@dataclass(frozen=True, slots=True)
class Column:
    """How a column of a workbook looks. `choices` make a drop-down."""

    width: int
    choices: Sequence[str] = ()


def plain(value: Any) -> Any:
    """Convert a value to what one cell can hold: a list is joined, a time is in ISO form, and None is empty."""
    if isinstance(value, list):
        return "; ".join(map(str, value))
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return "" if value is None else str(value) if isinstance(value, str) else value


def guarded(cell: Any) -> Any:
    """Put an apostrophe before each part of a CSV cell that a spreadsheet could run as a formula."""
    if not isinstance(cell, str):
        return cell
    return ("'" if _FORMULA.match(cell) else "") + _INNER_FORMULA.sub(r"\1'", cell)


def unguarded(cell: str) -> str:
    """Return a cell's text as it was before `guarded`."""
    if "'" not in cell:
        return cell
    return _INNER_GUARD.sub(r"\1", cell.removeprefix("'") if _FORMULA.match(cell) else cell)


def unguarding(suffix: str) -> Callable[[str], str]:
    """Return the function that undoes `guarded` for a file with this suffix.

    Only separated values are guarded, so in other files an apostrophe is text.
    """
    return unguarded if suffix.lower() in {".csv", ".tsv"} else str


def as_csv(header: Sequence[str], rows: Rows, *, for_excel: bool = False) -> bytes:
    """Return a table as UTF-8 CSV, with its cells guarded against being run as formulas.

    `for_excel` adds a byte-order mark, which Excel needs and many other programs stumble over.
    """
    writer = csv.writer(written := io.StringIO())
    writer.writerow(map(guarded, header))
    writer.writerows([guarded(plain(value)) for value in row] for row in rows)
    return written.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def as_xlsx(
    header: Sequence[str], rows: Rows, looks: Mapping[str, Column] | None = None, *, cut: bool = False
) -> bytes:
    """Return a table as an XLSX workbook. A `Context` is written with its term in bold.

    Text that is too long for a cell is shortened if `cut`, and else refused.
    """
    from xlsxwriter import Workbook

    written = io.BytesIO()
    with Workbook(written, {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        # Formatted as text, so that what is typed or edited there is not taken for a formula, a number or a date.
        text = workbook.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        figure = workbook.add_format({"valign": "top"})
        for column, name in enumerate(header):
            look = (looks or {}).get(name) or Column(max(len(name) + 4, 18))
            sheet.set_column(column, column, look.width, text)
            sheet.write_string(0, column, name, bold)
        last = 0
        for last, row in enumerate(rows, 1):
            if last > _MOST_ROWS:
                raise InputError(f"A sheet holds {_MOST_ROWS:,} rows, and there are more. Use a limit, or CSV.")
            for column, cell in enumerate(map(plain, row)):
                if isinstance(cell, Context):
                    _write_context(sheet, last, column, cell, bold, text)
                elif not isinstance(cell, str):
                    sheet.write(last, column, cell, figure)
                elif len(cell) > _LONGEST_CELL and not cut:
                    too_long = f"Row {last + 1:,} has {len(cell):,} characters under {header[column]!r}"
                    raise InputError(f"{too_long}, and a cell holds {_LONGEST_CELL:,}. Use another format.")
                elif cell.startswith("<r>"):
                    # XlsxWriter would take it for rich text of its own, and write it unescaped.
                    sheet.write_rich_string(last, column, "<", text, _fitted(cell)[1:], text)
                elif cell:
                    # By itself, XlsxWriter makes formulas and links of text that looks like them.
                    sheet.write_string(last, column, _fitted(cell))
        for name, look in (looks or {}).items():
            if look.choices and last:
                column = header.index(name)
                sheet.data_validation(1, column, last, column, {"validate": "list", "source": list(look.choices)})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, last, len(header) - 1)
    return written.getvalue()


def _write_context(sheet: Any, row: int, column: int, context: Context, bold: Any, style: Any) -> None:
    # A rich string may have no empty part.
    parts = [context.before, bold, context.term, f"{context.after} ({context.report_id})"]
    sheet.write_rich_string(row, column, *filter(None, parts), style)


def _fitted(cell: str) -> str:
    return cell[: _LONGEST_CELL - 1] + "…" if len(cell) > _LONGEST_CELL else cell
