"""Ordering the review queue: which pending terms to ask about next."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select

from models.tables import Fact, Term
from models.vocabulary import Status

# This many of the best pending terms are arranged. The rest follow by score.
ARRANGED = 500
_FACT = "term queue"
# Every 20th place is an uncertain question, which teaches the model more.
_TEACHING_EVERY = 20
# A term waits if it shares half its words with one of this many before it.
_APART = 3
_LOOK_AHEAD = 10


class Waiting(NamedTuple):
    """A pending term in the queue."""

    id: int
    words: frozenset[str]
    score: float


def arrange(best_first: Sequence[Waiting]) -> list[int]:
    """Return the ids in review order: likely terms first, with near-duplicates kept apart.

    Every `_TEACHING_EVERY`th place goes to an uncertain term, from which the model learns more.
    """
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
    """Arrange the best pending terms, and store their order.

    An order made afresh after each decision would always keep its uncertain question 20 places away.
    """
    from curation.text.folding import fold

    pending = select(Term.id, Term.text, Term.score).where(Term.status == Status.PENDING, col(Term.batch_id) > 0)
    best = session.exec(pending.order_by(col(Term.score).desc(), col(Term.id).desc()).limit(ARRANGED))
    waiting = [Waiting(id_, frozenset(fold(text).lower().split()), score) for id_, text, score in best]
    session.merge(Fact(name=_FACT, value=arrange(waiting)))


def places(session: Session) -> dict[int, int]:
    """Return the position of each term at the head of the queue, by id. The others follow by score."""
    fact = session.get(Fact, _FACT)
    return {id_: place for place, id_ in enumerate(fact.value if fact else [])}
