"""Making reports from the rows of tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from curation.errors import InputError
from curation.files import limits
from curation.files.tables import File, Row, Table, column_name, listed, read_tables
from curation.reports.choosing import Memory, choose, header_key, text_columns
from curation.reports.columns import is_event_date, is_event_time, is_usual
from curation.reports.dates import iso_dates, order_shown_by, time_of_day
from curation.reports.incoming import FIELDS, Incoming, Layout, Reading, Remark
from curation.reports.options import NO_COLUMN, ROLES
from models.vocabulary import DateOrder

# What becomes of whole numbers in a column that pandas has read with a gap.
_NEEDLESS_POINT = re.compile(r"\d{4,}\.0")
_NO_TEXT = {"", "#N/A", "#REF!", "#VALUE!", "#NAME?", "NULL", "NaN", "nan"}


def read_rows(reading: Reading, file: File, memory: Memory) -> None:
    """Add the reports in a table file to the reading.

    Of a workbook, it reads the sheet likeliest to hold reports, and any others that have the same text columns.
    """
    options = reading.options
    wanted = [*map(column_name, options.text_column)] or ["text"]
    tables = read_tables(file, wanted, is_usual, options.encoding)
    if options.sheet and any(sheets := [table.sheet for table in tables]):
        tables = [table for table in tables if column_name(table.sheet) == column_name(options.sheet)]
        if not tables:
            raise InputError(f"{file}: no sheet is called {options.sheet!r}. There are: {listed(sheets)}.")
    filled = [(table, rows) for table in tables if (rows := [_flattened(row) for row in table.rows])]
    if not filled:
        reading.remarks.append(Remark(str(file), "it holds no reports.", left_out=True))
        return
    main, its_rows = filled[0] if len(filled) == 1 else max(filled, key=lambda one: _promise(one[0], one[1], wanted))
    headings = _headings(main, its_rows)
    text = choose(main.place, headings, its_rows, options, memory)[0]["text"] if len(filled) > 1 else []
    for table, rows in filled:
        if table is main or (table.header_row and all(name in table.headings for name in text)):
            _add_table(reading, file, table, rows, memory)
        else:
            cause = f"it has no column {listed(text)}. To read it, name it with --sheet."
            reading.remarks.append(Remark(table.place, cause, left_out=True))


def _promise(table: Table, rows: list[Row], wanted: list[str]) -> tuple[bool, bool, int]:
    """Return a sheet's rank as the main one: by a wanted heading, then a usual one, then its amount of text."""
    length = sum(len(cell) for row in rows for cell in row.cells.values())
    return wanted[0] in table.headings, any(map(is_usual, table.headings)), length


def _headings(table: Table, rows: list[Row]) -> dict[str, str]:
    """Return the headings, adding columns that have none or were nested, and dropping the objects that held them."""
    filled = {name: table.headings.get(name, name) for row in rows for name in row.cells}
    return filled if table.header_row is None else table.headings | filled


def _flattened(row: Row) -> Row:
    """Flatten a row's nested objects, so that the key "b" of an object under "a" is the column "a.b"."""
    if not any(isinstance(value, dict) for value in row.cells.values()):
        return row
    return replace(row, cells=dict(_leaves(row.cells, "")))


def _leaves(cells: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in cells.items():
        name = prefix + column_name(key)
        yield from _leaves(value, f"{name}.") if isinstance(value, dict) else [(name, value)]


def _add_table(reading: Reading, file: File, table: Table, rows: list[Row], memory: Memory) -> None:
    """Choose a table's columns, and add its reports, layout and remarks to the reading."""
    options, headings = reading.options, _headings(table, rows)
    choice, remarks = choose(table.place, headings, rows, options, memory)
    reading.remarks += [Remark(table.place, table.doubt)] * bool(table.doubt) + remarks
    text, key = text_columns(choice, headings), header_key(headings)
    roles = {role: choice[role] for role in ROLES if choice.get(role, NO_COLUMN) != NO_COLUMN}
    texts = [(row, _text(row, text)) for row in rows]
    reading.remarks += [Remark(row.place, "there is no text.", left_out=True) for row, said in texts if not said]
    places: dict[str, str] = {}
    for row in (row for row, said in texts if said and "date" in roles):
        places.setdefault(row.text(roles["date"]), row.place)
    usual = choice.get("date_order") and DateOrder(choice["date_order"])
    dates, order = iso_dates(places, options.date_order, usual)
    in_texts = order or options.date_order or order_shown_by(said for _, said in texts) or usual
    # The asset stays among the other columns.
    asset = roles.pop("asset", None)
    used, names = {*text, *roles.values()}, frozenset(headings)
    reading.reports += [
        _report(reading, file, row, said, names, roles, used, dates, in_texts) for row, said in texts if said
    ]
    reading.choices[key] = choice = choice | ({"date_order": order} if order else {})
    id_, date, site, title = map(roles.get, ("id", "date", "site", "title"))
    kept, as_before = [name for name in headings if name not in used], memory.get(key) == choice
    layout = Layout(table.place, table.header_row, text, id_, date, site, title, order, kept, as_before, asset)
    reading.layouts.append(layout)


def _report(
    reading: Reading,
    file: File,
    row: Row,
    text: str,
    headings: frozenset[str],
    roles: dict[str, str],
    used: set[str],
    dates: dict[str, str | None],
    order: DateOrder | None,
) -> Incoming:
    id_, date = (row.text(roles[role]) if role in roles else "" for role in ("id", "date"))
    site, title = (row.words(roles[role]) if role in roles else "" for role in ("site", "title"))
    limits.check_length(row.place, len(text) + len(title))
    fields = {"title": title or None, "date": dates.get(date), "site": site or None}
    others = {name: value for name, value in row.cells.items() if name not in used and value not in ("", None)}
    if date and not fields["date"]:
        others[roles["date"]] = date
        reading.remarks.append(Remark(row.place, f"{roles['date']!r} is not a date, and is kept as it was written."))
    elif (time := time_of_day(date)) and is_event_time(roles["date"]):
        others.setdefault("time", time)
    name = id_.removesuffix(".0") if _NEEDLESS_POINT.fullmatch(id_) else id_ or f"{file.stem}-{row.number}"
    return Incoming(
        row.place,
        name,
        bool(id_),
        file.name,
        text,
        fields,
        others,
        headings=headings,
        roles=frozenset(roles.keys() & FIELDS),
        date_order=order,
        date_is_of_event=bool(fields["date"]) and is_event_date(roles["date"]),
    )


def _text(row: Row, names: list[str]) -> str:
    return "\n\n".join(text for name in names if (text := row.words(name)) not in _NO_TEXT)
