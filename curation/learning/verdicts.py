"""Working out a candidate's status from its decisions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from math import inf
from typing import Any

from curation.ids import parse_id, public_id
from models.tables import Decision
from models.vocabulary import Kind, Status, Verdict

# The source of an answer that has none of its own.
OPINION = "reviewer:"
# The source of a decision that a change of topics made. Undoing the change takes it back.
CHANGE = "change:"
# The source of a reopening, whoever gave it.
REOPENING = "reopening:"
# The keys in `Decision.shown` of a term's citation form, and of the other forms that it covers, as texts by public id.
CITED, TOGETHER = "citation_form", "together_with"
_STATUSES = {
    Verdict.ACCEPT: Status.ACCEPTED,
    Verdict.REJECT: Status.REJECTED,
    Verdict.CORRECT: Status.REJECTED,
    Verdict.MERGE: Status.MERGED,
    Verdict.RETIRE: Status.RETIRED,
}


@dataclass(frozen=True, slots=True)
class Outcome:
    """A candidate's status, and the decisions that count towards it (`opinions`), oldest first."""

    status: Status
    opinions: list[Decision]

    @property
    def decision(self) -> Decision | None:
        """Return the latest decision that counts, or None if the candidate is pending or disputed."""
        return None if self.status in {Status.PENDING, Status.DISPUTED} else self.opinions[-1]


def position(decision: Decision) -> tuple[Status, int | None]:
    """Return the status and the merge target that a verdict asks for. Two verdicts agree if these are equal."""
    return _STATUSES[decision.verdict], decision.merge_into


def is_verdict(decision: Decision) -> bool:
    """Tell whether the decision gives a status, unlike a skip, a withdrawal or a reopening."""
    return decision.verdict in _STATUSES


def given_order(decision: Decision) -> tuple[datetime, float]:
    """Return the key that sorts a candidate's decisions as they were given, whenever each reached the log."""
    # One that is about to be logged has no id yet.
    return decision.effective_at, decision.id or inf


def latest_versions(decisions: Iterable[Decision]) -> list[Decision]:
    """Return what each source last said about each candidate, withdrawals included, in the order given."""
    latest = {(decision.source, decision.candidate_id): decision for decision in sorted(decisions, key=given_order)}
    return sorted(latest.values(), key=given_order)


def standing(decisions: Iterable[Decision]) -> list[Decision]:
    """Return the decisions that were neither edited nor withdrawn since, in the order given."""
    kept, withdrawn = [], set()
    for decision in reversed(latest_versions(decisions)):
        whose = decision.reviewer, decision.kind, decision.candidate_id
        if withdraws_all(decision):
            withdrawn.add(whose)
        elif decision.verdict is not Verdict.WITHDRAW and not (whose in withdrawn and can_be_withdrawn(decision)):
            kept.append(decision)
    return kept[::-1]


def withdraws_all(decision: Decision) -> bool:
    """Tell whether it takes back its reviewer's earlier verdicts wherever they were given, as it names no source."""
    if decision.verdict is not Verdict.WITHDRAW or not decision.source.startswith(OPINION):
        return False
    return decision.source.endswith(public_id(decision.kind, decision.candidate_id))


def can_be_withdrawn(decision: Decision) -> bool:
    """Tell whether it is a verdict that its reviewer can withdraw. One from a change of topics is undone instead."""
    return is_verdict(decision) and not decision.source.startswith(CHANGE)


def outcome(decisions: Iterable[Decision]) -> Outcome:
    """Return what a candidate's decisions add up to: pending, an agreed status, or disputed.

    Each reviewer's latest verdict counts, unless someone has settled or reopened the matter since.
    """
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


def covered_by(shown: Mapping[str, Any]) -> dict[int, str]:
    """Return the other forms that a decision on a term covers, as texts by id, given what its reviewer was shown."""
    return {parse_id(Kind.TERM, id_) or 0: text for id_, text in shown.get(TOGETHER, {}).items()}


def outcome_of_form(term_id: int, own: list[Decision], others: Iterable[Outcome]) -> Outcome:
    """Return a term's outcome, given its own decisions and the outcomes of the forms that it was asked with.

    A verdict on the term itself wins. Otherwise it is accepted if a decision that covers it accepts, else rejected if
    one rejects. Reopening the term sets aside those that were given before.
    """
    if (explicit := outcome(own)).opinions:
        return explicit
    reopenings = [given_order(one) for one in standing(own) if one.verdict is Verdict.REOPEN]
    covering = [
        opinion
        for other in others
        for opinion in (other.opinions if other.decision else [])
        if term_id in covered_by(opinion.shown) and all(one < given_order(opinion) for one in reopenings)
    ]
    for verdict in (Verdict.ACCEPT, Verdict.REJECT):
        if saying := sorted((one for one in covering if one.verdict is verdict), key=given_order):
            return Outcome(_STATUSES[verdict], saying)
    return explicit
