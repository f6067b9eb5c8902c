"""How far reviewers agree: with each other, with the suggestions, and with a second look."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from curation.learning.verdicts import is_verdict, position, standing
from curation.results import Agreement, Reviewer
from models.tables import Decision
from models.vocabulary import Kind, Manner


def pairwise(log: Iterable[Decision]) -> list[Agreement]:
    """By each reviewer's latest verdict. One that settles is left out, since it was given knowing the others."""
    pairs: dict[tuple[Kind, str, str], list[tuple[str, str]]] = defaultdict(list)
    for (kind, _), decisions in _verdicts(log).items():
        said = {decision.reviewer: str(position(decision)) for decision in decisions if not decision.settles}
        for first, second in combinations(sorted(said), 2):
            pairs[kind, first, second].append((said[first], said[second]))
    return [
        Agreement(*who, shared=len(both), agreed=sum(one == other for one, other in both), kappa=kappa(both))
        for who, both in sorted(pairs.items())
    ]


def kappa(pairs: list[tuple[str, str]]) -> float | None:
    """Cohen's (1960): agreement beyond chance. It is undefined where chance alone would agree on everything."""
    if len({verdict for pair in pairs for verdict in pair}) < 2:
        return None
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(*zip(*pairs, strict=True)))


def reviewers(log: list[Decision]) -> list[Reviewer]:
    """A re-check counts for whoever left the suggestion unchanged, not for whoever looked again."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for decision in standing(log):
        if decision.manner in {Manner.FOLLOWED, Manner.OVERRULED, Manner.UNSURE}:
            counts[decision.reviewer][str(decision.manner)] += 1
    for decisions in _verdicts(log).values():
        for reviewer in {decision.reviewer for decision in decisions}:
            counts[reviewer]["decisions"] += 1
        for reviewer, held in _rechecks(decisions).items():
            counts[reviewer].update(rechecked=1, overturned=int(not held))
    names = "decisions", "followed", "overruled", "unsure", "rechecked", "overturned"
    return [Reviewer(reviewer, **{name: count[name] for name in names}) for reviewer, count in sorted(counts.items())]


def _rechecks(decisions: list[Decision]) -> dict[str, bool]:
    """Whether each followed suggestion for one candidate held at the first re-check after it."""
    held = {}
    for at, decision in enumerate(decisions):
        later = (other for other in decisions[at:] if other.manner is Manner.RECHECK)
        if decision.manner is Manner.FOLLOWED and (recheck := next(later, None)):
            held[decision.reviewer] = position(recheck) == position(decision)
    return held


def _verdicts(log: Iterable[Decision]) -> dict[tuple[Kind, int], list[Decision]]:
    by_candidate: dict[tuple[Kind, int], list[Decision]] = defaultdict(list)
    for decision in filter(is_verdict, standing(log)):
        by_candidate[decision.kind, decision.candidate_id].append(decision)
    return by_candidate
