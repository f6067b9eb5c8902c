"""Finding concepts, and reading them with their usage and topics in the reports."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlmodel import Session, and_, col, func, or_, select, true

from curation.errors import InputError
from curation.ids import public_id
from curation.results import Page
from curation.termbase import store
from curation.termbase.entries import Entry, unpack
from curation.termbase.results import ConceptSummary, Named, Usage, WholeConcept
from curation.terms.lookup import id_of, term_languages
from curation.text.search import unpack_ids
from curation.topics.lookup import accepted_names
from curation.topics.members import filed_under_accepted
from models.bulk import count_rows, select_in
from models.tables import Report, Sighting, Term
from models.termbase import Broader, Concept, Designation, Revision
from models.vocabulary import Kind, Status

_CONTEXTS = 3
_MOST_WORDS_ASKED = 32
_LIVE = col(Concept.sorted_as).is_not(None)
# A concept belongs to a topic if at least this many of the topic's reports use it,
_FEWEST_REPORTS = 2
# and at this many times the rate of the other reports.
_OVER_REPRESENTED = 3
_MOST_TOPICS = 5


def named(session: Session, id_or_term: str) -> Entry:
    """Return the entry that an id or a term names. Raises `InputError` if none does, or several."""
    if entry := store.find(session, id_or_term) or store.find(session, id_or_term := id_or_term.strip()):
        return entry
    found = with_term(session, id_or_term) or with_term(session, id_or_term.lower()) or _abroad(session, id_or_term)
    if not found:
        raise InputError(f"No concept has the id or the term {id_or_term!r}.")
    if len(found) > 1:
        choices = ", ".join(f"{one.id} ({one.name}, {store.get(session, one.id).language})" for one in found)
        raise InputError(f"{id_or_term!r} is a term of several concepts. Give the id of one: {choices}.")
    return store.get(session, found[0].id)


def with_term(session: Session, text: str) -> list[Named]:
    """Return the concepts that have this term in one of the reports' languages, oldest first."""
    return with_terms(session, [id_of(text, language) for language in term_languages(session)])


def with_terms(session: Session, term_ids: Iterable[int]) -> list[Named]:
    """Return the concepts that have any of these terms, each once."""
    query = select(Concept.name, Concept.label).join(Designation).order_by(col(Concept.id))
    return list(dict.fromkeys(Named(*row) for row in select_in(session, query, col(Designation.term_id), term_ids)))


def _abroad(session: Session, text: str) -> list[Named]:
    """Return the concepts that have this term in any language, as it is spelled. It scans them all."""
    has_it = col(Concept.words).contains(text := text.casefold(), autoescape=True)
    rows = session.exec(
        select(Concept.name, Concept.label, Concept.words).where(has_it, _LIVE).order_by(col(Concept.id))
    )
    return [Named(name, label or "") for name, label, words in rows if text in words.split("\n")]


def version(session: Session, name: str) -> int:
    """Return a concept's version, which is the id of its latest change."""
    return session.exec(select(Concept.change_id).where(Concept.name == name)).one()


def resolved(session: Session, names: Iterable[str]) -> list[Entry]:
    """Return the entries for these ids, each once, following merges and skipping removed concepts."""
    return list({entry.id: entry for name in names if (entry := store.find(session, name))}.values())


def with_ancestors(session: Session, name: str) -> set[str]:
    """Return the ids of a concept and of all the concepts above it."""
    seen, names = set[str](), [name]
    while found := [entry for entry in resolved(session, names) if entry.id not in seen]:
        seen.update(entry.id for entry in found)
        names = [one for entry in found for one in entry.broader]
    return seen


