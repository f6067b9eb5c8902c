"""Reading a termbase from a table: one row a term, or one row a concept with a column for each language."""

import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import NoReturn

from curation.errors import InputError
from curation.files import limits
from curation.files.decoding import decode
from curation.files.spreadsheets import unguarding
from curation.files.tables import SUFFIXES, File, Row, Table, column_name, doubt_about, listed, read_tables
from curation.reports.choosing import Memory, header_key
from curation.termbase.entries import Entry, one_line, prose
from curation.termbase.formats import table_layouts as layouts
from curation.termbase.formats.contents import Fault, ImportOptions, Incoming, Placed
from curation.termbase.formats.language_names import is_variety
from curation.termbase.formats.picklists import status_of
from curation.termbase.formats.table_columns import ALL, FLAGS, OTHER, SOURCE, TARGET, column, meaning
from curation.termbase.formats.table_layouts import LISTS, TERMS, Field, UnclearError
from curation.termbase.formats.table_rows import AdriftError, Cells, RowReader
from curation.termbase.results import TableColumn

# Excel's line that names the separator is no term either. "#2 fuel oil" is one.
_COMMENT, _OMEGAT_COMMENT = re.compile(r"# |sep=.?$"), re.compile(r"#(?!\d)")
_WANTED = ["term", "t_term", "term_info", "tid", "target"]


def read_termbase_table(file: File, options: ImportOptions, remembered: Memory) -> Incoming:
    """Return the entries in a table, with what each column was taken for, or ask about what is unclear."""
    tables = _tables(file, options, remembered)
    sheets = [_Sheet(file, table, options, remembered) for table in tables]
    if sheets and (unused := options.columns.keys() - {given for sheet in sheets for given in sheet.given}):
        has = listed(field.name for field in sheets[0].fields)
        raise InputError(f"{file}: There is no column {min(unused)!r}. The columns are: {has}.")
    usable = [sheet for sheet in sheets if any(field.role in TERMS for field in sheet.fields)]
    if sheets and not usable:
        has = listed(field.name for field in sheets[0].fields)
        sheets[0].ask(f"No column holds terms. The columns are: {has}.", "Choose one with --column NAME=term.")
    for sheet in usable:
        sheet.check()
    doubts = [doubt_about(tables), *(doubt for sheet in usable for doubt in sheet.doubts())]
    return Incoming(
        _entries(usable),
        doubt=" ".join(filter(None, doubts)),
        columns=list({one.name: one for sheet in usable for one in sheet.columns()}.values()),
        chosen={header_key(one.table.headings): one.chosen for one in usable if one.table.headings and one.given},
    )


def _tables(file: File, options: ImportOptions, remembered: Memory) -> list[Table]:
    """Return the file's tables under their headers, or with none if no row is like a termbase's header."""
    if options.header_row == 0:
        return _without_header(file, options)
    how = options.encoding, options.header_row, options.quoting
    tables = read_tables(file, _WANTED, _is_like_heading, *how, keeps_faulty=True)
    named = set(map(column_name, options.columns))
    if options.header_row or any(
        table.header_row is None or not named.isdisjoint(table.headings) or header_key(table.headings) in remembered
        for table in tables
    ):
        return tables
    headed = [table for table in tables if _may_be_header(file, table, options)]
    if not headed:
        return _without_header(file, options)
    table, number = headed[0], headed[0].header_row or 0
    if layouts.tool_of(table.headings) or (number == 1 and not layouts.are_codes([*table.headings][2:4])):
        return tables
    # Whether that row is data after all shows only beside the rows around it.
    whole = (one for one in _without_header(file, options) if one.sheet == table.sheet)
    rows = {row.number: row for one in whole for row in islice(one.rows, number + 1)}
    codes = [row.text(name) for row in rows.values() for name in ("column 3", "column 4")]
    if layouts.are_codes(codes) and (len(rows) > 1 or not layouts.is_known(next(iter(table.headings)))):
        return _without_header(file, options)
    if number - 1 not in rows or len(rows[number - 1].cells) < len(table.headings):
        return tables
    if options.languages[1:] or not layouts.names_terms(table.headings):
        return _without_header(file, options)
    raise InputError(
        f"{table.place}: Row {number} may be the header, or may hold terms like the row above it. "
        f"If it is the header, give --header-row {number}. If there is none, give --header-row 0."
    )


def _is_like_heading(cell: str) -> bool:
    """Return whether a cell tells a header from the rows under it, which "preferred" and "forbidden" do not."""
    return layouts.is_known(cell) and not status_of(cell)


