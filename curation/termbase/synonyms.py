"""Looking up synonyms in the termbase. Deprecated terms are included, since reports use those too."""

from collections.abc import Iterable
from itertools import groupby

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from curation.terms.lookup import id_of
from curation.text.languages import ENGLISH
from models.bulk import select_in
from models.termbase import Designation


def synonym_groups(session: Session) -> list[tuple[str, list[str]]]:
    """Return each language in which a concept has several terms, with them. One with two meanings is in two groups."""
    several = select(Designation.concept_id).group_by(col(Designation.concept_id)).having(func.count() > 1)
    query = select(Designation.concept_id, Designation.language, Designation.text)
    rows = groupby(sorted(session.exec(query.where(col(Designation.concept_id).in_(several)))), lambda row: row[:2])
    groups = ((language, list(dict.fromkeys(row[2] for row in own))) for (_, language), own in rows)
    return [(language, terms) for language, terms in groups if len(terms) > 1]


def synonyms_of(session: Session, texts: Iterable[str], language: str = ENGLISH) -> dict[str, list[str]]:
    """Map each text, in any letter case, to its concepts' other terms in that language. One with none is left out."""
    ids = {text: {id_of(form, language) for form in (text, text.lower(), text.upper())} for text in texts}
    other = aliased(Designation)
    query = select(Designation.term_id, other.text).join(other, col(other.concept_id) == Designation.concept_id)
    found: dict[int, set[str]] = {}
    query = query.where(other.text != Designation.text, other.language == language)
    for id_, text in select_in(session, query, col(Designation.term_id), set().union(*ids.values())):
        found.setdefault(id_, set()).add(text)
    synonyms = {text: sorted({one for id_ in some for one in found.get(id_, ())}) for text, some in ids.items()}
    return {text: others for text, others in synonyms.items() if others}
