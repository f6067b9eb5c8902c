"""Forecasting what more reviewing will bring: how many terms, and in how many minutes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import batched, pairwise

from sqlmodel import Session, col, select

from curation.learning.versions import serving
from curation.messages import counted
from curation.terms.query import TermQuery, count_terms
from curation.terms.queue import ARRANGED, HEAD, places, put_back
from models.bulk import select_in
from models.tables import Decision, Term
from models.vocabulary import Kind, Ranking, Status

# Further down, the model will have learnt too much on the way for today's scores to hold.
_HORIZON, _STEP = 1000, 100
# A spreadsheet or a program does not tell how long its answers took.
_PAGES = "web"
_TIMED = _PAGES, "label-studio", "label-studio-quick"
_LATEST_DECISIONS, _FEWEST_TIMED = 1000, 20
_BREAK_SECONDS = 300
# About the time to read a term in two contexts. It is a guess, which serves until a team's own pace is known.
_ASSUMED_SECONDS = 6.0


@dataclass(frozen=True, slots=True)
class Step:
    """What the next `decisions` should bring in all. `share` is the yield of those since the step before."""

    decisions: int
    terms: int
    share: float
    minutes: int


@dataclass(frozen=True, slots=True)
class Forecast:
    """What going down the term queue should bring. There are no `steps` until an SVM gives probabilities.

    `recommended` counts the decisions that it takes to get down to the score `lowest_yield`, and each takes `seconds`.
    With `steps`, it leaves out fragments and forms that are decided with another. `pending` counts all that wait.
    """

    steps: list[Step]
    recommended: int
    lowest_yield: float
    seconds: float
    pace_is_measured: bool
    pending: int

    @property
    def summary(self) -> str:
        if not self.pending:
            return ""
        if not self.steps:
            return (
                "A forecast comes with the first retraining after some terms are accepted and some rejected. "
                "Until then, the recommended terms are only a start, and many more lie below them."
            )
        first, few = self.steps[0], f"fewer than {_one_in(self.lowest_yield)}"
        opening = (
            f"Of the next {first.decisions:,}, about {first.terms:,} {'is a term' if first.terms == 1 else 'are terms'}"
        )
        if not self.recommended:
            return f"{opening}. None is recommended, so this is a good place to stop."
        pace = "your team's" if self.pace_is_measured else "an assumed"
        minutes = counted(_minutes(self.recommended, self.seconds), "minute")
        return (
            f"{opening}; after {self.recommended:,}, {few}. "
            f"Those {self.recommended:,} take about {minutes}, at {pace} {self.seconds:.2g} seconds a decision."
        )


def forecast(session: Session) -> Forecast:
    """Return the forecast for the term queue, from its stored scores and the latest decisions' times."""
    model = serving(session, Kind.TERM)
    lowest, scores = model.cutoff if model else 1.0, []
    recommended = count_terms(session, Status.PENDING, lowest)
    if model and model.ranking is Ranking.SVM:
        ids, place = TermQuery.of(session, None, Status.PENDING, None).best(session, 0, HEAD).ids, places(session)
        ids.sort(key=lambda id_: place.get(id_, ARRANGED))
        score, back = dict(select_in(session, select(Term.id, Term.score), col(Term.id), ids)), put_back(session, ids)
        scores = [score[id_] for id_ in ids if id_ not in back][:_HORIZON]
        recommended -= sum(score[id_] >= lowest for id_ in back)
    seconds = (measured := pace(_timed(session))) or _ASSUMED_SECONDS
    pending = count_terms(session, Status.PENDING)
    return Forecast(steps(scores, seconds), recommended, lowest, seconds, measured is not None, pending)


def _timed(session: Session) -> list[tuple[str, datetime]]:
    """Return who made the latest decisions and when, without those made in bulk on a page, which may be unread."""
    query = select(Decision.reviewer, Decision.decided_at, Decision.via).where(Decision.kind == Kind.TERM)
    query = query.where(col(Decision.via).in_(_TIMED)).order_by(col(Decision.id).desc()).limit(_LATEST_DECISIONS)
    rows = session.exec(query).all()
    at_once = Counter((reviewer, round(time.timestamp())) for reviewer, time, via in rows if via == _PAGES)
    return [(reviewer, time) for reviewer, time, _ in rows if at_once[reviewer, round(time.timestamp())] <= 1]


def steps(scores: Sequence[float], seconds: float) -> list[Step]:
    """Add up the probabilities of a queue's terms, a hundred at a time."""
    found, decisions, terms = [], 0, 0.0
    for some in batched(scores, _STEP):
        decisions, terms = decisions + len(some), terms + sum(some)
        found.append(Step(decisions, round(terms), round(sum(some) / len(some), 3), _minutes(decisions, seconds)))
    return found


def pace(decisions: Iterable[tuple[str, datetime]]) -> float | None:
    """Return the mean seconds that a decision takes, given who decided when, or None if too few can be timed.

    Decisions that were handed in together share the time since their reviewer's last. A long gap is a break.
    """
    sizes = Counter((reviewer, round(time.timestamp())) for reviewer, time in decisions)
    timed = [
        (end - start, sizes[reviewer, end])
        for (before, start), (reviewer, end) in pairwise(sorted(sizes))
        if before == reviewer and end - start <= _BREAK_SECONDS
    ]
    count = sum(size for _, size in timed)
    return sum(seconds for seconds, _ in timed) / count if count >= _FEWEST_TIMED else None


def _minutes(decisions: int, seconds: float) -> int:
    return max(round(decisions * seconds / 60), 1)


def _one_in(share: float) -> str:
    """Return "one in 5" for a share that is about that, and otherwise a percentage."""
    among = round(1 / max(share, 1e-6))
    return f"one in {among:,}" if among > 1 and round(among * share, 1) == 1 else f"{share:.0%}"
