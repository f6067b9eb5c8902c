"""Listed candidates: those in the termbase that nobody decided on. They count as accepted, so are not asked."""

from collections.abc import Iterable

from sqlmodel import Session, and_, col, func, select, update

from models.bulk import among, select_in
from models.tables import Model, Term
from models.termbase import Designation
from models.vocabulary import Kind, Status, TermStatus

# Imported terms teach the ranking once the reports have this many of them.
FEWEST_TO_LEARN_FROM = 10
_WORTH_RETRAINING = 0.25
IS_LISTED = and_(Term.status == Status.ACCEPTED, col(Term.decision_id).is_(None))


def mark_listed(session: Session, term_ids: Iterable[int]) -> None:
    """Set each undecided candidate to accepted if the termbase has it, and back to pending if it does not."""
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
    """Return those of the ids that the termbase has."""
    return set(session.exec(select(Designation.term_id).where(among(session, col(Designation.term_id), term_ids))))


def statuses_of(session: Session, term_ids: Iterable[int]) -> dict[int, list[TermStatus]]:
    """Return the usage statuses of the terms that have any, best first.

    A concept in which the term has no status counts as admitting it, but only if another gives it one.
    """
    found: dict[int, set[TermStatus | None]] = {}
    query = select(Designation.term_id, Designation.status)
    for id_, status in select_in(session, query, col(Designation.term_id), term_ids):
        found.setdefault(id_, set()).add(status)
    return {
        id_: sorted({one or TermStatus.ADMITTED for one in some}, key=list(TermStatus).index)
        for id_, some in found.items()
        if any(some)
    }


def needs_retraining(session: Session, model: Model | None) -> bool:
    """Return whether the number of listed terms has changed enough to retrain this term model."""
    if model is None or model.kind is not Kind.TERM or model.restores is not None:
        return False
    then, now = (n if n >= FEWEST_TO_LEARN_FROM else 0 for n in (model.listed or 0, count_listed(session)))
    return abs(now - then) > _WORTH_RETRAINING * then


def count_listed(session: Session) -> int:
    """Count the listed terms that occur in a report."""
    return session.exec(select(func.count()).select_from(Term).where(IS_LISTED, col(Term.batch_id) > 0)).one()
