"""How one language's reports use its likeliest terms, as vectors that can be compared with another language's."""

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sqlmodel import Session, col, select

from curation.reports.language import report_languages
from curation.terms.places import read_places
from curation.terms.sightings import latest
from curation.terms.vectors import ContextVectors
from curation.text.directions import unit
from curation.text.passages import Floats, unpack_vectors
from curation.text.search import unpack_ids
from models.bulk import among, select_in
from models.tables import Passage, Report, Sighting, Term
from models.vocabulary import Status

# Of each status. The best 8,000 pending candidates had 94% of the equivalents in the corpora of docs/figures.md.
_MOST_TERMS = 10_000
# Only the reports of this many of the newest passages are compared with another language's.
_MOST_PASSAGES = 2000
# How much less alike than a report's nearest counterpart another may be, and still count for something.
_TEMPERATURE = 0.15


class Profiles:
    """A language's accepted terms and best pending ones. `rows` has each one's place in the other fields, by id.

    `vectors` are means of the word vectors in context. `rates` are uses for each report.
    """

    def __init__(self, session: Session, language: str) -> None:
        reports = report_languages(session).get(language, 1)
        query = (
            latest().add_columns(Term.text, Term.score, col(Term.count).label("uses")).where(Term.language == language)
        )
        best = query.order_by(col(Term.score).desc(), col(Term.id)).limit(_MOST_TERMS)
        terms = [
            row for one in (Status.ACCEPTED, Status.PENDING) for row in session.execute(best.where(Term.status == one))
        ]
        self.ids, self.texts = [term.term_id for term in terms], [term.text for term in terms]
        self.rows = {id_: row for row, id_ in enumerate(self.ids)}
        self.scores = np.array([term.score for term in terms])
        self.rates = np.array([max(term.uses, 1) / reports for term in terms])
        if terms:
            self.vectors = _centred(ContextVectors(read_places(session, [term.places for term in terms])).of_words())
            self._reports, self._used_in = _read_reports(session, language, self.rows)

    def shared_reports(self, row: int, other: Profiles) -> Floats:
        """Return how far each of the `other` language's terms is used in the reports most like those of one of these.

        A report's translation is the one most like it, and failing that, those on the same topic are.
        """
        alike = self._reports[self._used_in[[row]].indices] @ other._reports.T
        counterparts = np.minimum(softmax(alike / _TEMPERATURE, axis=1).sum(axis=0), 1)
        shared: Floats = other._used_in @ counterparts / (np.linalg.norm(counterparts) or 1)
        return shared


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
