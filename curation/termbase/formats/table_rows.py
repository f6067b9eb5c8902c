"""Reading one row of a termbase table into its concept's entry."""

import re

from pydantic import ValidationError

from curation.errors import InputError
from curation.termbase.entries import Entry, EntryTerm, Extra, Quote, TermType, is_english, one_line, term_text
from curation.termbase.formats.language_names import is_variety, language_of
from curation.termbase.formats.picklists import NO, PART_OF_SPEECH, STATUS, YES, pick, squeezed, status_of, warning_in
from curation.termbase.formats.table_columns import ALL, FLAGS, IGNORE, PICKED, Unshown, unshown_adapter
from curation.termbase.formats.table_layouts import TERMS, Field
from models.vocabulary import TermStatus

_LISTS = {
    "synonyms": (TermStatus.ADMITTED, None),
    "abbreviation": (None, TermType.ABBREVIATION),
    "acronym": (None, TermType.ACRONYM),
    "deprecated": (TermStatus.DEPRECATED, None),
}
_QUOTES = {"definition", "concept definition", "context"}
_READ_FIRST = {*TERMS, "concept id", "language", "other fields", IGNORE}
_SEPARATORS = re.compile(r"[;|\n]")

type Cells = list[tuple[Field, str]]


class AdriftError(Exception):
    """A status in a column that could be about any of several terms. Its argument is the column's field."""


class RowReader:
    """The filled cells of one row. `default` is the language of those that name none."""

    def __init__(self, cells: Cells, default: str) -> None:
        self._cells = cells
        given = {field.language: language_of(text) for field, text in cells if field.role == "language"}
        self._languages: dict[str | None, str] = {None: given.get(default, default)} | given
        self._unshown = _unshown(next((text for field, text in cells if field.role == "other fields"), None))
        self._main = {
            field.name: EntryTerm(term_text(text), self._language(field), _status(field))
            for field, text in cells
            if field.role in TERMS
        }

    def add_to(self, entry: Entry) -> None:
        """Add the row's terms and fields to the entry."""
        listed = [
            EntryTerm(term_text(one), self._language(field), *_LISTS[field.role])
            for field, text in self._cells
            if field.role in _LISTS and not _is_flag(field, text)
            for one in _split(text)
        ]
        main = sorted(self._main.values(), key=lambda term: not is_english(term.language)) or listed[:1]
        if not main:
            raise InputError("The row has no term.")
        for field, text in self._cells:
            if field.role not in _READ_FIRST and (field.role not in _LISTS or _is_flag(field, text)):
                self._add_field(entry, field, text, self._described(field, main), main[0])
        main[0].extras += self._unshown.term or ()
        main[0].attributes = self._unshown.attributes
        _add(entry.extras, self._unshown.concept or [])
        for term in main + listed:
            _add_term(entry, term)

    def _language(self, field: Field) -> str:
        """Return the language of a cell: its column's, or that of the term which it describes, or else the row's."""
        named = None if field.language == ALL else field.language or field.owner_language
        return self._languages.get(named) or language_of(named or "")

    def _described(self, field: Field, main: list[EntryTerm]) -> list[EntryTerm]:
        """Return the terms that a cell is about. There are none if its own term's cell is empty."""
        if field.owner:
            return [self._main[field.owner]] if field.owner in self._main else []
        if field.language in {None, ALL}:
            return main
        return [term for term in main if is_variety(term.language, self._language(field))]

    def _add_field(self, entry: Entry, field: Field, text: str, terms: list[EntryTerm], first: EntryTerm) -> None:
        role, status = field.role, _stated(field, text)
        if status and field.is_adrift:
            raise AdriftError(field)
        # A tool's own field yields to a proper status, whichever stands first.
        for term in terms if status and (role or not self._has_status(field)) else ():
            pick(term, STATUS, status or "")
        if role in _QUOTES:
            _add((terms or [first])[0].contexts if role == "context" else entry.definitions, [self._quote(field, text)])
        elif role in PICKED:
            for term in terms if role == "status" else terms[:1]:
                if not pick(term, PICKED[role], text):
                    term.extras.append(Extra("termNote", PICKED[role], text))
        elif role == "flags":
            for term in terms[:1]:
                for word in _flags(text):
                    pick(term, PART_OF_SPEECH, word)
                term.extras.append(Extra("column", field.heading, text))
        elif role not in {*FLAGS, "deprecated"} and not self._is_quote_s_source(field) and (terms or not status):
            _add_cell(entry, (terms or [first])[0], field.heading, role, text)

    def _has_status(self, field: Field) -> bool:
        """Return whether the row has a proper status for the terms that a field is about."""
        return any(one.role == "status" and one.owner == field.owner and status_of(text) for one, text in self._cells)

    def _quote(self, field: Field, text: str) -> Quote:
        source = self._cell(f"{field.role} source", field)
        given = self._unshown.languages.get(field.name)
        language = self._language(field) if field.role == "definition" else given and language_of(given)
        return Quote(text, source, language, *self._unshown.quotes.get(field.name, ()))

    def _is_quote_s_source(self, field: Field) -> bool:
        role = field.role or ""
        return role.endswith(" source") and self._cell(role.removesuffix(" source"), field) is not None

    def _cell(self, role: str, beside: Field) -> str | None:
        """Return the cell in this role that has the same language and number as another."""
        wanted = role, beside.language, beside.number
        return next((text for one, text in self._cells if (one.role, one.language, one.number) == wanted), None)


def _status(field: Field) -> TermStatus | None:
    return TermStatus.PREFERRED if field.role == "preferred term" else None


def _is_flag(field: Field, text: str) -> bool:
    """Return whether a cell among deprecated terms says yes or no, and so is about the row's own term."""
    return field.role == "deprecated" and text.lower() in YES | NO


def _stated(field: Field, text: str) -> TermStatus | None:
    """Return the status that a cell gives the terms that it is about."""
    if field.role in FLAGS or _is_flag(field, text):
        if text.lower() not in YES | NO:
            raise InputError(f"{text[:40]!r} under {field.heading!r} is neither yes nor no.")
        return FLAGS.get(field.role or "", TermStatus.DEPRECATED) if text.lower() in YES else None
    if field.role == "flags":
        return max(filter(None, map(status_of, _flags(text))), key=list(TermStatus).index, default=None)
    if field.role == "status":
        return status_of(text)
    return warning_in(field.heading, text) if field.role in {None, "type"} else None


def _flags(text: str) -> list[str]:
    return re.split("[;,]", text)


def _add_cell(entry: Entry, term: EntryTerm, name: str, role: str | None, text: str) -> None:
    if role == "subject field":
        if squeezed(entry.subject_field or text) != squeezed(text):
            raise InputError(f"The concept has the subject field {entry.subject_field!r} already, and not {text!r}.")
        entry.subject_field = entry.subject_field or one_line(text)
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
