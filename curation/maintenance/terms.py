"""Updating term candidates when some of their reports are removed or reinstated."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, update
from sqlmodel import Session, col, delete, func, select

from curation.ids import parse_id
from curation.terms.candidates import find_candidates
from curation.terms.definitions import defined_meanings
from curation.terms.extraction import Measured, postings_of, store_terms
from curation.terms.lookup import moved_terms, possible_ids, term_languages
from curation.terms.places import PLACE, pack_places
from curation.terms.queue import arrange_queue
from curation.terms.variants import read_variants, variant_columns
from curation.text.corpus import Corpus
from curation.text.folding import fold
from curation.text.languages import LANGUAGES
from curation.text.masking import Mask
from curation.text.search import index, pack_ids, unindex, unpack_ids
from curation.text.stored import read_reports, reports_of
from models.bulk import among, select_in, update_all
from models.database import Database
from models.reviewing import CoveredForm
from models.search import Searched
from models.tables import Decision, Sighting, Term
from models.vocabulary import Kind

UNSIGHTED = {"variants": None, "count": 0, "reports": 0, "batch_id": None, "score": 0.0, "model_id": None}


def forget_terms(
    session: Session, batch_id: int, corpus: Corpus, contents: Mapping[int, str], words: NDArray[np.bool_] | None = None
) -> set[int]:
    """Take some reports of one batch out of their terms, or only the flagged `words` of them, and return those terms.

    The reports are given as they were analysed, and as texts by id.
    """
    words = np.ones(len(corpus), np.bool_) if words is None else words
    spellings, staying = _occurrences(corpus, contents, words)
    lost = _trim_sightings(session, batch_id, corpus, words, staying)
    query = select(Sighting.term_id, func.max(Sighting.batch_id)).group_by(col(Sighting.term_id))
    latest = dict(select_in(session, query, col(Sighting.term_id), sorted(lost)))
    changes = []
    for term in select_in(session, _spelled(), col(Term.id), sorted(latest)):
        variants = read_variants(term.text, term.variants, term.occurrences)
        variants = variants - spellings[term.id] or variants
        counts = {"count": variants.total(), "reports": term.reports - lost[term.id], "batch_id": latest[term.id]}
        columns = variant_columns(fold(term.text, term.language), variants, term.language)
        changes.append((term.id, columns | counts | {"model_id": None}))
    update_all(session, Term, changes)
    drop_terms(session, lost.keys() - latest.keys())
    arrange_queue(session)
    return set(lost)


def reinstate_terms(session: Session, report_ids: Collection[int], measured: Measured) -> None:
    """Undo `forget_terms` for some reports, given the candidates of their whole batch as measured anew."""
    corpus = read_reports(session, report_ids, word_vectors=False)
    contents = {id_: report.content for id_, report in reports_of(session, corpus).items()}
    (spellings, _), whole = _occurrences(corpus, contents, np.ones(len(corpus), np.bool_)), measured.scored
    sightings = {row["term_id"]: row for row in whole.sightings if row["term_id"] in spellings}
    rows = {id_: whole.rows[id_] for id_ in sightings}
    theirs = col(Sighting.batch_id) == measured.batch_id, among(session, col(Sighting.term_id), sightings)
    # These terms have been counted for the batch's other reports already.
    counted = _spelled().add_columns(col(Sighting.statistics)).join(Sighting).where(*theirs)
    for term in session.execute(counted).all():
        sightings[term.id]["statistics"] = term.statistics
        variants = read_variants(term.text, term.variants, term.occurrences) + spellings[term.id]
        reports = term.reports + len(contents.keys() & unpack_ids([sightings[term.id]["report_ids"]]))
        columns = variant_columns(fold(term.text, term.language), variants, term.language)
        rows[term.id] = rows[term.id]._replace(**columns, occurrences=variants.total(), reports=reports)
    session.exec(delete(Sighting).where(*theirs))
    scored = whole._replace(rows=rows, new=[id_ for id_ in whole.new if id_ in rows], sightings=sightings.values())
    meanings = defined_meanings(corpus, contents)
    store_terms(session, measured._replace(scored=scored, meanings=meanings, postings=postings_of(scored)))
    latest = select(func.max(Sighting.batch_id)).where(Sighting.term_id == Term.id).scalar_subquery()
    session.exec(update(Term).where(among(session, col(Term.id), rows)).values(batch_id=latest, model_id=None))


def drop_terms(session: Session, ids: Collection[int]) -> None:
    """Delete terms that no report has any more. One with a decision stays, as if a reviewer had added it."""
    decided = select(Decision.candidate_id).where(Decision.kind == Kind.TERM)
    kept = {*session.exec(decided.distinct()), *session.exec(select(CoveredForm.term_id))}.intersection(ids)
    update_all(session, Term, ((id_, UNSIGHTED) for id_ in sorted(kept)))
    gone = select_in(session, _spelled(), col(Term.id), sorted(set(ids) - kept))
    # A term is indexed by the spelling that it was first shown with.
    forms = ((one.id, " ".join([one.text, *read_variants(one.text, one.variants, 0)]), one.language) for one in gone)
    unindex(session, Searched.TERMS, forms)
    session.exec(delete(Term).where(among(session, col(Term.id), (term.id for term in gone))))


def drop_unsighted(session: Session) -> None:
    """Drop the terms that a rebuild has not found again."""
    drop_terms(session, session.exec(select(Term.id).where(col(Term.batch_id).is_(None))).all())


def bring_back(database: Database, texts: Mapping[str, str]) -> None:
    """Add again the deleted terms, given as texts by public id, where the text still matches the id."""
    gone = []
    with database.read() as session:
        moved, languages = moved_terms(session, texts), dict.fromkeys([*term_languages(session), *LANGUAGES])
        for public, text in texts.items():
            id_ = moved[public].new_id if public in moved else parse_id(Kind.TERM, public)
            if id_ is not None and session.get(Term, id_) is None:
                language = next((one for one in languages if id_ in possible_ids(text, one)), None)
                gone += [Term(id=id_, text=text, language=language)] if language else []
    for term in gone:
        with database.write() as session:
            if session.get(Term, term.id) is None:
                term.text = Mask.read(session).text(term.text)
                session.add(term)
                index(session, Searched.TERMS, [(term.id, term.text, term.language)])


def _spelled() -> Any:
    """Return a query for each term's spellings and counts."""
    query = select(Term.id, Term.text, Term.variants, Term.reports)
    return query.add_columns(col(Term.count).label("occurrences"), col(Term.language))


