"""Adding a batch's term candidates to the workspace."""

from collections import Counter
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from sqlmodel import Session, col, select

from curation.abbreviations.definitions import add_definitions, defined_meanings
from curation.ids import term_id
from curation.termbase.listed import listed_among, mark_listed
from curation.terms.candidates import Occurrences, count_reports, find_candidates, pack_reports
from curation.terms.contrast import REPORTS_IN_HISTORY, against_general, against_history
from curation.terms.patterns import worth_offering
from curation.terms.queue import arrange_queue
from curation.terms.ranking import TermRanker, set_outlook
from curation.terms.reference import commonness, read_reference
from curation.terms.statistics import centrality, counted, table_of
from curation.terms.termhood import termhood
from curation.terms.variants import read_variants, variant_columns
from curation.text.rejoining import is_plain
from curation.text.search import postings
from curation.text.stored import read_reports, reports_of
from models.bulk import insert_all, select_in, update_all
from models.database import Database
from models.search import Posting, Searched
from models.tables import Batch, Model, Report, Sighting, Term


class _Known(NamedTuple):
    text: str
    variants: str | None
    occurrences: int
    reports: int
    decision_id: int | None
    score: float


def extract_terms(database: Database, batch: Batch, target_recall: float) -> None:
    with database.read() as session:
        ranker = TermRanker.serving(session)
        corpus = read_reports(session, session.exec(select(Report.id).where(Report.batch_id == batch.id)))
        keys, found = find_candidates(corpus)
        ids = [term_id(key) for key in keys]
        known = _known(session, ids)
        contents = {report.id: report.content for report in reports_of(session, corpus).values()}
        earlier = select(Report.id).where(Report.batch_id < batch.id).order_by(col(Report.id).desc())
        history = read_reports(session, session.exec(earlier.limit(REPORTS_IN_HISTORY)), word_vectors=False)
        reference, listed = read_reference(session), listed_among(session, ids)
    meanings = defined_meanings(corpus, contents)
    rows, sightings, scores = {}, [], np.zeros(0, np.float32)
    if keys:
        before = np.array([known[id_].occurrences if id_ in known else 0 for id_ in ids])
        statistics = table_of(
            counted(found, before)
            | against_general(found, commonness(corpus, reference))
            | against_history(keys, found.counts, len(corpus), history)
        )
        odds = termhood(found, statistics)
        offered = worth_offering(found, odds, ranker.model.patterns)
        offered |= np.isin(ids, [*known, *listed, *chain(*meanings)])
        keys, ids = list(compress(keys, offered)), list(compress(ids, offered))
        found, statistics = found.of(offered), statistics[offered]
        sample = found.sample()
        for name, values in centrality(sample, odds[offered]).items():
            statistics[name] = values
        scores = ranker.score(sample, statistics)
        columns = _spellings(found, contents), count_reports(found).tolist(), scores.tolist()
        for id_, key, spellings, reports, score in zip(ids, keys, *columns, strict=True):
            rows[id_] = _added_to(known.get(id_), key, spellings, reports)
            # A decided term keeps the score that it was offered with.
            decided = id_ in known and known[id_].decision_id is not None and known[id_].occurrences
            rows[id_].update(batch_id=batch.id, score=known[id_].score if decided else score, model_id=ranker.model.id)
        sightings = [
            {
                "batch_id": batch.id,
                "term_id": id_,
                "places": places,
                "report_ids": reports,
                "statistics": numbers.tobytes(),
            }
            for id_, places, reports, numbers in zip(ids, sample.pack(), pack_reports(found), statistics, strict=True)
        ]
        scores = scores[[id_ not in listed and (id_ not in known or known[id_].decision_id is None) for id_ in ids]]
    words = postings(Searched.TERMS, ((id_, row["text"]) for id_, row in rows.items() if id_ not in known))
    with database.write() as session:
        # Asked again, since a reviewer may have added a term meanwhile.
        stored = _known(session, [id_ for id_ in ids if id_ not in known]).keys() | known.keys()
        insert_all(session, Term, ({"id": id_, **rows[id_]} for id_ in sorted(rows.keys() - stored)))
        update_all(session, Term, ((id_, rows[id_]) for id_ in sorted(stored)))
        insert_all(session, Sighting, sorted(sightings, key=lambda sighting: sighting["term_id"]))
        insert_all(session, Posting, words)
        add_definitions(session, meanings)
        mark_listed(session, listed_among(session, rows.keys() - stored))
        arrange_queue(session)
        set_outlook(session, session.get_one(Model, ranker.model.id), scores, batch.id, target_recall)
        session.get_one(Batch, batch.id).has_terms = True


def _known(session: Session, ids: list[int]) -> dict[int, _Known]:
    query: Any = select(Term.id, Term.text, Term.variants, Term.count)
    query = query.add_columns(col(Term.reports), col(Term.decision_id), col(Term.score))
    return {row.id: _Known(*row[1:]) for row in select_in(session, query, col(Term.id), sorted(ids))}


def _spellings(found: Occurrences, contents: dict[int, str]) -> list[list[str]]:
    """Each candidate's occurrences, as the reports write them."""
    spellings: list[list[str]] = [[] for _ in found.counts]
    for owner, written in zip(found.owners.tolist(), found.spans.written(found.corpus, contents), strict=True):
        spellings[owner].append(written)
    return spellings


def _added_to(known: _Known | None, key: str, spellings: list[str], reports: int) -> dict[str, Any]:
    if known is None and len(spellings) == 1 and is_plain(spellings[0]):
        return {"text": spellings[0], "variants": None, "count": 1, "reports": 1}
    variants = Counter(spellings)
    if known:
        variants += read_variants(known.text, known.variants, known.occurrences)
        reports += known.reports
    return {**variant_columns(key, variants), "count": variants.total(), "reports": reports}
