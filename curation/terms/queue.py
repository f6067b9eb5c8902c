"""Choosing what to ask next. Scoring says what is likely; this says what is worth a reviewer's attention."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select

from models.tables import Fact, Term
from models.vocabulary import Status

ARRANGED = 500
_FACT = "term queue"
_TEACHING_EVERY = 20
_APART = 3
_LOOK_AHEAD = 10


class Waiting(NamedTuple):
    id: int
    words: frozenset[str]
    score: float


def arrange(best_first: Sequence[Waiting]) -> list[int]:
    """Likely terms first, with near-twins kept apart, and now and then a question that the model learns more from."""
    rest, order = list(best_first), list[Waiting]()
    while rest:
        if (len(order) + 1) % _TEACHING_EVERY:
            preferred = rest[:_LOOK_AHEAD]
        else:
            # The least certain, or once the head itself is uncertain, one from where no decision would otherwise reach.
            wanted = min(0.5, rest[0].score / 2)
            preferred = sorted(rest, key=lambda term: abs(term.score - wanted))[:_LOOK_AHEAD]
        fresh = (term for term in preferred if not any(_alike(term, recent) for recent in order[-_APART:]))
        order.append(next(fresh, preferred[0]))
        rest.remove(order[-1])
    return [term.id for term in order]


def _alike(one: Waiting, other: Waiting) -> bool:
    return 2 * len(one.words & other.words) >= max(len(one.words), len(other.words))


def arrange_queue(session: Session) -> None:
    """The order is stored, since one made afresh after each decision would keep its 20th question 20 away."""
    from curation.text.folding import fold

    pending = select(Term.id, Term.text, Term.score).where(Term.status == Status.PENDING, col(Term.batch_id) > 0)
    best = session.exec(pending.order_by(col(Term.score).desc(), col(Term.id).desc()).limit(ARRANGED))
    waiting = [Waiting(id_, frozenset(fold(text).lower().split()), score) for id_, text, score in best]
    session.merge(Fact(name=_FACT, value=arrange(waiting)))


def places(session: Session) -> dict[int, int]:
    """The terms at the head of the queue. The others follow by score."""
    fact = session.get(Fact, _FACT)
    return {id_: place for place, id_ in enumerate(fact.value if fact else [])}