def _occurrences(
    corpus: Corpus, contents: Mapping[int, str], words: NDArray[np.bool_]
) -> tuple[dict[int, Counter[str]], dict[int, set[int]]]:
    """Return by term the spellings that go with the flagged words, and the reports that have it elsewhere too."""
    keys, found = find_candidates(corpus)
    ids, spans = found.ids(keys), found.spans
    spellings, staying = defaultdict[int, Counter[str]](Counter), defaultdict[int, set[int]](set)
    columns = found.owners.tolist(), spans.total(words).tolist(), corpus.passage_at(spans.starts).tolist()
    for owner, flagged, passage, written in zip(*columns, spans.written(corpus, contents), strict=True):
        if flagged:
            spellings[ids[owner]][written] += 1
        else:
            staying[ids[owner]].add(corpus.passages[passage].report_id)
    return spellings, staying


def _trim_sightings(
    session: Session, batch_id: int, corpus: Corpus, words: NDArray[np.bool_], staying: Mapping[int, set[int]]
) -> dict[int, int]:
    """Take the flagged words out of a batch's sightings, and return how many reports each term lost.

    A sighting's statistics stay as they were measured.
    """
    lost, left, places = {}, {}, {}
    stored = select(Sighting.term_id, Sighting.places, Sighting.report_ids).where(Sighting.batch_id == batch_id)
    changed = {passage.report_id for passage in corpus.passages}
    firsts = dict(zip(corpus.passage_ids.tolist(), corpus.firsts.tolist(), strict=False))

    def stays(passage: int, word: int, size: int) -> bool:
        return passage not in firsts or not words[firsts[passage] + word :][:size].any()

    for id_, packed, report_ids in session.exec(stored).all():
        if not changed.isdisjoint(reports := unpack_ids([report_ids])):
            gone = (reports & changed).difference(staying.get(id_, ()))
            lost[id_] = len(gone)
            if reports - gone:
                had = np.frombuffer(packed, PLACE)
                left[id_] = sorted(reports - gone)
                places[id_] = had[[stays(*place) for place in had.tolist()]].tobytes()
    places |= _found_again(session, {id_: left[id_][0] for id_ in left if not places[id_]})
    in_batch = col(Sighting.batch_id) == batch_id
    if rows := [{"term": i, "places": places[i], "report_ids": pack_ids(left[i])} for i in left if places[i]]:
        session.connection().execute(update(Sighting).where(in_batch, col(Sighting.term_id) == bindparam("term")), rows)
    emptied = among(session, col(Sighting.term_id), (id_ for id_ in lost if not places.get(id_)))
    session.exec(delete(Sighting).where(in_batch, emptied))
    return lost


def _found_again(session: Session, report_of_term: Mapping[int, int]) -> dict[int, bytes]:
    """Find new places, in a report that stays, for the terms whose stored places were all removed."""
    if not report_of_term:
        return {}
    keys, found = find_candidates(read_reports(session, set(report_of_term.values()), word_vectors=False))
    places = zip(found.ids(keys), pack_places(found.sample()), strict=True)
    return {id_: packed for id_, packed in places if id_ in report_of_term}