def page_of_concepts(
    session: Session,
    search: str | None,
    subject_field: str | None,
    deprecated: bool,
    change: int | None,
    offset: int,
    limit: int | None,
) -> Page[ConceptSummary]:
    """Return a page of the concepts that match the filters, in alphabetical order."""
    query = select(Concept.name).where(_LIVE)
    if search:
        words = (col(Concept.words).contains(w, autoescape=True) for w in search.casefold().split()[:_MOST_WORDS_ASKED])
        ids = [id_of(search.lower(), language) for language in term_languages(session)]
        folded = select(Designation.concept_id).where(col(Designation.term_id).in_(ids))
        query = query.where(or_(and_(true(), *words), col(Concept.id).in_(folded), Concept.name == search))
    if subject_field:
        query = query.where(Concept.subject_field == subject_field)
    if deprecated:
        query = query.where(Concept.discourages)
    if change:
        query = query.where(col(Concept.id).in_(select(Revision.concept_id).where(Revision.change_id == change)))
    total = count_rows(session, query)
    names = session.exec(query.order_by(col(Concept.sorted_as), col(Concept.id)).offset(offset).limit(limit)).all()
    stored = store.stored(session, names)
    return Page([_summary(unpack(stored[name].entry or "")) for name in names], offset, total)


def _summary(entry: Entry) -> ConceptSummary:
    languages, definition = entry.by_language(), entry.definition
    terms = next(iter(languages.values()))
    synonyms, deprecated = ([term.text for term in terms if term.discouraged is bad] for bad in (False, True))
    text = definition.text if definition else None
    return ConceptSummary(entry.id, entry.label, synonyms[1:], deprecated, text, entry.subject_field, list(languages))


def whole(session: Session, entry: Entry) -> WholeConcept:
    """Return an entry with its version, its usage in the reports, its related concepts and its topics."""

    keys = store.keys_of(entry)
    its_ids = [entry.id, *(old for old, now in store.redirects(session).items() if now == entry.id)]
    narrower = select(Concept.name, Concept.label).join(Broader).order_by(col(Concept.sorted_as))
    return WholeConcept(
        entry=entry,
        version=version(session, entry.id),
        usage=_usage(session, keys),
        broader=[Named(one.id, one.label) for one in resolved(session, entry.broader) if one.id != entry.id],
        narrower=list(dict.fromkeys(Named(*row) for row in select_in(session, narrower, col(Broader.name), its_ids))),
        homographs=[one for one in with_terms(session, (key.term_id for key in keys)) if one.id != entry.id],
        topics=topics_of(session, entry.id).get(entry.id, []),
    )


def _usage(session: Session, keys: tuple[store.Key, ...]) -> list[Usage]:
    from curation.terms.contexts import read_contexts

    terms = {term.id: term for (term,) in select_in(session, select(Term), col(Term.id), (key.term_id for key in keys))}
    contexts = read_contexts(session, list(terms), _CONTEXTS)
    return [
        Usage(
            term=key.text,
            language=key.language,
            term_id=public_id(Kind.TERM, term.id),
            verdict=term.status if term.decision_id or term.status is Status.DISPUTED else None,
            count=term.count,
            reports=term.reports,
            contexts=contexts.get(term.id, []),
        )
        for key in keys
        if (term := terms.get(key.term_id))
    ]


def topics_of(session: Session, concept: str | None = None) -> dict[str, list[Named]]:
    """Return, by concept id, the accepted topics whose reports use the concept far more often than others do.

    It covers one concept or all. The topic with most of a concept's reports comes first.
    """
    names = accepted_names(session)
    if not names:
        return {}
    query = select(Concept.name, Sighting.report_ids).select_from(Concept).join(Designation)
    query = query.join(Sighting, Sighting.term_id == Designation.term_id)  # type: ignore[arg-type]
    packed, filed = defaultdict(list), defaultdict(list)
    for name, report_ids in session.exec(query.where(Concept.name == concept) if concept else query):
        packed[name].append(report_ids)
    for report, topic, _ in filed_under_accepted(session) if packed else ():
        filed[report].append(topic)
    sizes = Counter(topic for topics in filed.values() for topic in topics)
    total, found = session.exec(select(func.count()).select_from(Report)).one(), {}
    for name, some in packed.items():
        reports = unpack_ids(some)
        inside = Counter(topic for report in sorted(reports) for topic in filed.get(report, ()))
        found[name] = [
            Named(public_id(Kind.TOPIC, topic), names[topic] or "")
            for topic, count in inside.most_common()
            if count >= _FEWEST_REPORTS
            and count * (total - sizes[topic]) >= _OVER_REPRESENTED * (len(reports) - count) * sizes[topic]
        ][:_MOST_TOPICS]
    return found
