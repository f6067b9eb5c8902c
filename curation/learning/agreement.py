"""How far reviewers agree: with each other, with the suggestions, and with a second look."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import permutations

from curation.learning.verdicts import given_order, is_verdict, position, standing
from curation.results import Agreement, Reviewer
from models.tables import Decision
from models.vocabulary import Count, Kind, Manner

type Pair = tuple[Decision, Decision]
_MANNERS = {Manner.FOLLOWED: Count.FOLLOWED, Manner.OVERRULED: Count.OVERRULED, Manner.UNSURE: Count.UNSURE}
_OF_PAIRS = (Count.SHARED, Count.DISAGREED)


def pairwise(log: list[Decision]) -> list[Agreement]:
    """Return the agreement of each two reviewers on the candidates that both decided, for each kind."""
    return [
        Agreement(kind, first, second, len(pairs), sum(map(_differ, pairs)), _kappa(pairs))
        for (kind, first, second), pairs in sorted(_pairs(log).items())
        if first < second
    ]


def reviewers(log: list[Decision]) -> list[Reviewer]:
    """Return each reviewer's counts of decisions, and of what became of suggestions."""
    return [
        Reviewer(reviewer, **{count.value: len(own[count]) for count in Count if count not in _OF_PAIRS})
        for reviewer, own in sorted(_by_reviewer(log).items())
    ]


def counted(log: list[Decision], reviewer: str, count: Count, other: str | None) -> list[Decision]:
    """Return the reviewer's decisions behind a figure of `reviewers`, or of `pairwise` with the `other` reviewer."""
    if count not in _OF_PAIRS:
        return _by_reviewer(log)[reviewer][count]
    pairs = (pair for (_, *who), pairs in _pairs(log).items() if who == [reviewer, other] for pair in pairs)
    return [pair[0] for pair in pairs if count is Count.SHARED or _differ(pair)]


def _pairs(log: list[Decision]) -> dict[tuple[Kind, str, str], list[Pair]]:
    """Pair the latest verdicts of each two reviewers on each candidate, as if nothing had been settled."""
    pairs: dict[tuple[Kind, str, str], list[Pair]] = defaultdict(list)
    for decisions in _verdicts(_independent(log)):
        said = {decision.reviewer: decision for decision in decisions}
        for one, other in permutations(said.values(), 2):
            pairs[one.kind, one.reviewer, other.reviewer].append((one, other))
    return pairs


def _independent(log: list[Decision]) -> list[Decision]:
    """Return the log without what overruled other reviewers, which was said knowing their verdicts."""
    kept, heard = [], defaultdict[tuple[Kind, int], set[str]](set)
    for decision in sorted(log, key=given_order):
        reviewers = heard[decision.kind, decision.candidate_id]
        if not (decision.settles and reviewers - {decision.reviewer}):
            kept.append(decision)
        if is_verdict(decision):
            reviewers.add(decision.reviewer)
    return kept


def _differ(pair: Pair) -> bool:
    return position(pair[0]) != position(pair[1])


def _kappa(pairs: list[Pair]) -> float | None:
    """Return Cohen's kappa (1960), the agreement beyond chance, or None if chance alone would agree on everything."""
    first, second = ([str(position(decision)) for decision in own] for own in zip(*pairs, strict=True))
    if len({*first, *second}) < 2:
        return None
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(first, second))


def _by_reviewer(log: list[Decision]) -> dict[str, dict[Count, list[Decision]]]:
    """Return the decisions behind each reviewer's counts.

    A re-check counts for whoever left the suggestion unchanged, not for whoever looked again.
    """
    own: dict[str, dict[Count, list[Decision]]] = defaultdict(lambda: defaultdict(list))
    independent = _independent(log)
    for decision in standing(independent):
        if decision.manner in _MANNERS:
            own[decision.reviewer][_MANNERS[decision.manner]].append(decision)
    for decisions in _verdicts(log):
        for reviewer, latest in {decision.reviewer: decision for decision in decisions}.items():
            own[reviewer][Count.DECISIONS].append(latest)
    for decisions in _verdicts(independent):
        for at, decision in enumerate(decisions):
            rechecks = [later for later in decisions[at:] if later.manner is Manner.RECHECK]
            if decision.manner is Manner.FOLLOWED and rechecks:
                own[decision.reviewer][Count.RECHECKED].append(decision)
                if _differ((decision, rechecks[0])):
                    own[decision.reviewer][Count.OVERTURNED].append(decision)
    return own


def _verdicts(log: list[Decision]) -> Iterable[list[Decision]]:
    """Return each candidate's standing verdicts, oldest first."""
    by_candidate: dict[tuple[Kind, int], list[Decision]] = defaultdict(list)
    for decision in filter(is_verdict, standing(log)):
        by_candidate[decision.kind, decision.candidate_id].append(decision)
    return by_candidate.values()
