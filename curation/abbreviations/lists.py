"""Reading a user's list of abbreviations."""

from curation.abbreviations.meanings import Meanings
from curation.errors import InputError
from curation.ids import term_id
from curation.spreadsheets import unguarding
from curation.tables import File, Row, column_name, listed, read_table
from curation.text.folding import fold
from models.abbreviations import Meaning

_SHORT_HEADINGS = ("abbreviation", "abbreviations", "acronym", "acronyms", "abbr", "abbrev", "short", "short form")
# A heading that opens with one of the first is surely the long form. The second may be prose.
_LONG_HEADINGS = (("full", "long", "expan", "meaning", "stands for"), ("term", "defin", "descr"))
_OWN_HEADINGS = {"short", "long", "count"}


def read_list(
    file: File, short_column: str | None, long_column: str | None, encoding: str | None
) -> tuple[Meanings, str]:
    """Also gives any doubt about the encoding."""
    headings = [column_name(short_column)] if short_column else _SHORT_HEADINGS
    rows, doubt = read_table(file, headings, "Say which holds the abbreviations with --short-column.", encoding)
    if not rows:
        raise InputError(f"{file}: it holds no abbreviations.")
    columns = list(dict.fromkeys(name for row in rows for name in row.cells))
    short = _only(file, [name for name in columns if name in headings], columns, "short")
    others = [name for name in columns if name != short]
    long = _only(file, _long_columns(others, long_column), others, "long")
    meanings: Meanings = {}
    for row in rows:
        meaning = _meaning(row, short, long, file)
        meanings.setdefault((meaning.short_id, meaning.long_id), meaning)
    return meanings, doubt


def _long_columns(columns: list[str], chosen: str | None) -> list[str]:
    if chosen or "long" in columns:
        return [name for name in columns if name == column_name(chosen or "long")]
    named = ([name for name in columns if name.startswith(openings)] for openings in _LONG_HEADINGS)
    return next(filter(None, named), columns)


def _only(file: File, fitting: list[str], columns: list[str], form: str) -> str:
    if len(fitting) != 1:
        names = listed(fitting or columns)
        raise InputError(f"{file}: which column holds the {form} forms? Choose with --{form}-column, from: {names}.")
    return fitting[0]


def _meaning(row: Row, short_column: str, long_column: str, file: File) -> Meaning:
    # In a list that Termtide wrote, what looks like HTML is part of the form.
    read, as_meant = row.text if row.cells.keys() >= _OWN_HEADINGS else row.words, unguarding(file.suffix)
    for column in (short_column, long_column):
        if not read(column):
            raise InputError(f"{row.place}: {column!r} is empty.")
    short, long = (" ".join(as_meant(read(column)).split()) for column in (short_column, long_column))
    # A long form in capitals is no acronym: PMP stands for "pump".
    long_key = fold(long.lower() if long.isupper() and long.isalpha() else long)
    return Meaning(short_id=term_id(fold(short)), long_id=term_id(long_key), short=short, long=long, source=file.name)
