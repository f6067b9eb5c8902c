"""Writing results: a list as a table, JSON Lines, CSV or XLSX, or a file."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from api.cli.options import SCREENFUL, Format
from api.messages import printable, say
from curation import InputError
from curation.files.spreadsheets import as_csv, as_xlsx, plain
from curation.results import Context, Page

# Their names, the dataclass whose fields they are, or a function that makes a header and rows of the results.
type Columns = list[str] | type | Callable[[Sequence[Any]], tuple[list[str], list[list[Any]]]]


def columns_of(result: type, *, without: Iterable[str] = ()) -> list[str]:
    return [field.name for field in fields(result) if field.name not in without]


def refuse_terminal(file: str = "list.xlsx") -> None:
    if sys.stdout.isatty():
        raise InputError(f"{file.rpartition('.')[2].upper()} is not for a terminal. Send it to a file: > {file}")


def write_list(
    source: Sequence[Any] | Callable[..., Sequence[Any] | Page[Any]],
    limit: int | None,
    form: Format,
    columns: Columns,
    brief: list[str] | None = None,
) -> None:
    """Write results to standard output. A table has only the `brief` columns.

    `source` is the results, or a function that reads a `limit` of them.
    """
    if form is Format.XLSX:
        refuse_terminal()
    shortened = limit is None and sys.stdout.isatty()
    most = SCREENFUL if shortened else limit
    found = source(limit=most) if callable(source) else source[:most]
    results = found.items if isinstance(found, Page) else found
    if isinstance(columns, type | list):
        names = columns_of(columns) if isinstance(columns, type) else columns
        names = brief if brief and form is Format.TABLE else names
        _WRITERS[form](names, [[getattr(result, name) for name in names] for result in results])
    else:
        _WRITERS[form](*columns(results))
    if form is Format.TABLE and not results and limit != 0:
        say("There are none.")
    if shortened and len(results) == SCREENFUL:
        say(f"Only {SCREENFUL} are shown. Use --limit for more.")


def write_file(file: Path, content: str) -> None:
    try:
        file.write_bytes(content.encode())
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from error


def in_brackets(context: Context) -> str:
    return f"{context.report_id}: {context.before}[{context.term}]{context.after}"


def _table(columns: list[str], rows: list[list[Any]]) -> None:
    lines = [[" ".join(printable(_shown(value)).split()) for value in row] for row in rows]
    if not sys.stdout.isatty():
        # Rich takes minutes over a hundred thousand rows.
        widths = [min(max(map(len, column)), 60) for column in zip(columns, *lines, strict=True)]
        _write(
            "".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() + "\n" for line in [columns, *lines])
        )
        return
    from rich import box, console, table, text

    heads = (table.Column(column, overflow="fold", no_wrap=column in {"id", "score"}) for column in columns)
    shown = table.Table(*heads, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for line in lines:
        shown.add_row(*map(text.Text, line))
    console.Console().print(shown)


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    return f"{value:.2f}" if isinstance(value, float) else str(plain(value))


def _jsonl(columns: list[str], rows: list[list[Any]]) -> None:
    encoder = json.JSONEncoder(default=datetime.isoformat)
    _write("".join(encoder.encode(dict(zip(columns, row, strict=True))) + "\n" for row in rows))


def _csv(columns: list[str], rows: list[list[Any]]) -> None:
    write_bytes(as_csv(columns, rows))


def _excel_csv(columns: list[str], rows: list[list[Any]]) -> None:
    write_bytes(as_csv(columns, rows, for_excel=True))


def _xlsx(columns: list[str], rows: list[list[Any]]) -> None:
    write_bytes(as_xlsx(columns, rows, cut=True))


def _write(text: str) -> None:
    write_bytes(text.encode())


def write_bytes(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


_WRITERS = {
    Format.TABLE: _table,
    Format.JSONL: _jsonl,
    Format.CSV: _csv,
    Format.EXCEL_CSV: _excel_csv,
    Format.XLSX: _xlsx,
}
