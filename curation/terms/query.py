"""The query behind every list of terms. There can be millions, so an index or a short list of ids leads each form."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sqlalchemy import union_all
from sqlmodel import Session, col, func, or_, select

from curation.learning.versions import lowest_recommended
from curation.text.search import matching
from models.bulk import among, count_rows
from models.search import Searched
from models.tables import Sighting, Term
from models.termbase import Designation
from models.vocabulary import DISCOURAGED, Kind, Status

STATUSES = (Status.PENDING, Status.ACCEPTED, Status.REJECTED, Status.DISPUTED)
# A batch with more candidates than this is found sooner by going down the ranking.
SMALL_BATCH = 10_000
# A term that a reviewer added and took back is in no report. Asking for its score first keeps to the index.
_LISTED = or_(col(Term.score) > 0, col(Term.batch_id).is_not(None), col(Term.status) != Status.PENDING)
_MEANINGS = select(Designation.term_id).where(Designation.term_id == Term.id)
_APPROVED = _MEANINGS.where(or_(col(Designation.status).is_(None), col(Designation.status).not_in(DISCOURAGED)))
# A term that is deprecated in all its meanings is not recommended. A pending one has none, so is not looked up.
_MAY_BE_USED = or_(col(Term.status) == Status.PENDING, ~_MEANINGS.exists(), _APPROVED.exists())


class Best(NamedTuple):
    """The ids of some terms, best first, and how many match in all if finding them told that too."""

    ids: list[int]
    total: int | None


@dataclass(frozen=True, slots=True)
class TermQuery:
    """The terms that a list holds. `ids` and `lowest` are None where any id or any score will do."""

    batch_id: int | None
    statuses: Sequence[Status]
    ids: Collection[int] | None
    lowest: float | None
    with_unlisted: bool
    conditions: Sequence[Any] = ()

    @classmethod
    def of(
        cls,
        session: Session,
        batch_id: int | None,
        status: Status | None,
        search: str | None,
        *,
        ids: Iterable[int] | None = None,
        recommended: bool = False,
    ) -> Self:
        """Return the query for a user's filters. A pending term that no report has is found only by its id."""
        wanted = None if ids is None else set(ids)
        if search:
            found = matching(session, Searched.TERMS, search)
            wanted = found if wanted is None else found & wanted
        lowest = lowest_recommended(session, Kind.TERM) if recommended else None
        return cls(batch_id, [status] if status else STATUSES, wanted, lowest, ids is not None and not status)

    def best(self, session: Session, offset: int, limit: int | None, scores: Mapping[int, float] | None = None) -> Best:
        """Return a stretch of the matching terms, best first. Any `scores` given take the place of the stored ones."""
        if scores:
            rows = (row for row in session.execute(self._terms(session)) if row.status in self.statuses)
            ranked = sorted(((scores.get(row.id, row.score), row.id) for row in rows), reverse=True)
            return Best([id_ for _, id_ in ranked[offset:][:limit]], len(ranked))
        if self.ids is not None:
            return _best_of_few(session, self._terms(session), self.statuses, offset, limit)
        if self.batch_id is not None and count_rows(session, self._sighted().limit(SMALL_BATCH)) < SMALL_BATCH:
            few = _scoring(self.lowest).where(_LISTED, col(Term.id).in_(self._sighted()), *self.conditions)
            return _best_of_few(session, few, self.statuses, offset, limit)
        return Best(_best_of_rankings(session, self._rankings(session), offset, limit), None)

    @property
    def is_slow_to_count(self) -> bool:
        """Whether each term of the ranking has to be looked at, to tell if it matches."""
        return self.batch_id is not None or bool(self.conditions)

    def count(self, session: Session, most: int | None = None) -> int:
        """Return how many terms match. If it `is_slow_to_count`, each status is counted up to `most`."""
        if self.ids is None and not self.is_slow_to_count:
            return sum(count_terms(session, status, self.lowest) for status in self.statuses)
        return sum(count_rows(session, ranking.limit(most)) for ranking in self._rankings(session))

    def _terms(self, session: Session) -> Any:
        """Return a statement with every filter but that of status."""
        query = _scoring(self.lowest).where(*self.conditions)
        if not self.with_unlisted:
            query = query.where(_LISTED)
        if self.ids is not None:
            query = query.where(among(session, col(Term.id), self.ids))
        if self.batch_id is not None:
            query = query.where(self._sighted().where(Sighting.term_id == Term.id).exists())
        return query

    def _rankings(self, session: Session) -> list[Any]:
        return [self._terms(session).where(Term.status == status) for status in self.statuses]

    def _sighted(self) -> Any:
        return select(Sighting.term_id).where(Sighting.batch_id == self.batch_id)


def count_terms(session: Session, status: Status, lowest: float | None = None) -> int:
    """Return how many listed terms have the status, and at least the `lowest` score."""
    if status != Status.PENDING or lowest is not None:
        return count_rows(session, _scoring(lowest).where(_LISTED, Term.status == status))
    # Nearly all are pending, and SQLite counts a whole table ten times as fast as most of an index.
    unlisted = select(Term.id).where(Term.status == status, Term.score <= 0, col(Term.batch_id).is_(None))
    others = count_rows(session, unlisted) + sum(count_terms(session, one) for one in STATUSES if one != status)
    return session.exec(select(func.count()).select_from(Term)).one() - others


def _scoring(lowest: float | None) -> Any:
    query = select(Term.id, Term.score, Term.status)
    return query if lowest is None else query.where(Term.score >= lowest, _MAY_BE_USED)


def _best_of_few(session: Session, query: Any, statuses: Sequence[Status], offset: int, limit: int | None) -> Best:
    """Find all the query's terms, then sort them. Given a status, SQLite would go down its whole ranking instead."""
    few = query.cte().prefix_with("MATERIALIZED").c
    chosen = select(few.id, few.score).where(few.status.in_(statuses))
    total = select(func.count()).select_from(chosen.subquery()).scalar_subquery()
    rows = session.execute(_best_first(chosen.add_columns(total)).offset(offset).limit(limit)).all()
    return Best([row.id for row in rows], rows[0][-1] if rows else count_rows(session, chosen))


def _best_of_rankings(session: Session, rankings: list[Any], offset: int, limit: int | None) -> list[int]:
    """Merge the head of each status's ranking, since no index orders all the statuses together."""
    end = None if limit is None else offset + limit
    heads = union_all(*(_best_first(one).limit(end).subquery().select() for one in rankings)).subquery()
    return list(session.scalars(_best_first(heads.select()).offset(offset).limit(limit)))


def _best_first(query: Any) -> Any:
    return query.order_by(query.selected_columns.score.desc(), query.selected_columns.id.desc())
