"""Writing a list as a table, JSON Lines, CSV or XLSX."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

import typer

from api.cli.session import printable, say
from curation import InputError
from curation.reports.options import HELP
from curation.spreadsheets import as_csv, as_xlsx, plain

SCREENFUL = 50


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to write the list.")]
EncodingOption = Annotated[str | None, typer.Option(metavar="NAME", help=HELP["encoding"])]
LimitOption = Annotated[
    int | None,
    typer.Option(min=0, max=10**9, help=f"The most rows. Default: {SCREENFUL} on a terminal, otherwise all."),
]
SearchOption = Annotated[str | None, typer.Option(metavar="WORDS", help="Only what has all of these words.")]
BatchOption = Annotated[str | None, typer.Option(help="Only what occurs in this batch.")]


def columns_of(result: type, *, without: Iterable[str] = ()) -> list[str]:
    return [field.name for field in fields(result) if field.name not in without]


def refuse_terminal() -> None:
    if sys.stdout.isatty():
        raise InputError("XLSX is not for a terminal. Send it to a file: > list.xlsx")


def write_list(
    read: Callable[[int | None], Sequence[Any]], limit: int | None, form: Format, columns: list[str], brief: list[str]
) -> None:
    """`read` gives that many results. A table has the `brief` columns, and the other formats have `columns`."""
    if form is Format.XLSX:
        refuse_terminal()
    shortened = limit is None and sys.stdout.isatty()
    results = read(SCREENFUL if shortened else limit)
    columns = brief if form is Format.TABLE else columns
    _WRITERS[form](columns, [[getattr(result, column) for column in columns] for result in results])
    if form is Format.TABLE and not results and limit != 0:
        say("There are none.")
    if shortened and len(results) == SCREENFUL:
        say(f"Only {SCREENFUL} are shown. Use --limit for more.")


def _table(columns: list[str], rows: list[list[Any]]) -> None:
    lines = [[" ".join(printable(_shown(value)).split()) for value in row] for row in rows]
    if not sys.stdout.isatty():
        # Rich takes minutes over a hundred thousand rows.
        widths = [min(max(map(len, column)), 60) for column in zip(columns, *lines, strict=True)]
        _write("".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in [columns, *lines]))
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


def _xlsx(columns: list[str], rows: list[list[Any]]) -> None:
    write_bytes(as_xlsx(columns, rows, cut=True))


def _write(text: str) -> None:
    write_bytes(text.encode())


def write_bytes(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


_WRITERS = {Format.TABLE: _table, Format.JSONL: _jsonl, Format.CSV: _csv, Format.XLSX: _xlsx}
