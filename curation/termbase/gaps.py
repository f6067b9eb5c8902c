"""Finding what the termbase lacks: definitions, long forms, and merges of concepts that are likely the same."""

from collections.abc import Iterator
from itertools import groupby

from sqlmodel import Session, col, func, select

from curation.termbase import store
from curation.termbase.enrichment import WORTH_ASKING, scored
from curation.termbase.requests import GapKind
from curation.termbase.results import Gap, Named
from curation.termbase.suggestions import other_names, synonyms
from curation.termbase.vocabulary import Vocabulary, is_abbreviation
from models.tables import Term
from models.termbase import Concept, Designation, Revision


def gaps(session: Session, kind: GapKind, encoder: str) -> list[Gap]:
    """Return the gaps of one kind."""
    if kind is GapKind.DUPLICATES:
        return _likely_duplicates(session, Vocabulary(session, encoder))
    return _without_definition(session) if kind is GapKind.NO_DEFINITION else _without_long_form(session)


def _without_definition(session: Session) -> list[Gap]:
    """Return the concepts that have no definition in any language, the most used first."""
    query = store.present(Concept.name, Concept.label).where(col(Revision.entry).contains('"definitions":[]'))
    return _most_used_first(session, [Named(*row) for row in session.exec(query.order_by(Concept.sorted_as))])


def _without_long_form(session: Session) -> list[Gap]:
    """Return the concepts whose English terms are all abbreviations, the most used first."""
    bare = [concept for concept, terms in _terms(session) if all(map(is_abbreviation, terms))]
    return _most_used_first(session, bare)


def _likely_duplicates(session: Session, vocabulary: Vocabulary) -> list[Gap]:
    """Return each pair of concepts that may be one and was not refused, the likeliest first.

    Only the concepts that the vocabulary holds are compared.
    """
    held = {concept.id for one in vocabulary.held.values() for concept in one.concepts}
    concepts = {concept.id: (concept, terms) for concept, terms in _terms(session) if concept.id in held}
    found = [
        one
        for concept, terms in concepts.values()
        for one in synonyms(vocabulary, concept.id, terms, other_names(vocabulary, terms))
        if one.suggestion.concept
    ]
    pairs, uses = dict[frozenset[str | None], Gap](), _uses(session)
    for one in scored(session, found):
        if one.suggestion.score >= WORTH_ASKING and not one.suggestion.refused:
            gap = Gap(one.concept, concepts[one.concept][0].name, uses.get(one.concept, 0), one.suggestion)
            pairs.setdefault(frozenset([one.concept, one.suggestion.concept]), gap)
    return list(pairs.values())


def _terms(session: Session) -> Iterator[tuple[Named, list[str]]]:
    """Yield each concept with its English terms, alphabetically."""
    query = select(Concept.name, Concept.label, Designation.text).join(Designation)
    rows = session.exec(query.order_by(col(Concept.sorted_as), col(Concept.id), col(Designation.term_id)))
    for concept, its_rows in groupby(rows, lambda row: Named(row[0], row[1] or "")):
        yield concept, [row[2] for row in its_rows]


def _uses(session: Session) -> dict[str, int]:
    """Count the reports that have each concept's commonest term."""
    query = select(Concept.name, func.max(Term.reports)).select_from(Concept).join(Designation)
    return dict(session.exec(query.join(Term, col(Term.id) == Designation.term_id).group_by(col(Concept.name))).all())


def _most_used_first(session: Session, concepts: list[Named]) -> list[Gap]:
    uses = _uses(session)
    return sorted((Gap(one.id, one.name, uses.get(one.id, 0)) for one in concepts), key=lambda gap: -gap.reports)
