"""Adding a batch's term candidates to the workspace."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from sqlmodel import Session, col, select

from curation.abbreviations.definitions import add_definitions, defined_meanings
from curation.ids import term_id
from curation.termbase.listed import listed_among, mark_listed
from curation.terms.candidates import Occurrences, find_candidates
from curation.terms.contrast import REPORTS_IN_HISTORY, against_general, against_history
from curation.terms.patterns import worth_offering
from curation.terms.places import pack_places, pack_reports
from curation.terms.queue import arrange_queue
from curation.terms.ranking import TermRanker
from curation.terms.reference import commonness, read_reference
from curation.terms.rescoring import set_outlook
from curation.terms.statistics import Statistics, centrality, counted, table_of
from curation.terms.termhood import termhood
from curation.terms.variants import read_variants, variant_columns
from curation.text.corpus import Corpus
from curation.text.passages import Floats
from curation.text.rejoining import is_plain
from curation.text.search import postings
from curation.text.stored import read_reports, reports_of
from models.bulk import among, insert_all, update_all
from models.database import Database
from models.search import Posting, Searched
from models.tables import Batch, Model, Report, Sighting, Term

_SPELT_AT_ONCE = 20_000


class _Known(NamedTuple):
    text: str
    variants: str | None
    occurrences: int
    reports: int
    decision_id: int | None
    score: float


class _Offered(NamedTuple):
    """The candidates that are worth storing, with all their occurrences."""

    keys: list[str]
    ids: list[int]
    found: Occurrences
    statistics: Statistics
    odds: Floats


def extract_terms(database: Database, batch: Batch, target_recall: float) -> None:
    with database.read() as session:
        ranker = TermRanker.serving(session)
        corpus = read_reports(session, session.exec(select(Report.id).where(Report.batch_id == batch.id)))
        contents = {report.id: report.content for report in reports_of(session, corpus).values()}
        meanings = defined_meanings(corpus, contents)
        offered, known, listed = _offer(session, batch, corpus, ranker.model, list(chain(*meanings)))
    rows, sightings, scores = _scored(offered, known, ranker, contents, batch) if offered else ({}, iter(()), [])
    # The rows of a large batch need the room.
    del corpus, contents, offered
    undecided = [id_ not in listed and (id_ not in known or known[id_].decision_id is None) for id_ in rows]
    words = postings(Searched.TERMS, ((id_, row["text"]) for id_, row in rows.items() if id_ not in known))
    with database.write() as session:
        # Asked again, since a reviewer may have added a term meanwhile.
        stored = _known(session, [id_ for id_ in rows if id_ not in known]).keys() | known.keys()
        insert_all(session, Term, ({"id": id_, **rows[id_]} for id_ in sorted(rows.keys() - stored)))
        update_all(session, Term, ((id_, rows[id_]) for id_ in sorted(stored)))
        insert_all(session, Sighting, sightings)
        insert_all(session, Posting, words)
        add_definitions(session, meanings)
        mark_listed(session, listed_among(session, rows.keys() - stored))
        arrange_queue(session)
        pending = np.fromiter(compress(scores, undecided), float)
        set_outlook(session, session.get_one(Model, ranker.model.id), pending, batch.id, target_recall)
        session.get_one(Batch, batch.id).has_terms = True


def _offer(
    session: Session, batch: Batch, corpus: Corpus, model: Model, defined: list[int]
) -> tuple[_Offered | None, dict[int, _Known], set[int]]:
    """Also gives those that the workspace has already, and those that the termbase lists."""
    keys, found = find_candidates(corpus)
    if not keys:
        return None, {}, set()
    ids = [term_id(key) for key in keys]
    known, listed = _known(session, ids), listed_among(session, ids)
    earlier = select(Report.id).where(Report.batch_id < batch.id).order_by(col(Report.id).desc())
    history = read_reports(session, session.exec(earlier.limit(REPORTS_IN_HISTORY)), word_vectors=False)
    statistics = table_of(
        counted(found, np.array([known[id_].occurrences if id_ in known else 0 for id_ in ids]))
        | against_general(found, commonness(corpus, read_reference(session)))
        | against_history(keys, found.counts, len(corpus), history)
    )
    odds = termhood(found, statistics)
    kept = worth_offering(found, odds, model.patterns) | np.isin(ids, [*known, *listed, *defined])
    offered = _Offered([*compress(keys, kept)], [*compress(ids, kept)], found.of(kept), statistics[kept], odds[kept])
    return offered, known, set(listed)


def _scored(
    offered: _Offered, known: dict[int, _Known], ranker: TermRanker, contents: dict[int, str], batch: Batch
) -> tuple[dict[int, dict[str, Any]], Iterator[dict[str, Any]], list[float]]:
    """The rows of `Term` by id, those of `Sighting`, and the scores."""
    keys, ids, found, statistics, odds = offered
    sample, rows = found.sample(), {}
    for name, values in centrality(sample, odds).items():
        statistics[name] = values
    scores = ranker.score(sample, statistics).tolist()
    columns = _spellings(found, contents), found.reports[0].tolist(), scores
    for id_, key, spellings, reports, score in zip(ids, keys, *columns, strict=True):
        rows[id_] = _added_to(known.get(id_), key, spellings, reports)
        # A decided term keeps the score that it was offered with.
        decided = id_ in known and known[id_].decision_id is not None and known[id_].occurrences
        rows[id_].update(batch_id=batch.id, score=known[id_].score if decided else score, model_id=ranker.model.id)
    places, in_reports = pack_places(sample), pack_reports(found)
    sightings = (
        {
            "batch_id": batch.id,
            "term_id": ids[at],
            "places": places[at],
            "report_ids": in_reports[at],
            "statistics": statistics[at].tobytes(),
        }
        for at in np.argsort(ids).tolist()
    )
    return rows, sightings, scores


def _known(session: Session, ids: list[int]) -> dict[int, _Known]:
    query: Any = select(Term.id, Term.text, Term.variants, Term.count)
    query = query.add_columns(col(Term.reports), col(Term.decision_id), col(Term.score))
    return {row.id: _Known(*row[1:]) for row in session.execute(query.where(among(session, col(Term.id), ids)))}


def _spellings(found: Occurrences, contents: dict[int, str]) -> Iterator[list[str]]:
    """Each candidate's occurrences, as the reports write them."""
    for _, some in found.in_chunks(_SPELT_AT_ONCE):
        written = some.spans.written(found.corpus, contents)
        yield from (written[start:end] for start, end in pairwise([*some.firsts.tolist(), len(written)]))


def _added_to(known: _Known | None, key: str, spellings: list[str], reports: int) -> dict[str, Any]:
    if known is None and len(spellings) == 1 and is_plain(spellings[0]):
        return {"text": spellings[0], "variants": None, "count": 1, "reports": 1}
    variants = Counter(spellings)
    if known:
        variants += read_variants(known.text, known.variants, known.occurrences)
        reports += known.reports
    return {**variant_columns(key, variants), "count": variants.total(), "reports": reports}
