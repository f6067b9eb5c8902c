"""Making reports from the rows of tables."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from curation.errors import InputError
from curation.files import limits
from curation.files.decoding import tidied
from curation.files.grids import Quoting
from curation.files.headers import Header, distinct
from curation.files.markup import cell_text
from curation.files.records import flattened
from curation.files.tables import File, Row, Table, column_name, listed, read_tables
from curation.reports.choosing import Memory, choose, header_key, text_columns
from curation.reports.columns import is_event_date, is_event_time, is_usual
from curation.reports.conditions import cell_values
from curation.reports.dates import iso_dates, order_shown_by, time_of_day
from curation.reports.exports import TELLING_NAMES, Export, export_with, header_for
from curation.reports.headings import heading
from curation.reports.incoming import FIELDS, ColumnsError, Incoming, Layout, Reading, Remark, TableColumn
from curation.reports.language import is_borne_out
from curation.reports.options import JOIN_BY, NO_COLUMN, ROLES, ReadingOptions
from curation.text.languages import language_code
from models.vocabulary import DateOrder

# What becomes of whole numbers in a column that pandas has read with a gap.
_NEEDLESS_POINT = re.compile(r"\d{4,}\.0")
_ROWS_FOR_EXAMPLES = 50
_NO_TEXT = {"", "#N/A", "#REF!", "#VALUE!", "#NAME?", "NULL", "\\N", "NaN", "nan"}


def wanted_names(options: ReadingOptions) -> list[str]:
    """Return the names that mark a table's header, the text's first."""
    return [*([*map(column_name, options.text_column)] or ["text"]), *TELLING_NAMES]


def read_rows(reading: Reading, file: File, memory: Memory) -> None:
    """Add the reports in a table file to the reading.

    Of a workbook, it reads the sheet likeliest to hold reports, and any others that have the same text columns.
    """

    def usual_quoting(header: Header) -> Quoting | None:
        remembered = memory.get(header_key(distinct(header.names)), {}).get("quoting")
        return Quoting(remembered) if remembered else export_with(header.names).quoting

    options, wanted = reading.options, wanted_names(reading.options)
    tables = read_tables(
        file,
        wanted,
        is_usual,
        options.encoding,
        options.header_row,
        options.quoting,
        usual_quoting,
        header_for,
        has_prose=True,
    )
    if options.sheet and any(sheets := [table.sheet for table in tables]):
        tables = [table for table in tables if column_name(table.sheet) == column_name(options.sheet)]
        if not tables:
            raise InputError(f"{file}: no sheet is called {options.sheet!r}. There are: {listed(sheets)}.")
    filled = [_with_all_columns(table, rows) for table in tables if (rows := list(table.rows))]
    if not filled:
        reading.remarks.append(Remark(str(file), "it holds no reports.", left_out=True))
        return
    main, its_rows = filled[0] if len(filled) == 1 else max(filled, key=lambda one: _promise(one[0], one[1], wanted))
    text = _chosen(main, its_rows, options, memory)[0]["text"] if len(filled) > 1 else []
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


def _with_all_columns(table: Table, rows: list[Row]) -> tuple[Table, list[Row]]:
    """Add to a table's headings the columns that have none or are nested, and drop the objects that held them."""
    headings, written = table.headings, dict(table.written)
    if table.header_row is None:
        headings, rows = {}, [_flat(row, written) for row in rows]
    headings = headings | {name: table.headings.get(name, name) for row in rows for name in row.cells}
    return replace(table, headings=headings, written=written), rows


def _flat(row: Row, written: dict[str, str]) -> Row:
    """Return a row of JSON with a column for each nested key, and add how those are spelt to `written`."""
    cells = {}
    for name, value in row.cells.items():
        if not isinstance(value, dict | list):
            cells[name] = value
            continue
        for path, inner in flattened({name: value}).items():
            cells[nested := column_name(path)] = inner
            written.setdefault(nested, path)
    return replace(row, cells=cells)


def _chosen(
    table: Table, rows: list[Row], options: ReadingOptions, memory: Memory
) -> tuple[dict[str, Any], list[Remark]]:
    """Choose a table's columns, or refuse it with a list of them."""
    try:
        return choose(table, rows, options, memory)
    except InputError as error:
        given = {column_name(options.column(role) or ""): role for role in ROLES}
        given |= dict.fromkeys(map(column_name, options.text_column), "text")
        raise ColumnsError(str(error), table.place, _columns(table, rows, given)) from error


def _columns(table: Table, rows: list[Row], roles: Mapping[str, str]) -> list[TableColumn]:
    """Describe each column. `roles` says by a column's name what it is taken for."""
    examples: dict[str, str] = {}
    for row in rows[:_ROWS_FOR_EXAMPLES]:
        for name in row.cells.keys() - examples.keys():
            if values := cell_values(row.cells[name]):
                examples[name] = heading(None, values[0])
    return [TableColumn(name, roles.get(name), examples.get(name, "")) for name in table.headings]


@dataclass(frozen=True, slots=True)
class _Reader:
    """Reads a table's rows by the chosen columns. `dates` are those of the date: a row's first that is filled."""

    export: Export
    text: list[str]
    roles: dict[str, str]
    dates: list[str]

    def text_of(self, row: Row) -> str:
        said = (self._unmarked(text) for name in self.text for text in _texts(row, name) if text not in _NO_TEXT)
        return "\n\n".join(filter(None, said)) or (self.words(row, "title") if self.export.title_suffices else "")

    def words(self, row: Row, role: str) -> str:
        return "; ".join(_texts(row, self.roles[role])) if role in self.roles else ""

    def date_of(self, row: Row) -> tuple[str, str]:
        """Return the column that dates a row, and its cell."""
        return next(((name, cells[0]) for name in self.dates if any(cells := _texts(row, name))), ("", ""))

    def _unmarked(self, text: str) -> str:
        return self.export.markup(text) if self.export.markup else text


