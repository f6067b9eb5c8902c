"""Adding a batch's term candidates to the workspace."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from sqlmodel import Session, col, func, select, update

from curation.reports.batches import newest_batch_id
from curation.settings import Settings
from curation.terms.abbreviations import Meanings
from curation.terms.candidates import Occurrences, find_candidates
from curation.terms.contrast import (
    REPORTS_IN_HISTORY,
    against_general,
    against_history,
    commonness,
    read_reference,
    weakest_word,
)
from curation.terms.definitions import add_definitions, defined_meanings
from curation.terms.listed import listed_among, mark_listed
from curation.terms.patterns import worth_offering
from curation.terms.places import pack_places, pack_reports
from curation.terms.queue import arrange_queue
from curation.terms.ranking import TermRanker
from curation.terms.rescoring import set_outlook
from curation.terms.statistics import STATISTICS, Statistics, centrality, counted, fill, usage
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
from models.vocabulary import Status

_SPELT_AT_ONCE, _AT_ONCE = 20_000, 250_000
_COLUMNS = "text", "variants", "count", "reports", "score", "language", "batch_id", "model_id"


class _Known(NamedTuple):
    """What is already stored of a term."""

    text: str
    variants: str | None
    occurrences: int
    reports: int
    status: Status
    score: float


class _Offered(NamedTuple):
    """The candidates worth storing, with all their occurrences. `known` has the rows of those already stored."""

    keys: list[str]
    ids: list[int]
    found: Occurrences
    statistics: Statistics
    odds: Floats
    known: dict[int, _Known]
    listed: set[int]


class _Row(NamedTuple):
    """The columns of a `Term` that a batch changes."""

    text: str
    variants: str | None
    occurrences: int
    reports: int
    score: float
    language: str


class Scored(NamedTuple):
    """A batch's scored candidates. `pending` holds the scores of those still to be decided."""

    rows: dict[int, _Row]
    new: list[int]
    sightings: Iterable[dict[str, Any]]
    pending: Floats


class Measured(NamedTuple):
    """A batch's candidates, ready to be stored. `postings` index the new ones for search."""

    batch_id: int
    model_id: int
    scored: Scored
    meanings: Meanings
    postings: list[dict[str, Any]]


def extract_terms(database: Database, batch: Batch, settings: Settings) -> None:
    """Find, score and store the batch's term candidates, and mark it as having them."""
    measured = measure_terms(database, batch.id)
    with database.write() as session:
        store_terms(session, measured)
        if (newest_batch_id(session) or 0) < batch.id:
            model = session.get_one(Model, measured.model_id)
            set_outlook(session, model, measured.scored.pending, batch.id, settings)
        else:
            # It had been set aside. A term still belongs to the latest batch that it occurs in.
            latest = select(func.max(Sighting.batch_id)).where(Sighting.term_id == Term.id).scalar_subquery()
            session.exec(update(Term).where(col(Term.batch_id) == batch.id).values(batch_id=latest))
            arrange_queue(session)
        session.get_one(Batch, batch.id).has_terms = True


def measure_terms(database: Database, batch_id: int) -> Measured:
    """Find and score the candidates in the batch's passages. Their counts are added to those of the stored terms."""
    with database.read() as session:
        ranker = TermRanker.serving(session)
        corpus = read_reports(session, session.exec(select(Report.id).where(Report.batch_id == batch_id)))
        contents = {report.id: report.content for report in reports_of(session, corpus).values()}
        meanings = defined_meanings(corpus, contents)
        offered = _offer(session, batch_id, corpus, ranker.model, list(chain(*meanings)))
    scored = _scored(offered, ranker, contents, batch_id) if offered else Scored({}, [], [], np.zeros(0, np.float32))
    # The rows of a large batch need the room.
    del corpus, contents, offered
    return Measured(batch_id, ranker.model.id, scored, meanings, postings_of(scored))


def postings_of(scored: Scored) -> list[dict[str, Any]]:
    """Return the search index's rows for the new candidates."""
    return postings(Searched.TERMS, ((id_, scored.rows[id_].text, scored.rows[id_].language) for id_ in scored.new))


def store_terms(session: Session, measured: Measured) -> None:
    """Store the candidates with their sightings and abbreviations, and arrange the queue."""
    scored = measured.scored

    def columns(id_: int) -> dict[str, Any]:
        return dict(zip(_COLUMNS, (*scored.rows[id_], measured.batch_id, measured.model_id), strict=True))

    # Asked again, since a reviewer may have added a term meanwhile.
    new = set(scored.new).difference(_known(session, scored.new))
    insert_all(session, Term, ({"id": id_, **columns(id_)} for id_ in sorted(new)))
    update_all(session, Term, ((id_, columns(id_)) for id_ in sorted(scored.rows.keys() - new)))
    insert_all(session, Sighting, scored.sightings)
    insert_all(session, Posting, measured.postings)
    add_definitions(session, measured.meanings)
    mark_listed(session, listed_among(session, new))
    arrange_queue(session)


