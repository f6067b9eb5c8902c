"""A page of terms, out of millions. Each query is shaped so that an index, or a short list of ids, leads it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import union_all
from sqlmodel import Session, col, func, or_, select

from curation.learning.versions import lowest_recommended
from curation.results import Page, TermCandidate
from curation.terms.listing import described, term_rows, unwritten_scores
from curation.text.search import matching
from models.bulk import among, count_rows
from models.search import Searched
from models.tables import Sighting, Term
from models.vocabulary import Kind, Status

STATUSES = (Status.PENDING, Status.ACCEPTED, Status.REJECTED, Status.DISPUTED)
# A batch with more candidates than this is found sooner by going down the ranking.
SMALL_BATCH = 10_000
# A search that finds more has a head of its own, and scoring its tail would hold up every page of it.
_SCORED_SEARCH = 2000
# Going down the ranking, each term is looked up in the batch, so counting stops this far past the page's start.
COUNTED_AHEAD = 1000
# A term that a reviewer added and took back is in no report. Asking for its score first keeps to the index.
_LISTED = or_(col(Term.score) > 0, col(Term.batch_id).is_not(None), col(Term.status) != Status.PENDING)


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
    most, unwritten = None, {}
    if search:
        found = matching(session, Searched.TERMS, search)
        query = _terms(lowest).where(among(session, col(Term.id), found), *within)
        if len(found) <= _SCORED_SEARCH and Status.PENDING in statuses and not recommended:
            unwritten = unwritten_scores(session, found)
        if unwritten:
            matches = (row for row in session.execute(query) if row.status in statuses)
            ranked = sorted(((unwritten.get(row.id, row.score), row.id) for row in matches), reverse=True)
            ids, total = [id_ for _, id_ in ranked[offset : offset + limit]], len(ranked)
        else:
            ids, total = _best_of_few(session, query, statuses, offset, limit)
    elif within and count_rows(session, in_batch.limit(SMALL_BATCH)) < SMALL_BATCH:
        ids, total = _best_of_few(session, _terms(lowest).where(col(Term.id).in_(in_batch)), statuses, offset, limit)
    else:
        rankings = [_terms(lowest).where(Term.status == one, *within) for one in statuses]
        ids = _best_of_rankings(session, rankings, offset, limit)
        if within:
            most = offset + max(COUNTED_AHEAD, limit + 1) if Status.PENDING in statuses else None
            total = sum(count_rows(session, ranking.limit(most)) for ranking in rankings)
        else:
            total = sum(count_terms(session, one, lowest) for one in statuses)
    rows = {row.id: row for row in term_rows(session, None, None, ids, None)}
    items = described(session, [rows[id_] for id_ in ids], contexts, unwritten=unwritten)
    return Page(items, offset, most, exact=False) if most and total >= most else Page(items, offset, total)


def count_terms(session: Session, status: Status, lowest: float | None = None) -> int:
    if status != Status.PENDING or lowest is not None:
        return count_rows(session, _terms(lowest).where(Term.status == status))
    # Nearly all are pending, and SQLite counts a whole table ten times as fast as most of an index.
    unlisted = select(Term.id).where(Term.status == status, Term.score <= 0, col(Term.batch_id).is_(None))
    others = count_rows(session, unlisted) + sum(count_terms(session, one) for one in STATUSES if one != status)
    return session.exec(select(func.count()).select_from(Term)).one() - others


def _terms(lowest: float | None) -> Any:
    query = select(Term.id, Term.score, Term.status).where(_LISTED)
    return query if lowest is None else query.where(Term.score >= lowest)


def _best_of_few(
    session: Session, query: Any, statuses: Sequence[Status], offset: int, limit: int
) -> tuple[list[int], int]:
    """They are set aside first. Given a status, SQLite would go down its whole ranking in search of them."""
    few = query.cte().prefix_with("MATERIALIZED").c
    chosen = select(few.id, few.score).where(few.status.in_(statuses))
    total = select(func.count()).select_from(chosen.subquery()).scalar_subquery()
    rows = session.execute(_best_first(chosen.add_columns(total)).offset(offset).limit(limit)).all()
    return [row.id for row in rows], rows[0][-1] if rows else count_rows(session, chosen)


def _best_of_rankings(session: Session, rankings: list[Any], offset: int, limit: int) -> list[int]:
    """No index orders all the statuses together, so the head of each is taken first."""
    heads = union_all(*(_best_first(one).limit(offset + limit).subquery().select() for one in rankings)).subquery()
    return list(session.scalars(_best_first(heads.select()).offset(offset).limit(limit)))


def _best_first(query: Any) -> Any:
    return query.order_by(query.selected_columns.score.desc(), query.selected_columns.id.desc())
