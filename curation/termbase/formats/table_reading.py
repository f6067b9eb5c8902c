"""Reading a termbase from a table: one row a term, or one row a concept with a column for each language."""

import re
from collections.abc import Iterator

from pydantic import ValidationError

from curation.errors import InputError
from curation.files.spreadsheets import unguarding
from curation.files.tables import File, Row, Table, doubt_about, listed, read_tables
from curation.termbase.entries import ENGLISH, Entry, EntryTerm, Extra, Quote, TermType, one_line, prose, term_text
from curation.termbase.formats.contents import Incoming, Placed
from curation.termbase.formats.picklists import STATUS, heed_warnings, pick
from curation.termbase.formats.table_columns import (
    ALWAYS,
    PICKED,
    Column,
    Unshown,
    column,
    language_in_cell,
    unshown_adapter,
)
from models.vocabulary import TermStatus

_MAIN = {"term": None, "preferred term": TermStatus.PREFERRED}
_LISTS = {
    "synonyms": (TermStatus.ADMITTED, None),
    "abbreviation": (None, TermType.ABBREVIATION),
    "acronym": (None, TermType.ACRONYM),
    "deprecated": (TermStatus.DEPRECATED, None),
}
_YES, _NO = {"yes", "y", "true", "x", "1"}, {"no", "n", "false", "0"}
_SEPARATORS = re.compile(r"[;|\n]")
_ID, _LANGUAGE, _UNSHOWN = Column("concept id"), Column("language"), Column("other fields")


def read_termbase_table(file: File, encoding: str | None = None) -> Incoming:
    """Return the entries in a table, with any warning about its encoding or about skipped rows."""
    tables = read_tables(file, ["term"], lambda name: column(name).role is not None, encoding)
    return Incoming(_entries(file, tables), doubt=" ".join([doubt_about(tables), *_passed_over(tables)]).strip())


def _passed_over(tables: list[Table]) -> Iterator[str]:
    """Yield a warning for each one-column table with rows above its heading, which may be terms and not a title."""
    for table in tables:
        if len(table.headings) == 1 and (table.header_row or 1) > 1:
            yield f"{table.place}: row {table.header_row} was taken for the heading, and the rows above it left out."


def _entries(file: File, tables: list[Table]) -> Iterator[Placed]:
    """Yield the entries of every sheet that has terms. Rows with the same id are one concept, wherever they stand."""
    usable = [table for table in tables if any(column(name).role in _MAIN for name in table.headings)]
    if tables and not usable:
        remedy = "Call the terms' column term, or give it its language's tag, such as en."
        raise InputError(f"{file}: No column holds terms. The columns are: {listed(tables[0].headings)}. {remedy}")
    as_meant, concepts = unguarding(file.suffix), dict[str, Placed]()
    for table in usable:
        id_column = max((name for name in table.headings if column(name) == _ID), key=len, default="")
        read = _as_written if table.headings.keys() >= {*ALWAYS} else _cleaned
        for row in table.rows:
            filled = ((name, read(row, name)) for name, cell in row.cells.items() if cell != "")
            cells = {as_meant(name): as_meant(text) for name, text in filled if text}
            id_ = one_line(cells.pop(id_column, ""))
            if (placed := concepts.get(key := id_ or row.place)) is None:
                placed = concepts[key] = Placed(row.place, Entry(id_))
            try:
                _add_row(placed.entry, cells)
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from error
    del tables, usable
    yield from map(concepts.pop, list(concepts))


def _as_written(row: Row, name: str) -> str:
    """Return a cell's text with any HTML kept, since in a table that Termtide wrote it is part of the term."""
    return prose(row.text(name))


def _cleaned(row: Row, name: str) -> str:
    """Return a cell's text, without HTML if it holds terms. Others keep it: a definition may be about markup."""
    role = column(name).role
    return prose(row.words(name) if role in _MAIN or role in _LISTS else row.text(name))


