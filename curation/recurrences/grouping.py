"""From neighbours, citations and occasions to groups of reports. Reports are rows here.

Reports that are far nearer to each other than chance makes a report's nearest neighbours.

Chance similarities have a tail that falls off exponentially. The gap after the i-th nearest, times i, is then
exponential with one scale for every i (Renyi, 1953), so the far gaps give the scale by which the first is tested.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, repeat
from typing import NamedTuple

import numpy as np
from scipy.special import gammainccinv

from curation.recurrences.event_dates import EventDate, are_dated_alike, are_separate
from curation.recurrences.linkage import Edge, clusters
from curation.recurrences.neighbours import NEIGHBOURS, Neighbours
from curation.text.passages import Floats
from models.recurrence_choices import RecurrenceKind, Tie

# Reports with this much in common are alike whatever their neighbours are. A report's own word asks for less.
ALIKE, ALIKE_IF_SAID = 1 / 3, 1 / 4
SIGNIFICANCE = 0.05
_MOST_ACCOUNTS = 4
_FAR_RANKS = np.arange(2, 11)


class Cited(NamedTuple):
    """`repeats` is whether the citing sentence says that it has happened before."""

    edge: Edge
    repeats: bool


@dataclass(frozen=True, slots=True)
class Evidence:
    """`past` is each report's share of verbs in the past tense. `said` are those that say it has happened before."""

    neighbours: Neighbours
    occasions: Sequence[EventDate]
    past: Floats
    said: Sequence[int] = ()
    citations: Sequence[Cited] = ()


@dataclass(frozen=True)
class Group:
    kind: RecurrenceKind
    edges: list[Edge]

    @cached_property
    def members(self) -> frozenset[int]:
        return frozenset(end for edge in self.edges for end in (edge.first, edge.second))


def find_groups(evidence: Evidence, significance: float = SIGNIFICANCE) -> list[Group]:
    """A report is in at most one group of each kind."""
    circles = outlying_circles(evidence.neighbours, evidence.past, significance)
    alike, cited = list(dict.fromkeys(_alike(evidence))), list(_cited(evidence))
    of_a_day = [edge for edge in alike + cited if are_dated_alike(*_occasions(evidence, edge))]
    outlying = [(circle, edge) for circle in circles for edge in _within(evidence, circle)]
    accounts = [edge for circle, edge in outlying if _is_event(evidence, circle)]
    trees = clusters(accounts + of_a_day, np.inf)
    events = [event for tree in trees if _agree(evidence, (event := Group(RecurrenceKind.SAME_EVENT, tree)).members)]
    event_of = {row: number for number, event in enumerate(events) for row in event.members}
    # Few undated reports that stand out together may as well be one event, or merely share a subject.
    apart = [edge for _, edge in outlying if are_separate(*_occasions(evidence, edge))]
    problems = [Group(RecurrenceKind.RECURRING, tree) for tree in clusters([*alike, *cited, *_said(evidence), *apart])]
    problems = [group for group in problems if len({event_of.get(row, -1 - row) for row in group.members}) > 1]
    return _with_citations(events, cited) + _with_citations(problems, cited)


def _is_event(evidence: Evidence, circle: list[int]) -> bool:
    """An event is told in the past tense. More than two accounts of one are believed only if they share its day."""
    pairs = list(combinations((evidence.occasions[row] for row in circle), 2))
    if all(are_dated_alike(*pair) for pair in pairs):
        return True
    return len(pairs) == 1 and not are_separate(*pairs[0]) and bool((evidence.past[circle] >= 1 / 2).all())


def _agree(evidence: Evidence, rows: frozenset[int]) -> bool:
    """An undated report can be near to two of different days."""
    return not any(are_separate(*pair) for pair in combinations({evidence.occasions[row] for row in rows}, 2))


def _occasions(evidence: Evidence, edge: Edge) -> tuple[EventDate, EventDate]:
    return evidence.occasions[edge.first], evidence.occasions[edge.second]