def _may_be_header(file: File, table: Table, options: ImportOptions) -> bool:
    """Return whether the row that is most like a header has the headings of a termbase."""
    known = [heading for heading in table.headings.values() if layouts.is_known(heading)]
    if not layouts.names_terms(table.headings):
        is_table = len(table.headings) > 1 and file.suffix.lower() in SUFFIXES
        return is_table and len(known) > (len(options.languages) if options.languages[1:] else 0)
    # Where two languages are given, "term, Begriff" is a word and its translation.
    return not options.languages[1:] or len({column(heading)[:2] for heading in known}) > 1


def _without_header(file: File, options: ImportOptions) -> list[Table]:
    """Return tables in which every row but a comment is data."""
    comment = _COMMENT
    if file.suffix.lower() not in SUFFIXES:
        text, doubt = decode(file, options.encoding)
        limits.check_rows(file, text.count("\n"))
        lines = {at: line for at, line in enumerate(text.split("\n"), 1) if line.strip() and not comment.match(line)}
        if "\t" in text:
            comment = _OMEGAT_COMMENT
        elif not any(all(separator in line for line in lines.values()) for separator in ",;|"):
            # In a list, a comma is part of its term.
            rows = (Row(f"{file}, row {at}", at, {"column 1": line}) for at, line in lines.items())
            return [Table(str(file), {}, rows, 0, doubt=doubt)]
    tables = read_tables(file, [], encoding=options.encoding, header_row=0, quoting=options.quoting)
    return [replace(one, rows=(row for row in one.rows if not comment.match(row.text("column 1")))) for one in tables]


