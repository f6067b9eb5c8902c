"""Looking up synonyms in the termbase. Deprecated terms are included, since reports use those too."""

from collections.abc import Iterable
from itertools import groupby

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from curation.ids import term_id
from curation.text.folding import fold
from models.bulk import select_in
from models.termbase import Designation


def synonym_groups(session: Session) -> list[list[str]]:
    """Return the English terms of each concept that has several. A term with two meanings is in two groups."""
    several = select(Designation.concept_id).group_by(col(Designation.concept_id)).having(func.count() > 1)
    query = select(Designation.concept_id, Designation.text).where(col(Designation.concept_id).in_(several))
    rows = groupby(sorted(session.exec(query)), lambda row: row[0])
    return [group for _, of_concept in rows if len(group := list(dict.fromkeys(row[1] for row in of_concept))) > 1]


def synonyms_of(session: Session, texts: Iterable[str]) -> dict[str, list[str]]:
    """Map each text, in any letter case, to the other terms of its concepts. Texts with none are left out."""
    ids = {text: {term_id(fold(form)) for form in (text, text.lower(), text.upper())} for text in texts}
    other = aliased(Designation)
    query = select(Designation.term_id, other.text).join(other, col(other.concept_id) == Designation.concept_id)
    found: dict[int, set[str]] = {}
    query = query.where(other.text != Designation.text)
    for id_, text in select_in(session, query, col(Designation.term_id), set().union(*ids.values())):
        found.setdefault(id_, set()).add(text)
    synonyms = {text: sorted({one for id_ in some for one in found.get(id_, ())}) for text, some in ids.items()}
    return {text: others for text, others in synonyms.items() if others}