def _edge(evidence: Evidence, row: int, rank: int, tie: Tie) -> Edge:
    rows, similarities = evidence.neighbours
    other = int(rows[row, rank])
    return Edge(round(float(similarities[row, rank]), 4), min(row, other), max(row, other), tie)


def _alike(evidence: Evidence) -> Iterator[Edge]:
    rows, similarities = evidence.neighbours
    alike = np.nonzero(similarities >= ALIKE)
    firsts, seconds = np.sort([alike[0], rows[alike]], axis=0).tolist()
    return map(Edge, similarities[alike].astype(float).round(4).tolist(), firsts, seconds, repeat(Tie.ALIKE))


def _within(evidence: Evidence, circle: list[int]) -> Iterator[Edge]:
    for row in circle:
        for rank, other in enumerate(evidence.neighbours.rows[row].tolist()):
            if other in circle and other > row:
                yield _edge(evidence, row, rank, Tie.STANDS_OUT)


def _said(evidence: Evidence) -> Iterator[Edge]:
    for row in evidence.said:
        if ALIKE_IF_SAID <= evidence.neighbours.similarities[row, 0] < ALIKE:
            yield _edge(evidence, row, 0, Tie.SAYS_SO)


def _cited(evidence: Evidence) -> Iterator[Edge]:
    """A report is cited for many reasons, and a code may only look like an id, so the two must be near as well."""
    rows = evidence.neighbours.rows
    for edge, repeats in evidence.citations:
        first, second = edge.first, edge.second
        if edge.similarity >= ALIKE_IF_SAID or (repeats and (second in rows[first] or first in rows[second])):
            yield edge


def _with_citations(groups: list[Group], cited: list[Edge]) -> list[Group]:
    """A citation is shown even where likeness had joined the two already."""
    group_of = {row: number for number, group in enumerate(groups) for row in group.members}
    edges = [{frozenset(edge[1:3]): edge for edge in group.edges} for group in groups]
    for edge in cited:
        if edge.first in group_of and group_of[edge.first] == group_of.get(edge.second):
            edges[group_of[edge.first]][frozenset(edge[1:3])] = edge
    return [Group(group.kind, list(own.values())) for group, own in zip(groups, edges, strict=True)]


def outlying_circles(neighbours: Neighbours, priors: Floats, significance: float = SIGNIFICANCE) -> list[list[int]]:
    """Rows that are all each other's nearest, with gaps behind them that Fisher's method finds significant.

    Each p-value is divided by its report's prior, over the mean prior (Genovese, Roeder and Wasserman, 2006).
    With too few reports to tell what chance does, there are no circles.
    """
    if len(neighbours.rows) <= NEIGHBOURS:
        return []
    # A report that is near to everything must not be everything's nearest (CSLS: Conneau and others, 2018).
    adjusted = neighbours.similarities.clip(-1) - neighbours.crowding()[neighbours.rows] / 2
    order = np.argsort(-adjusted, axis=1, kind="stable")
    rows, gaps = np.take_along_axis(neighbours.rows, order, 1), -np.diff(np.take_along_axis(adjusted, order, 1))
    scale = (gaps[:, _FAR_RANKS - 1] * _FAR_RANKS).mean()
    surprises = gaps / max(scale, 1e-6) + np.log(priors / priors.mean())[:, None]
    circles = []
    for size in range(2, _MOST_ACCOUNTS + 1):
        members = np.sort(np.column_stack([np.arange(len(rows)), rows[:, : size - 1]]))
        closed = (members[members] == members[:, None]).all(axis=(1, 2)) & (members[:, 0] == np.arange(len(rows)))
        # A wider circle's gaps are not multiplied by their rank, since a few reports are often alike by subject.
        significant = surprises[members, size - 2].sum(axis=1) > gammainccinv(size, significance)
        circles += members[closed & significant].tolist()
    return circles
