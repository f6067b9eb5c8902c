"""A page of terms, out of millions. Each query is shaped so that an index, or a short list of ids, leads it."""

from typing import Any

from sqlalchemy import union_all
from sqlmodel import Session, col, func, or_, select

from curation.browsing.results import Page
from curation.learning.versions import lowest_recommended
from curation.results import TermCandidate
from curation.terms.listing import described, term_rows
from curation.text.search import matching
from models.bulk import among
from models.search import Searched
from models.tables import Sighting, Term
from models.vocabulary import Kind, Status

STATUSES = (Status.PENDING, Status.ACCEPTED, Status.REJECTED, Status.DISPUTED)
# A batch with more candidates than this is found sooner by going down the ranking.
SMALL_BATCH = 10_000
# Going down the ranking, each term is looked up in the batch, so counting stops this far past the page's start.
COUNTED_AHEAD = 1000


def page_of_terms(
    session: Session,
    batch_id: int | None,
    status: Status | None,
    recommended: bool,
    search: str | None,
    offset: int,
    limit: int,
    contexts: int,
) -> Page[TermCandidate]:
    lowest = lowest_recommended(session, Kind.TERM) if recommended else None
    statuses = [status] if status else STATUSES
    in_batch = select(Sighting.term_id).where(Sighting.batch_id == batch_id)
    within = [] if batch_id is None else [in_batch.where(Sighting.term_id == Term.id).exists()]
    most = None
    if search:
        parts = [
            _few(among(session, col(Term.id), matching(session, Searched.TERMS, search)), statuses, lowest, within)
        ]
    elif batch_id is not None and _count(session, in_batch, SMALL_BATCH) < SMALL_BATCH:
        parts = [_few(col(Term.id).in_(in_batch), statuses, lowest, [])]
    else:
        parts = [ranked(one, lowest).where(*within) for one in statuses]
        most = offset + max(COUNTED_AHEAD, limit + 1) if within and Status.PENDING in statuses else None
    # No index orders all the statuses together, so the head of each is taken first.
    heads = union_all(*(_best_first(part).limit(offset + limit).subquery().select() for part in parts)).subquery()
    ids = list(session.scalars(_best_first(heads.select()).offset(offset).limit(limit)))
    if len(ids) < limit and (ids or not offset):
        total, exact = offset + len(ids), True
    else:
        total = sum(_count(session, part, most) for part in parts)
        total, exact = (total, True) if most is None or total < most else (most, False)
    rows = {row.id: row for row in term_rows(session, None, None, ids, None)}
    return Page(described(session, [rows[id_] for id_ in ids], contexts), offset, total, exact)


def count_terms(session: Session, status: Status, lowest: float | None = None) -> int:
    return _count(session, ranked(status, lowest), None)


def ranked(status: Status, lowest: float | None) -> Any:
    return _chosen(Term, [status], lowest)


def _few(which: Any, statuses: Any, lowest: float | None, within: list[Any]) -> Any:
    """Left to itself, SQLite would go down the whole ranking in search of them."""
    few = select(Term.id, Term.score, Term.status, Term.batch_id).where(which, *within)
    return _chosen(few.cte().prefix_with("MATERIALIZED").c, statuses, lowest)


def _chosen(terms: Any, statuses: Any, lowest: float | None) -> Any:
    query = select(terms.id, terms.score).where(terms.status.in_(statuses))
    if lowest is not None:
        query = query.where(terms.score >= lowest)
    # A term that a reviewer added and took back is in no report. Asking for its score first keeps to the index.
    return query.where(or_(terms.score > 0, terms.batch_id.is_not(None), terms.status != Status.PENDING))


def _best_first(query: Any) -> Any:
    return query.order_by(query.selected_columns.score.desc(), query.selected_columns.id.desc())


def _count(session: Session, query: Any, most: int | None) -> int:
    return session.exec(select(func.count()).select_from(query.limit(most).subquery())).one()
