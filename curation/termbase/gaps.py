"""Finding what the termbase lacks: definitions, long forms, equivalents, and merges of likely duplicates."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from sqlmodel import Session, col, func, select

from curation.reports.batches import newest_batch_id
from curation.termbase import store
from curation.termbase.enrichment import WORTH_ASKING, scored
from curation.termbase.requests import GapKind
from curation.termbase.results import Gap, Named
from curation.termbase.suggestions import Found, other_names, synonyms
from curation.termbase.vocabulary import Vocabularies, is_abbreviation
from curation.terms.lookup import term_language, term_languages
from models.tables import Term
from models.termbase import Concept, Designation, Revision
from models.vocabulary import DISCOURAGED


def gaps(session: Session, kind: GapKind, language: str | None, encoder: str) -> list[Gap]:
    """Return the gaps of one kind. A `language` narrows all but the missing definitions to that one."""
    wanted = term_language(language) if language else None
    if kind is GapKind.NO_EQUIVALENT:
        return _without_equivalent(session, wanted)
    if kind is GapKind.DUPLICATES:
        return _likely_duplicates(session, Vocabularies(session, encoder), wanted)
    return _without_definition(session) if kind is GapKind.NO_DEFINITION else _without_long_form(session, wanted)


def _without_definition(session: Session) -> list[Gap]:
    """Return the concepts that have no definition in any language, the most used first."""
    query = store.present(Concept.name, Concept.label).where(col(Revision.entry).contains('"definitions":[]'))
    return _most_used_first(session, [Named(*row) for row in session.exec(query.order_by(Concept.sorted_as))])


def languages_of(session: Session) -> list[str]:
    """Return the languages that a concept should have: those of the reports, and then the termbase's others."""
    listed = sorted(session.exec(select(Designation.language).distinct()))
    return list(dict.fromkeys([*(term_languages(session) if newest_batch_id(session) else []), *listed]))


def _without_equivalent(session: Session, language: str | None) -> list[Gap]:
    """Return the concepts that have no term to use in some language, with those languages, the most used first."""
    wanted, has = [language] if language else languages_of(session), defaultdict(set)
    for name, one, status in session.exec(select(Concept.name, Designation.language, Designation.status).join(Concept)):
        if status not in DISCOURAGED:
            has[name].add(one)
    live = (
        select(Concept.name, Concept.label)
        .where(col(Concept.label) > "")
        .order_by(col(Concept.sorted_as), col(Concept.id))
    )
    lacking = [Named(name, label or "") for name, label in session.exec(live) if not has[name].issuperset(wanted)]
    return [
        replace(gap, lacks=[one for one in wanted if one not in has[gap.id]])
        for gap in _most_used_first(session, lacking)
    ]


def _without_long_form(session: Session, language: str | None) -> list[Gap]:
    """Return the concepts whose terms in some language are all abbreviations, the most used first."""
    bare = [concept for concept, _, terms in _terms(session, language) if all(map(is_abbreviation, terms))]
    return _most_used_first(session, list(dict.fromkeys(bare)))


def _likely_duplicates(session: Session, vocabularies: Vocabularies, language: str | None) -> list[Gap]:
    """Return each pair of concepts that may be one and was not refused, the likeliest first.

    Only the concepts that a vocabulary holds are compared, each with those of the same language.
    """
    found, names = list[Found](), {}
    for concept, code, terms in _terms(session, language):
        if concept.id in (vocabulary := vocabularies[code]).terms_of:
            alike = synonyms(vocabulary, concept.id, terms, other_names(vocabulary, terms))
            found += [one for one in alike if one.suggestion.concept]
            names[concept.id] = concept.name
    pairs, uses = dict[frozenset[str | None], Gap](), _uses(session)
    for one in scored(session, found):
        if one.suggestion.score >= WORTH_ASKING and not one.suggestion.refused:
            gap = Gap(one.concept, names[one.concept], uses.get(one.concept, 0), one.suggestion)
            pairs.setdefault(frozenset([one.concept, one.suggestion.concept]), gap)
    return list(pairs.values())


def _terms(session: Session, language: str | None) -> Iterator[tuple[Named, str, list[str]]]:
    """Yield each concept with each of its languages, or the one given, and its terms in that, alphabetically."""
    query = select(Concept.name, Concept.label, Designation.language, Designation.text).join(Designation)
    query = query.order_by(col(Concept.sorted_as), col(Concept.id), col(Designation.language), col(Designation.term_id))
    rows = session.exec(query.where(Designation.language == language) if language else query)
    for (name, label, code), its_rows in groupby(rows, lambda row: row[:3]):
        yield Named(name, label or ""), code, [row[3] for row in its_rows]


def _uses(session: Session) -> dict[str, int]:
    """Count the reports that have each concept's commonest term."""
    query = select(Concept.name, func.max(Term.reports)).select_from(Concept).join(Designation)
    return dict(session.exec(query.join(Term, col(Term.id) == Designation.term_id).group_by(col(Concept.name))).all())


def _most_used_first(session: Session, concepts: list[Named]) -> list[Gap]:
    uses = _uses(session)
    return sorted((Gap(one.id, one.name, uses.get(one.id, 0)) for one in concepts), key=lambda gap: -gap.reports)
