"""What a candidate's decisions add up to."""

from collections.abc import Iterable
from dataclasses import dataclass

from models.tables import Decision
from models.vocabulary import Status, Verdict

_STATUSES = {
    Verdict.ACCEPT: Status.ACCEPTED,
    Verdict.REJECT: Status.REJECTED,
    Verdict.CORRECT: Status.REJECTED,
    Verdict.MERGE: Status.MERGED,
    Verdict.RETIRE: Status.RETIRED,
}


@dataclass(frozen=True, slots=True)
class Outcome:
    """`opinions` are the decisions that count, oldest first."""

    status: Status
    opinions: list[Decision]

    @property
    def decision(self) -> Decision | None:
        return None if self.status in {Status.PENDING, Status.DISPUTED} else self.opinions[-1]


def position(decision: Decision) -> tuple[Status, int | None]:
    """Two verdicts agree when this is the same."""
    return _STATUSES[decision.verdict], decision.merge_into


def is_verdict(decision: Decision) -> bool:
    return decision.verdict in _STATUSES


def standing(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions that were neither edited nor withdrawn since. They come and go oldest first."""
    latest = {(decision.source, decision.candidate_id): decision for decision in decisions}
    return sorted((d for d in latest.values() if d.verdict is not Verdict.WITHDRAW), key=lambda d: d.id)


def outcome(decisions: Iterable[Decision]) -> Outcome:
    """Each reviewer's latest word counts, unless someone has settled or reopened the matter since."""
    by_reviewer: dict[str, Decision] = {}
    for decision in standing(decisions):
        if decision.verdict is Verdict.SKIP:
            continue
        if decision.settles:
            by_reviewer.clear()
        if decision.verdict is not Verdict.REOPEN:
            by_reviewer.pop(decision.reviewer, None)
            by_reviewer[decision.reviewer] = decision
    opinions = list(by_reviewer.values())
    positions = set(map(position, opinions))
    if len(positions) == 1:
        return Outcome(_STATUSES[opinions[-1].verdict], opinions)
    return Outcome(Status.DISPUTED if positions else Status.PENDING, opinions)