def _add_row(entry: Entry, cells: dict[str, str]) -> None:
    """Add a row's terms and fields to the entry."""
    columns = [(name, column(name), text) for name, text in cells.items()]
    known = {its: text for _, its, text in columns}
    main, others = _terms(columns, language_in_cell(known.get(_LANGUAGE, ENGLISH)))
    unshown = _unshown(known.get(_UNSHOWN))
    for name, (role, language, number), text in columns:
        if role in _MAIN or role in _LISTS or role in {"language", "other fields"}:
            continue
        terms = [term for term in main if term.language == language] or main
        if role in {"definition", "concept definition", "context"}:
            source = known.get(Column(f"{role} source", language, number))
            given = language_in_cell(unshown.languages[name]) if name in unshown.languages else None
            written_in = (language or terms[0].language) if role == "definition" else given
            quote = Quote(text, source, written_in, *unshown.quotes.get(name, ()))
            _add(terms[0].contexts if role == "context" else entry.definitions, [quote])
        elif role in PICKED:
            # A status that is the whole row's must not miss any of its terms.
            for term in terms if role == "status" else terms[:1]:
                if not pick(term, PICKED[role], text):
                    term.extras.append(Extra("termNote", PICKED[role], text))
        elif not (
            role and role.endswith(" source") and Column(role.removesuffix(" source"), language, number) in known
        ):
            _add_cell(entry, terms[0], name, role, text)
    main[0].extras += unshown.term or ()
    main[0].attributes = unshown.attributes
    _add(entry.extras, unshown.concept or [])
    heed_warnings(main, main[0].extras)
    for term in main + others:
        _add_term(entry, term)


def _terms(columns: list[tuple[str, Column, str]], language: str) -> tuple[list[EntryTerm], list[EntryTerm]]:
    """Return the terms that a row describes, English first, and those that it only lists, such as synonyms."""
    main = [
        EntryTerm(term_text(text), its.language or language, _MAIN[its.role])
        for _, its, text in columns
        if its.role in _MAIN
    ]
    others = []
    for _, its, text in columns:
        if its.role == "deprecated" and text.lower() in _YES | _NO:
            for term in main if text.lower() in _YES else ():
                if its.language in {None, term.language}:
                    pick(term, STATUS, "deprecated")
        elif its.role in _LISTS:
            others += [EntryTerm(term_text(one), its.language or language, *_LISTS[its.role]) for one in _split(text)]
    if not (main or others):
        raise InputError("The row has no term.")
    return (sorted(main, key=lambda term: not term.is_english), others) if main else (others[:1], others[1:])


def _add_cell(entry: Entry, term: EntryTerm, name: str, role: str | None, text: str) -> None:
    if role == "subject field":
        if entry.subject_field not in {None, one_line(text)}:
            raise InputError(f"The concept has the subject field {entry.subject_field!r} already, and not {text!r}.")
        entry.subject_field = one_line(text)
    elif role == "note":
        _add(entry.notes, [text])
    elif role == "broader":
        _add(entry.broader, _split(text))
    elif role == "topics":
        _add(entry.topics, [topic for line in text.split("\n") if (topic := one_line(line))])
    elif role == "term note":
        term.notes.append(text)
    elif role == "term id":
        term.id = one_line(text)
    else:
        term.extras.append(Extra("column", name, text))


def _add_term(entry: Entry, term: EntryTerm) -> None:
    for other in entry.terms:
        same = (other.text, other.language, other.part_of_speech) == (term.text, term.language, term.part_of_speech)
        if same and other.discouraged != term.discouraged:
            said = f"{other.status or 'in use'} and {term.status or 'in use'}"
            raise InputError(f"{term.text!r} is both {said} in one concept.")
    _add(entry.terms, [term])


def _unshown(cell: str | None) -> Unshown:
    try:
        unshown: Unshown = unshown_adapter().validate_json(cell) if cell else Unshown()
    except ValidationError as error:
        raise InputError("The cell 'other fields' is not as it was exported. Put it back, or empty it.") from error
    return unshown


def _split(cell: str) -> list[str]:
    return [part for written in _SEPARATORS.split(cell) if (part := one_line(written))]


def _add[T](values: list[T], more: list[T]) -> None:
    values += [value for value in more if value not in values]
