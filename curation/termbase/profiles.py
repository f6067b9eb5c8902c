"""How one language's reports use its likeliest terms, as vectors that can be compared with another language's."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sqlmodel import Session, col, select

from curation.reports.language import report_languages
from curation.termbase.cache import Cache
from curation.terms.places import read_places
from curation.terms.sightings import latest
from curation.terms.vectors import ContextVectors
from curation.text.directions import unit
from curation.text.passages import Floats, unpack_vectors
from curation.text.search import unpack_ids
from models.bulk import among, select_in
from models.tables import Passage, Report, Sighting, Term
from models.vocabulary import Status

# This many of those not rejected, and of the accepted. The best 8,000 pending candidates had 94% of the equivalents
# in the corpora of docs/figures.md.
_MOST_TERMS = 10_000
# Only the reports of this many of the newest passages are compared with another language's.
_MOST_PASSAGES = 2000
# How much less alike than a report's nearest counterpart another may be, and still count for something.
_TEMPERATURE = 0.15


class Profiles:
    """A language's accepted terms and best pending ones. `rows` has each one's place in the other fields, by id.

    `vectors` are means of the word vectors in context. `rates` are uses for each report.
    """

    def __init__(self, session: Session, cache: Cache, language: str) -> None:
        best = select(Term.id, Term.score).where(Term.language == language, col(Term.batch_id).is_not(None))
        best = best.order_by(col(Term.score).desc(), col(Term.id)).limit(_MOST_TERMS)
        # Accepting one of the best leaves the same terms, so taking a suggestion does not outdate the cache.
        chosen = (best.where(one) for one in (Term.status != Status.REJECTED, Term.status == Status.ACCEPTED))
        scores = {id_: score for query in chosen for id_, score in session.connection().execute(query).all()}
        uses = cache.get(("uses", language), frozenset(scores), lambda: _read_uses(session, language, scores))
        self.rows, self.rates, self.vectors, self._reports, self._used_in = uses
        self.ids, self.scores = [*self.rows], np.array([scores[id_] for id_ in self.rows])

    def shared_reports(self, row: int, other: Profiles) -> Floats:
        """Return how far each of the `other` language's terms is used in the reports most like those of one of these.

        A report's translation is the one most like it, and failing that, those on the same topic are.
        """
        alike = self._reports[self._used_in[[row]].indices] @ other._reports.T
        counterparts = np.minimum(softmax(alike / _TEMPERATURE, axis=1).sum(axis=0), 1)
        shared: Floats = other._used_in @ counterparts / (np.linalg.norm(counterparts) or 1)
        return shared


def _read_uses(
    session: Session, language: str, ids: Iterable[int]
) -> tuple[dict[int, int], Floats, Floats, Floats, sparse.csr_array]:
    """Return the terms' rows by id, their rates and their vectors, and what `_read_reports` does."""
    query = latest().add_columns(col(Term.count).label("uses")).order_by(col(Term.id))
    if not (terms := select_in(session, query, col(Term.id), ids)):
        nothing = np.zeros(0, np.float32)
        return {}, nothing, nothing, nothing, sparse.csr_array((0, 0))
    rows = {term.term_id: row for row, term in enumerate(terms)}
    rates = np.array([max(term.uses, 1) for term in terms]) / report_languages(session).get(language, 1)
    vectors = _centred(ContextVectors(read_places(session, [term.places for term in terms])).of_words())
    return rows, rates, vectors, *_read_reports(session, language, rows)


def _centred(vectors: Floats) -> Floats:
    """Return unit vectors, less their mean, which is mostly what marks them as one language's."""
    return unit(unit(vectors) - unit(vectors).mean(axis=0))


def _read_reports(session: Session, language: str, rows: dict[int, int]) -> tuple[Floats, sparse.csr_array]:
    """Return the newest reports' vectors, and a matrix with a unit row for each term that has those which use it."""
    newest = select(Passage.report_id, Passage.vector).where(Passage.language == language)
    passages = session.exec(newest.order_by(col(Passage.id).desc()).limit(_MOST_PASSAGES)).all()
    ids, owners = np.unique([report for report, _ in passages], return_inverse=True)
    vectors = sparse.csr_array((np.ones(len(owners), np.float32), (owners, np.arange(len(owners))))) @ unpack_vectors(
        [vector for _, vector in passages]
    )
    batches = select(Report.batch_id).where(among(session, col(Report.id), ids.tolist()))
    sightings = select(Sighting.term_id, Sighting.report_ids).where(col(Sighting.batch_id).in_(batches))
    columns = {id_: column for column, id_ in enumerate(ids.tolist())}
    cells = [
        (rows[term], columns[report])
        for term, packed in select_in(session, sightings, col(Sighting.term_id), rows)
        for report in unpack_ids([packed])
        if report in columns
    ]
    terms, reports = np.array(sorted(cells), np.int64).reshape(-1, 2).T
    weights = np.bincount(terms, minlength=len(rows))[terms] ** -0.5
    return _centred(vectors), sparse.csr_array((weights, (terms, reports)), (len(rows), len(ids)), np.float32)