def _texts(row: Row, name: str) -> list[str]:
    """Return a cell's text, or each text of a list, without HTML."""
    if isinstance(value := row.cells.get(name), list):
        return [cell_text(tidied(one)).strip() for one in cell_values(value)]
    return [row.words(name)]


def _add_table(reading: Reading, file: File, table: Table, rows: list[Row], memory: Memory) -> None:
    """Choose a table's columns, and add its reports, layout and remarks to the reading."""
    options, headings, export = reading.options, table.headings, export_with(table.headings)
    choice, remarks = _chosen(table, rows, options, memory)
    reading.remarks += [Remark(table.place, table.doubt)] * bool(table.doubt) + remarks
    text, key = text_columns(choice, headings), header_key(headings)
    roles = {role: choice[role] for role in (*ROLES, JOIN_BY) if choice.get(role, NO_COLUMN) != NO_COLUMN}
    join_by, dated_by = roles.pop(JOIN_BY, None), [roles["date"]] if "date" in roles else []
    if "language" in roles and not options.column("language"):
        stated = (("\n".join(_texts(row, text[0])), row.words(roles["language"])) for row in rows[:_ROWS_FOR_EXAMPLES])
        # It may be a customer's language, say, and not the text's.
        if options.language or not is_borne_out(stated):
            del roles["language"]
    columns = _columns(table, rows, {name: role for role, name in roles.items()} | dict.fromkeys(text, "text"))
    if dated_by and dated_by[0] in (declared := export.roles.get("date", ())):
        dated_by = [*declared[declared.index(dated_by[0]) :]]
    # The asset stays among the other columns.
    asset, reader = roles.pop("asset", None), _Reader(export, text, roles, dated_by)
    if join_by:
        rows = _joined(rows, join_by, text, {*dated_by, *roles.values()})
    texts = [(row, reader.text_of(row)) for row in rows]
    reading.remarks += [Remark(row.place, "there is no text.", left_out=True) for row, said in texts if not said]
    places: dict[str, str] = {}
    for row in (row for row, said in texts if said):
        places.setdefault(reader.date_of(row)[1], row.place)
    usual = choice.get("date_order") and DateOrder(choice["date_order"])
    dates, order = iso_dates(places, options.date_order, usual)
    in_texts = order or options.date_order or order_shown_by(said for _, said in texts) or usual
    # The language stays among the other columns too.
    used, names = {*text, *(name for role, name in roles.items() if role != "language")}, frozenset(headings)
    reading.reports += [
        _report(reading, file, row, said, names, reader, used, dates, in_texts) for row, said in texts if said
    ]
    choice |= {name: value for name, value in {"date_order": order, "quoting": options.quoting}.items() if value}
    reading.choices[key] = choice
    id_, date, site, title = map(roles.get, ("id", "date", "site", "title"))
    kept, as_before = [name for name in headings if name not in used], memory.get(key) == choice
    layout = Layout(table.place, table.header_row, text, id_, date, site, title, order, kept, as_before, asset)
    reading.layouts.append(
        replace(layout, language=roles.get("language"), join_by=join_by, export=export.name, columns=columns)
    )


def _joined(rows: list[Row], key: str, text: list[str], single: set[str]) -> list[Row]:
    """Make one row of those with the same key, in the first one's place.

    A column has the list of its different values, but one in `single` only the first, unless it is a text's.
    """
    groups = defaultdict[str | int, list[Row]](list)
    for row in rows:
        groups[row.text(key) or row.number].append(row)

    def merged(group: list[Row], name: str) -> Any:
        values = list(dict.fromkeys(value for row in group for value in cell_values(row.cells.get(name))))
        return values if values[1:] and (name in text or name not in single) else "".join(values[:1])

    return [
        replace(group[0], cells={name: merged(group, name) for name in {n: 0 for row in group for n in row.cells}})
        if group[1:]
        else group[0]
        for group in groups.values()
    ]


def _report(
    reading: Reading,
    file: File,
    row: Row,
    text: str,
    headings: frozenset[str],
    reader: _Reader,
    used: set[str],
    dates: dict[str, str | None],
    order: DateOrder | None,
) -> Incoming:
    id_, (dated_by, date) = row.text(reader.roles["id"]) if "id" in reader.roles else "", reader.date_of(row)
    site, title = reader.words(row, "site"), reader.words(row, "title")
    limits.check_length(row.place, len(text) + len(title))
    title = "" if reader.export.title_suffices and title == text else title
    fields = {"title": title or None, "date": dates.get(date), "site": site or None}
    others = {name: value for name, value in row.cells.items() if name not in used and value not in ("", None)}
    if date and not fields["date"]:
        others[dated_by] = date
        reading.remarks.append(Remark(row.place, f"{dated_by!r} is not a date, and is kept as it was written."))
    elif (time := time_of_day(date)) and is_event_time(dated_by):
        others.setdefault("time", time)
    if not (language := language_code(said := reader.words(row, "language"))) and said:
        cause = f"{reader.roles['language']!r} names no language, so that is found from the text."
        reading.remarks.append(Remark(row.place, cause))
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
        roles=frozenset(reader.roles.keys() & FIELDS),
        date_order=order,
        date_is_of_event=bool(fields["date"]) and is_event_date(dated_by),
        language=language or "",
    )
