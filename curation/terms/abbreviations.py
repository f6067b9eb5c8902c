"""Reading the stored abbreviations and their long forms."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import func, or_, select
from sqlalchemy.orm import aliased
from sqlmodel import Session, col

from curation.ids import public_id
from curation.results import Abbreviation
from curation.terms.lookup import id_of
from curation.text.abbreviations import is_clear
from curation.text.folding import fold
from curation.text.languages import ENGLISH
from models.abbreviations import Meaning
from models.bulk import among, select_in
from models.tables import Report, Term
from models.vocabulary import Kind

# By the ids of the short and the long form.
type Meanings = dict[tuple[int, int], Meaning]
# For more terms than this, reading every meaning is quicker than asking for theirs.
_FEW_TERMS = 500


class Link(NamedTuple):
    """One meaning of an abbreviation, with how often the reports define it and use the long form.

    It `is_clear` if a list has it, if the reports define it again, or if its letters fit well.
    """

    short_id: int
    long_id: int
    long: str
    definitions: int
    long_count: int
    short_is_used: bool
    is_clear: bool


def stored_meanings(session: Session, wanted: Meanings) -> Meanings:
    """Return the stored meanings of every short form in `wanted`."""
    rows = select_in(session, select(Meaning), col(Meaning.short_id), sorted({short_id for short_id, _ in wanted}))
    return {(meaning.short_id, meaning.long_id): meaning for (meaning,) in rows}


def list_abbreviations(
    session: Session, term_ids: list[int] | None, limit: int | None, search: str | None = None
) -> list[Abbreviation]:
    """Return the abbreviations alphabetically, each one's commonest meaning first.

    Given `term_ids`, return only the meanings that have one of those terms as their short or long form.
    """
    texts = select_in(session, select(col(Term.id), col(Term.text)), col(Term.id), term_ids or [])
    rows = session.execute(_meanings(session, None if term_ids is None else dict(texts))).all()
    for word in (search or "").casefold().split():
        rows = [row for row in rows if word in f"{row.short} {row.long}".casefold()]
    return [
        Abbreviation(
            short=row.short,
            long=row.long,
            count=row.times,
            example=row.example,
            source=row.source,
            short_id=None if row.short_term is None else public_id(Kind.TERM, row.short_term),
            long_id=None if row.long_term is None else public_id(Kind.TERM, row.long_term),
        )
        for row in sorted(rows, key=lambda row: (row.short.casefold(), row.short))[:limit]
    ]


def links(session: Session, terms: Mapping[int, str]) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """Return the terms' long forms and their abbreviations, by term id. `terms` maps ids to texts."""
    long_forms: dict[int, list[str]] = defaultdict(list)
    abbreviations: dict[int, list[str]] = defaultdict(list)
    # In text that is all capitals ALT is read as the word "alt", but a list's ALT is still about it.
    in_capitals = {text: id_ for id_, text in terms.items() if text.isupper()}
    for row in session.execute(_meanings(session, terms if len(terms) <= _FEW_TERMS else None)):
        for id_ in {row.short_id, in_capitals.get(row.listed, row.short_id)}:
            if id_ in terms and row.long not in long_forms[id_]:
                long_forms[id_].append(row.long)
        if row.long_id in terms and row.short not in abbreviations[row.long_id]:
            abbreviations[row.long_id].append(row.short)
    return dict(long_forms), dict(abbreviations)


def read_links(session: Session, terms: Mapping[int, str]) -> list[Link]:
    """Return the meanings that these terms have a part in, and perhaps others. `terms` maps ids to texts."""
    rows = session.execute(_meanings(session, terms if len(terms) <= _FEW_TERMS else None)).all()
    # In text that is all capitals ALT is read as the word "alt", but a list's ALT is still about it.
    as_words = {id_of(row.listed.lower(), row.language) for row in rows if row.source and row.short_term is None}
    stored = select_in(session, select(col(Term.text), col(Term.id)), col(Term.id), as_words)
    in_capitals = {text: id_ for text, id_ in stored if text.isupper()}
    found = []
    for row in rows:
        if (short_id := in_capitals.get(row.listed, row.short_id)) != row.long_id:
            is_used = bool(row.short_count) or short_id != row.short_id
            clear = bool(row.source) or row.times > 1 or is_clear(row.short, row.long, row.language)
            found.append(Link(short_id, row.long_id, row.long, row.times, row.long_count or 0, is_used, clear))
    return found


def language_by_id(session: Session, ids: Collection[int]) -> dict[int, str]:
    """Return each term's language. A long form that is no candidate has that of its abbreviation."""
    stored = dict(select_in(session, select(col(Term.id), col(Term.language)), col(Term.id), ids))
    of_short = select(col(Meaning.long_id), col(Term.language)).join(Term, col(Term.id) == Meaning.short_id)
    unstored = set(ids) - stored.keys()
    return (
        dict.fromkeys(unstored, ENGLISH) | dict(select_in(session, of_short, col(Meaning.long_id), unstored)) | stored
    )


def imported_meanings(session: Session, language: str) -> list[tuple[str, str]]:
    """Return the short and the long form of each imported meaning, folded as that language and in lower case."""
    query = select(col(Meaning.short), col(Meaning.long)).where(col(Meaning.source).is_not(None))
    rows = session.execute(query.order_by(col(Meaning.short_id), col(Meaning.long_id)))
    return [(fold(short, language).lower(), fold(long, language).lower()) for short, long in rows]


def _meanings(session: Session, terms: Mapping[int, str] | None) -> Any:
    """Build the query of the terms' meanings, or of all, commonest first.

    A form that is also a candidate is spelled as that candidate is.
    """
    short, long = aliased(Term), aliased(Term)
    query = (
        select(col(Meaning.short_id), col(Meaning.long_id), col(Meaning.source), col(Meaning.count).label("times"))
        .add_columns(col(Meaning.short).label("listed"), col(Report.name).label("example"))
        .add_columns(func.coalesce(short.text, Meaning.short).label("short"), col(short.id).label("short_term"))
        .add_columns(func.coalesce(long.text, Meaning.long).label("long"), col(long.id).label("long_term"))
        .add_columns(col(short.count).label("short_count"), col(long.count).label("long_count"))
        .add_columns(func.coalesce(short.language, long.language, ENGLISH).label("language"))
        .outerjoin(short, col(short.id) == Meaning.short_id)
        .outerjoin(long, col(long.id) == Meaning.long_id)
        .outerjoin(Report, col(Report.id) == Meaning.report_id)
        .order_by(col(Meaning.count).desc(), col(Meaning.short_id), col(Meaning.long_id))
    )
    if terms is None:
        return query
    by_id = (among(session, col(column), terms) for column in (Meaning.short_id, Meaning.long_id))
    return query.where(or_(*by_id, col(Meaning.short).in_([text for text in terms.values() if text.isupper()])))