class _Sheet:
    """One table's rows, and the meanings of its columns. `given` has the user's names for those chosen just now."""

    def __init__(self, file: File, table: Table, options: ImportOptions, remembered: Memory) -> None:
        self.table, self._as_meant = table, unguarding(file.suffix)
        self.rows, self._is_ours = deque[Row](), layouts.is_ours(table.headings)
        values: dict[str, list[str]] = {name: [] for name in table.headings}
        for row in table.rows:
            filled = {name: text for name, cell in row.cells.items() if cell != "" and (text := row.text(name))}
            self.rows.append(Row(row.place, row.number, filled, row.fault))
            for name, text in () if row.fault else filled.items():
                values.setdefault(name, []).append(text)
        if not table.headings:
            # A column that is empty throughout keeps its place.
            width = max((int(name.removeprefix("column ")) for name in values), default=1)
            if width > limits.COLUMNS:
                raise InputError(f"{table.place}: it has more than {limits.COLUMNS:,} columns, the limit.")
            values = {(name := f"column {at + 1}"): values.get(name, []) for at in range(width)}
        self.fields = [Field(name, self._as_meant(table.headings.get(name, name)), values[name]) for name in values]
        if table.headings:
            layouts.by_headings(self.fields)
        else:
            layouts.by_position(self.fields, options.languages)
        self._choose(remembered.get(header_key(table.headings), {}), options.columns)
        self._default = layouts.give_languages(self.fields, options.languages, options.usual_language)
        layouts.give_owners(self.fields)
        self._faults = [] if table.headings or options.header_row == 0 else self._take_titles()

    def _take_titles(self) -> list[Fault]:
        """Take off the rows of one cell that stand above a table with no header, and return a fault for each."""
        message = "It has one cell, and may be a title. If it is a term, give --header-row 0."
        count = next((at for at, row in enumerate(self.rows) if len(row.cells) > 1), 0)
        return [Fault(self.rows.popleft().place, message) for _ in range(count)]

    def _choose(self, recalled: Mapping[str, str], columns: Mapping[str, str]) -> None:
        """Apply the remembered meanings and then the given ones. A column goes by its heading or its number."""
        names = {str(at): field.name for at, field in enumerate(self.fields, 1)}
        names |= {field.name: field.name for field in self.fields}
        self.given = {given: names[column_name(given)] for given in columns if column_name(given) in names}
        # The next file with a source and a target may be in other languages.
        sides = {field.name for field in self.fields if field.role in TERMS and field.language in {SOURCE, TARGET}}
        recalled = {name: text for name, text in recalled.items() if name not in sides}
        self.chosen = recalled | {name: columns[given] for given, name in self.given.items()}
        for field in self.fields:
            if field.name in self.chosen:
                field.take(meaning(self.chosen[field.name]))
                field.is_chosen, field.is_unclear = True, False

    def columns(self) -> list[TableColumn]:
        return layouts.described(self.fields, self._default)

    def ask(self, question: str, remedy: str = "") -> NoReturn:
        raise UnclearError(f"{self.table.place}: {question}", remedy, self.columns())

    def check(self) -> None:
        """Ask about columns that may or may not hold terms, and about terms whose language nothing tells."""
        if unclear := [field for field in self.fields if field.is_unclear]:
            name, language = unclear[0].name, unclear[0].language or "LANGUAGE"
            self.ask(
                f"It is not clear whether {listed(field.name for field in unclear)} holds terms, or in which language.",
                f"Say so with --column '{name}={language}', or else --column '{name}=other'.",
            )
        in_cells = {field.language for field in self.fields if field.role == "language"}
        if {field.language for field in self.fields if field.role in TERMS} & {SOURCE, TARGET} - in_cells:
            remedy = " If its first row is a header, give --header-row 1." * (not self.table.headings)
            self.ask(f"The file does not name its languages. Give both, as in en,de, with --languages.{remedy}")
        languages = {field.language or self._default for field in self.fields if field.role in TERMS}
        for field in self.fields if not in_cells else ():
            is_status = field.role in {"status", "flags", *FLAGS} and field.language not in {None, ALL}
            if is_status and field.values and not any(is_variety(one, field.language or "") for one in languages):
                self._ask_whose(field, f"No column has terms in {field.language}")

    def doubts(self) -> Iterator[str]:
        """Yield a sentence for each thing that was assumed, and that the user should know."""
        if not self.table.headings and self.rows:
            first = next(iter(self.rows[0].cells.values()), "")
            yield f"{self.table.place} was read as having no header, so {first[:40]!r} is a term."
        if recalled := [f"{name!r} as {text}" for name, text in self.chosen.items() if name not in self.given.values()]:
            yield f"As chosen for this header before, it reads {', '.join(recalled)}."
        if lists := [field.name for field in self.fields if field.role in LISTS and field.is_adrift]:
            yield f"The terms under {listed(lists)} were taken to be in the language {self._default}."

    def add_rows(self, concepts: dict[str, Placed | Fault]) -> None:
        """Add each row to the concept with its id. A fault in one row is the whole concept's."""
        fields = {field.name: field for field in self.fields}
        id_column = max((field.name for field in self.fields if field.role == "concept id"), key=len, default="")
        concepts |= {fault.place: fault for fault in self._faults}
        while self.rows:
            row = self.rows.popleft()
            cells: Cells = [(fields[name], text) for name in row.cells if (text := self._text(row, fields[name]))]
            id_ = one_line(next((text for field, text in cells if field.name == id_column), ""))
            placed = concepts.setdefault(id_ or row.place, Placed(row.place, Entry(id_)))
            try:
                if row.fault:
                    raise InputError(row.fault)
                if isinstance(placed, Placed):
                    RowReader(cells, self._default).add_to(placed.entry)
            except InputError as error:
                concepts[id_ or row.place] = Fault(row.place, f"{error} The entry is {id_!r}." if id_ else str(error))
            except AdriftError as error:
                self._ask_whose(error.args[0], f"See row {row.number}")

    def _ask_whose(self, field: Field, reason: str) -> NoReturn:
        field.is_unclear, role = True, field.role or OTHER
        language = next((one.language for one in reversed(self.fields) if one.role in TERMS), None) or self._default
        self.ask(
            f"{field.name!r} gives a status, and it is not clear to which language's term. {reason}.",
            f"Say so with --column '{field.name}={role} ({language})', "
            f"or for the whole row with --column '{field.name}={role} (all)'.",
        )

    def _text(self, row: Row, field: Field) -> str:
        """Return a cell's text, without HTML if it holds terms.

        Other cells keep it, since a definition may be about markup. In a table that Termtide wrote, so do terms.
        """
        is_plain = not self._is_ours and (field.role in TERMS or field.role in LISTS)
        return self._as_meant(prose(row.words(field.name) if is_plain else row.cells[field.name]))


def _entries(sheets: list[_Sheet]) -> Iterator[Placed | Fault]:
    """Yield the entries of every sheet. Rows with the same id are one concept, wherever they stand."""
    concepts: dict[str, Placed | Fault] = {}
    while sheets:
        sheets.pop(0).add_rows(concepts)
    yield from map(concepts.pop, list(concepts))
