"""The candidates that need a closer look, wherever the ranking puts them."""

from enum import StrEnum

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, exists, or_, select

from curation.ids import public_id
from models.tables import Decision, Term, Topic
from models.vocabulary import Kind, Manner, Status, Verdict

_LOTS = 1000


class Referral(StrEnum):
    """Why a candidate needs a closer look."""

    UNSURE = "unsure"
    REOPENED = "reopened"
    RECHECK = "recheck"


def undecided(session: Session, kind: Kind, limit: int, language: str) -> dict[str, Referral]:
    """Return the pending candidates that were reopened or that a reviewer was unsure about, longest waiting first.

    Terms are those of the `language`.
    """
    table, later = Term if kind is Kind.TERM else Topic, aliased(Decision)
    edited = exists().where(col(later.source) == Decision.source, col(later.id) > Decision.id)
    query = (
        select(Decision.candidate_id, Decision.manner)
        .join(table, col(table.id) == Decision.candidate_id)
        .where(Decision.kind == kind, or_(Decision.manner == Manner.UNSURE, Decision.verdict == Verdict.REOPEN))
        .where(table.status == Status.PENDING, col(table.batch_id).is_not(None), ~edited)
    )
    query = query.where(Term.language == language) if kind is Kind.TERM else query
    rows = session.exec(query.order_by(col(Decision.id)).limit(limit))
    return {public_id(kind, id_): Referral.UNSURE if manner else Referral.REOPENED for id_, manner in rows}


def rechecks(session: Session, via: str, share: float, limit: int, language: str) -> dict[str, Referral]:
    """Return a sample of one language's terms whose latest decision left a suggestion unchanged, oldest first.

    The sample is drawn by term id, which is a hash: the same in every process, and unknown to the reviewer.
    """
    query = (
        select(Term.id)
        .join(Decision, col(Decision.candidate_id) == Term.id)
        .where(Decision.manner == Manner.FOLLOWED, Decision.via == via, Decision.id == Term.decision_id)
        .where(col(Decision.candidate_id) % _LOTS < round(share * _LOTS), Term.language == language)
    )
    rows = session.exec(query.order_by(col(Decision.id)).limit(limit))
    return {public_id(Kind.TERM, id_): Referral.RECHECK for id_ in rows}
