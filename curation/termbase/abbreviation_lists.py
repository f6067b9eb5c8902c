"""Reading, storing and removing the lists of abbreviations that users import."""

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.files.spreadsheets import unguarding
from curation.files.tables import File, Row, column_name, listed, read_table
from curation.reports.language import detect, report_languages
from curation.results import ImportedAbbreviations, ImportedList
from curation.termbase.verdicts import regroup
from curation.terms.abbreviations import Meanings, stored_meanings
from curation.terms.lookup import id_of, languages_by_use
from curation.text.languages import LANGUAGES
from curation.text.masking import Mask
from models.abbreviations import AbbreviationList, ListedMeaning, Meaning
from models.bulk import insert_all, select_in

_SHORT_HEADINGS = ("abbreviation", "abbreviations", "acronym", "acronyms", "abbr", "abbrev", "short", "short form")
# A heading that opens with one of the first is surely the long form. The second may be prose.
_LONG_HEADINGS = (("full", "long", "expan", "meaning", "stands for"), ("term", "defin", "descr"))
_OWN_HEADINGS = {"short", "long", "count"}


def add_list(session: Session, name: str, pairs: list[tuple[str, str]], author: str) -> ImportedAbbreviations:
    """Store a file's short and long forms as a new list, unless the lists of that name have them all."""
    meanings = _meanings(session, pairs, name)
    Mask.read(session).refuse(f"{meaning.short}: {meaning.long}" for meaning in meanings.values())
    stored, list_id = stored_meanings(session, meanings), None
    for ids, meaning in meanings.items():
        if known := stored.get(ids):
            known.source = known.source or name
        else:
            session.add(meaning)
    listed = select(ListedMeaning.short_id, ListedMeaning.long_id).join(AbbreviationList)
    if meanings.keys() - set(map(tuple, session.exec(listed.where(AbbreviationList.name == name)))):
        session.add(new := AbbreviationList(name=name))
        session.flush()
        list_id = new.id
        insert_all(session, ListedMeaning, ({"list_id": list_id, "short_id": s, "long_id": t} for s, t in meanings))
    regroup(session, sorted(meanings.keys() - stored), author, f"Joined the abbreviations of {name}", linked=True)
    return ImportedAbbreviations(len(meanings.keys() - stored), len(meanings.keys() & stored), list_id=list_id)


def _language(session: Session, pairs: list[tuple[str, str]]) -> str:
    """Return a list's language: that of its long forms if the reports may have it, and else the reports' commonest."""
    possible = [code for code in report_languages(session) if code in LANGUAGES] or [*LANGUAGES]
    found = detect(", ".join(long for _, long in pairs)) if len(possible) > 1 else None
    return found if found and found in possible else possible[0]


def _meanings(session: Session, pairs: list[tuple[str, str]], source: str) -> Meanings:
    """Return each pair as a meaning in the language whose reports have its long form, or else in the list's."""
    meanings: Meanings = {}
    languages = languages_by_use(session, {long for _, long in pairs})
    of_list = _language(session, pairs)
    for short, long in pairs:
        language = languages.get(long, of_list)
        # A long form in capitals is no acronym: PMP stands for "pump".
        ids = id_of(short, language), id_of(long.lower() if long.isupper() and long.isalpha() else long, language)
        meanings.setdefault(ids, Meaning(short_id=ids[0], long_id=ids[1], short=short, long=long, source=source))
    return meanings


def imported_lists(session: Session) -> list[ImportedList]:
    """Return the lists, newest first."""
    query = select(AbbreviationList.id, AbbreviationList.name, func.count()).join(ListedMeaning)
    query = query.group_by(col(AbbreviationList.id)).order_by(col(AbbreviationList.id).desc())
    return [ImportedList(*row) for row in session.exec(query)]


def remove_list(session: Session, list_id: int, author: str) -> int:
    """Remove a list, and return how many meanings were deleted.

    A meaning that a report or another list also has is kept.
    """
    if not 0 < list_id < 2**31 or (found := session.get(AbbreviationList, list_id)) is None:
        raise InputError(f"No list of abbreviations has the id {list_id}.")
    is_listed = (col(ListedMeaning.short_id) == Meaning.short_id) & (col(ListedMeaning.long_id) == Meaning.long_id)
    meanings = session.exec(
        select(Meaning).join(ListedMeaning, is_listed).where(ListedMeaning.list_id == list_id)
    ).all()
    session.delete(found)
    session.flush()
    sources, gone = _first_sources(session, {meaning.short_id for meaning in meanings}), []
    for meaning in meanings:
        meaning.source = sources.get((meaning.short_id, meaning.long_id))
        if not (meaning.source or meaning.count):
            gone.append((meaning.short_id, meaning.long_id))
            session.delete(meaning)
    regroup(session, gone, author, f"Took back the abbreviations of {found.name}", linked=False)
    return len(gone)


def _first_sources(session: Session, short_ids: set[int]) -> dict[tuple[int, int], str]:
    """Return the name of the oldest list that has each meaning of these abbreviations."""
    query = select(ListedMeaning.short_id, ListedMeaning.long_id, AbbreviationList.name).join(AbbreviationList)
    rows = select_in(session, query.order_by(col(AbbreviationList.id).desc()), col(ListedMeaning.short_id), short_ids)
    return {(short_id, long_id): name for short_id, long_id, name in rows}


def read_list(
    file: File, short_column: str | None, long_column: str | None, encoding: str | None
) -> tuple[list[tuple[str, str]], str]:
    """Return the short and long forms in a table of abbreviations, and any warning about the file's encoding."""
    headings = [column_name(short_column)] if short_column else _SHORT_HEADINGS
    rows, doubt = read_table(file, headings, "Say which holds the abbreviations with --short-column.", encoding)
    if not rows:
        raise InputError(f"{file}: it holds no abbreviations.")
    columns = list(dict.fromkeys(name for row in rows for name in row.cells))
    short = _only(file, [name for name in columns if name in headings], columns, "short")
    others = [name for name in columns if name != short]
    long = _only(file, _long_columns(others, long_column), others, "long")
    return [_pair(row, short, long, file) for row in rows], doubt


def _long_columns(columns: list[str], chosen: str | None) -> list[str]:
    """Return the columns that may hold the long forms, or all of them if no heading tells."""
    if chosen or "long" in columns:
        return [name for name in columns if name == column_name(chosen or "long")]
    named = ([name for name in columns if name.startswith(openings)] for openings in _LONG_HEADINGS)
    return next(filter(None, named), columns)


def _only(file: File, fitting: list[str], columns: list[str], form: str) -> str:
    """Return the one fitting column, or raise an error that asks the user to choose."""
    if len(fitting) != 1:
        names = listed(fitting or columns)
        raise InputError(f"{file}: which column holds the {form} forms? Choose with --{form}-column, from: {names}.")
    return fitting[0]


def _pair(row: Row, short_column: str, long_column: str, file: File) -> tuple[str, str]:
    # In a list that Termtide wrote, what looks like HTML is part of the form.
    read, as_meant = row.text if row.cells.keys() >= _OWN_HEADINGS else row.words, unguarding(file.suffix)
    for column in (short_column, long_column):
        if not read(column):
            raise InputError(f"{row.place}: {column!r} is empty.")
    short, long = (" ".join(as_meant(read(column)).split()) for column in (short_column, long_column))
    return short, long
