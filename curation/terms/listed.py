"""Candidates that the termbase has, though nobody decided on them. They count as accepted, so they are not asked."""

from collections.abc import Iterable

from sqlmodel import Session, and_, col, func, select, update

from models.bulk import among, select_in
from models.tables import Model, Term
from models.termbase import Designation
from models.vocabulary import Kind, Status, TermStatus

FEWEST_TO_LEARN_FROM = 10
_WORTH_RETRAINING = 0.25
IS_LISTED = and_(Term.status == Status.ACCEPTED, col(Term.decision_id).is_(None))


def mark_listed(session: Session, term_ids: Iterable[int]) -> None:
    """Brings those candidates into line with the termbase. A reviewer's verdict is left as it is."""
    if not (ids := list(term_ids)):
        return
    has_it = select(Designation.term_id).where(Designation.term_id == Term.id).exists()
    # Given a status, SQLite would go through all the pending terms, and not through the ids.
    query = select(Term.id, Term.status, has_it).where(among(session, col(Term.id), ids))
    rows = session.exec(query.where(col(Term.decision_id).is_(None))).all()
    for old, new, listed in ((Status.PENDING, Status.ACCEPTED, True), (Status.ACCEPTED, Status.PENDING, False)):
        if changing := [id_ for id_, status, found in rows if status is old and found == listed]:
            session.connection().execute(update(Term).where(among(session, col(Term.id), changing)).values(status=new))


def listed_among(session: Session, term_ids: Iterable[int]) -> set[int]:
    return set(session.exec(select(Designation.term_id).where(among(session, col(Designation.term_id), term_ids))))


def statuses_of(session: Session, term_ids: Iterable[int]) -> dict[int, list[TermStatus]]:
    """Best first. A meaning in which the term has no status allows it, which shows only beside one that has."""
    found: dict[int, set[TermStatus | None]] = {}
    query = select(Designation.term_id, Designation.status)
    for id_, status in select_in(session, query, col(Designation.term_id), term_ids):
        found.setdefault(id_, set()).add(status)
    return {
        id_: sorted({one or TermStatus.ADMITTED for one in some}, key=list(TermStatus).index)
        for id_, some in found.items()
        if any(some)
    }


def has_news_for(session: Session, model: Model | None) -> bool:
    """Whether the termbase has notably more to teach than when this model of terms was trained, or less."""
    if model is None or model.kind is not Kind.TERM or model.restores is not None:
        return False
    then, now = (n if n >= FEWEST_TO_LEARN_FROM else 0 for n in (model.listed or 0, count_listed(session)))
    return abs(now - then) > _WORTH_RETRAINING * then


def count_listed(session: Session) -> int:
    """Those that a report has."""
    return session.exec(select(func.count()).select_from(Term).where(IS_LISTED, col(Term.batch_id) > 0)).one()