def _offer(session: Session, batch_id: int, corpus: Corpus, model: Model, defined: list[int]) -> _Offered | None:
    """Find and measure the corpus's candidates, and return those worth storing, or None if it has none.

    A candidate that is already stored, in the termbase or `defined` is always kept.
    """
    keys, found = find_candidates(corpus)
    if not keys:
        return None
    ids, known, listed = np.array(found.ids(keys), np.int64), dict[int, _Known](), set[int]()
    earlier_counts = np.zeros(len(ids), np.int64)
    for rows in (slice(start, start + _AT_ONCE) for start in range(0, len(ids), _AT_ONCE)):
        some = ids[rows].tolist()
        known |= _known(session, some)
        listed |= listed_among(session, some)
        earlier_counts[rows] = [known[id_].occurrences if id_ in known else 0 for id_ in some]
    earlier = select(Report.id).where(Report.batch_id < batch_id).order_by(col(Report.id).desc())
    history = read_reports(session, session.exec(earlier.limit(REPORTS_IN_HISTORY)), word_vectors=False)
    statistics = np.zeros(len(ids), STATISTICS)
    fill(statistics, counted(found, earlier_counts))
    fill(statistics, usage(found))
    fill(statistics, against_general(found, commonness(corpus, reference := read_reference(session))))
    fill(statistics, weakest_word(found, history, reference))
    fill(statistics, against_history(keys, found, history))
    odds = termhood(found, statistics)
    kept = worth_offering(found, odds, model.patterns) | np.isin(ids, [*known, *listed, *defined])
    keys = [*compress(keys, kept)]
    return _Offered(keys, ids[kept].tolist(), found.of(kept), statistics[kept], odds[kept], known, listed)


def _scored(offered: _Offered, ranker: TermRanker, contents: dict[int, str], batch_id: int) -> Scored:
    """Score the candidates, and build their term rows and sightings."""
    keys, ids, found, statistics, odds, known, listed = offered
    sample = found.sample()
    fill(statistics, centrality(sample, odds))
    scores = ranker.score(sample, statistics)
    measured = keys, found.languages, _spellings(found, contents), found.reports[0].tolist(), scores.tolist()
    rows = dict(zip(ids, map(_added_to, map(known.get, ids), *measured, strict=True), strict=True))
    places, in_reports = pack_places(sample), pack_reports(found)
    sightings = (
        {
            "batch_id": batch_id,
            "term_id": ids[at],
            "places": places[at],
            "report_ids": in_reports[at],
            "statistics": statistics[at].tobytes(),
        }
        for at in np.argsort(ids).tolist()
    )
    decided = [*listed, *(id_ for id_, term in known.items() if term.status is not Status.PENDING)]
    return Scored(rows, [id_ for id_ in ids if id_ not in known], sightings, scores[~np.isin(ids, decided)])


def _known(session: Session, ids: list[int]) -> dict[int, _Known]:
    query: Any = select(Term.id, Term.text, Term.variants, Term.count)
    query = query.add_columns(col(Term.reports), col(Term.status), col(Term.score))
    return {row.id: _Known(*row[1:]) for row in session.execute(query.where(among(session, col(Term.id), ids)))}


def _spellings(found: Occurrences, contents: dict[int, str]) -> Iterator[list[str]]:
    """Yield each candidate's occurrences, as the reports write them."""
    for _, some in found.in_chunks(_SPELT_AT_ONCE):
        written = some.spans.written(found.corpus, contents)
        yield from (written[start:end] for start, end in pairwise([*some.firsts.tolist(), len(written)]))


def _added_to(known: _Known | None, key: str, language: str, spellings: list[str], reports: int, score: float) -> _Row:
    """Return a term's row with this batch's spellings and counts added to the stored ones."""
    if known is None and len(spellings) == 1 and is_plain(spellings[0]):
        return _Row(spellings[0], None, 1, 1, score, language)
    variants = Counter(spellings)
    if known:
        variants += read_variants(known.text, known.variants, known.occurrences)
        reports += known.reports
        # A decided term keeps the score that it was offered with.
        score = known.score if known.status is not Status.PENDING and known.occurrences else score
    columns = variant_columns(key, variants, language)
    return _Row(**columns, occurrences=variants.total(), reports=reports, score=score, language=language)
