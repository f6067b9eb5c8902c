"""Grouping reports into recurring problems and accounts of one event, by their neighbours, citations and dates.

A report is known here by its row in the history, not by its id.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, combinations, repeat
from typing import NamedTuple

import numpy as np
from scipy.special import gammainccinv

from curation.recurrences.event_dates import EventDate, are_dated_alike, are_separate
from curation.recurrences.linkage import Edge, by_average, clusters, spanning_tree
from curation.recurrences.neighbours import NEIGHBOURS, Neighbours, Space
from curation.text.passages import Floats, Integers
from models.recurrence_choices import RecurrenceKind, Tie

# Reports with this much in common are alike whatever their neighbours are. A report's own word asks for less,
# as does being about one asset.
ALIKE, ALIKE_IF_SAID = 1 / 3, 1 / 4
# The level at which reports stand out from chance. It was not tuned on labelled data.
SIGNIFICANCE = 0.05
_MOST_ACCOUNTS = 4
# A group that outgrows its members' lists of neighbours is a subject, not one problem, unless its reports have half in
# common on average.
_MOST_IN_A_LOOSE_GROUP, _TIGHT = NEIGHBOURS, 1 / 2
# How many reports are compared pair by pair at once, which bounds the memory.
_MOST_COMPARED = 2000
# What a report has in common with a fifth of other assets' reports is the wording of a form. It is measured on a
# sample that has enough of those. Reports that have well over half in common are alike for more than their form.
_FORM_QUANTILE, _SAMPLED, _FEWEST_SAMPLED, _MOST_FORM = 0.8, 64, 16, 1 / 2
_FAR_RANKS = np.arange(2, 11)


class Cited(NamedTuple):
    """A citation of one report by another. `repeats` is whether its sentence says that this has happened before."""

    edge: Edge
    repeats: bool


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known of all reports, for grouping them.

    `past` is each report's share of verbs in the past tense. `said` lists those that say it has happened before.
    Without a `space`, reports that are not neighbours count as having nothing in common.
    """

    neighbours: Neighbours
    event_dates: Sequence[EventDate]
    past: Floats
    said: Sequence[int] = ()
    citations: Sequence[Cited] = ()
    space: Space | None = None

    def similarities(self, rows: Sequence[int]) -> Floats:
        """Return the square matrix of those rows, which ascend. Most small groups have every pair among neighbours."""
        wanted, found = np.array(rows), np.full((len(rows), len(rows)), np.nan, np.float32)
        own, ranks = np.nonzero(np.isin(near := self.neighbours.rows[wanted], wanted))
        found[own, np.searchsorted(wanted, near[own, ranks])] = self.neighbours.similarities[wanted[own], ranks]
        np.fill_diagonal(found := np.fmax(found, found.T), 1)
        return self.space.among(wanted) if self.space and np.isnan(found).any() else np.nan_to_num(found)


@dataclass(frozen=True)
class Group:
    """A group of reports, given by the edges that join them."""

    kind: RecurrenceKind
    edges: list[Edge]

    @cached_property
    def members(self) -> frozenset[int]:
        return frozenset(end for edge in self.edges for end in (edge.first, edge.second))


def find_groups(evidence: Evidence, significance: float = SIGNIFICANCE) -> list[Group]:
    """Return the groups of one event, then those of a recurring problem. A report is in at most one of each kind."""
    circles = outlying_circles(evidence.neighbours, evidence.past, significance)
    alike, cited = list(dict.fromkeys(_alike(evidence))), list(_cited(evidence))
    of_a_day = [edge for edge in alike + cited if are_dated_alike(*_event_dates(evidence, edge))]
    outlying = [(circle, edge) for circle in circles for edge in _within(evidence, circle)]
    accounts = [edge for circle, edge in outlying if _is_event(evidence, circle)]
    trees = clusters(accounts + of_a_day, np.inf)
    events = [event for tree in trees if _agree(evidence, (event := Group(RecurrenceKind.SAME_EVENT, tree)).members)]
    event_of = {row: number for number, event in enumerate(events) for row in event.members}
    # Few undated reports that stand out together may as well be one event, or merely share a subject.
    apart = [edge for _, edge in outlying if are_separate(*_event_dates(evidence, edge))]

    def recurs(group: Group) -> bool:
        return len({event_of.get(row, -1 - row) for row in group.members}) > 1

    problems = list(filter(recurs, _on_assets(evidence)))
    taken = set[int]().union(*(group.members for group in problems))
    links = [edge for edge in (*alike, *cited, *_said(evidence), *apart) if taken.isdisjoint(edge[1:3])]
    problems += filter(recurs, (group for tree in clusters(links) for group in _specific(evidence, tree)))
    return _with_citations(events, cited) + _with_citations(problems, cited)


def _on_assets(evidence: Evidence) -> Iterator[Group]:
    """Yield the problems that recur on one asset. Its reports need not be each other's nearest in the whole history."""
    of_asset, taken = defaultdict(list), set[int]()
    for row, report in enumerate(evidence.event_dates):
        for asset in report.assets:
            of_asset[asset].append(row)
    sample = np.unique(np.linspace(0, len(evidence.event_dates) - 1, _SAMPLED).astype(int))
    to_sample = evidence.space.to_reports(sample) if evidence.space and of_asset else None
    for _, its in sorted(of_asset.items()):
        others = np.flatnonzero(~np.isin(sample, its))
        for rows in batched([row for row in its if row not in taken], _MOST_COMPARED):
            beyond_form = similarities = evidence.similarities(rows)
            if to_sample is not None and len(others) >= _FEWEST_SAMPLED:
                beyond_form = _beyond_form(similarities, to_sample[np.ix_(others, rows)])
            for part in _problems(evidence, rows, beyond_form, ALIKE_IF_SAID):
                taken.update(members := [rows[at] for at in part])
                tree = spanning_tree(members, similarities[np.ix_(part, part)], Tie.SAME_ASSET)
                yield Group(RecurrenceKind.RECURRING, tree)


def _beyond_form(similarities: Floats, to_others: Floats) -> Floats:
    """Rescale reports' similarities so that sharing only a form's wording gives 0. `to_others` has a column each."""
    own = np.quantile(to_others, _FORM_QUANTILE, axis=0).clip(0, _MOST_FORM)
    form = np.minimum.outer(own, own)
    rescaled: Floats = (similarities - form) / (1 - form)
    return rescaled


def _specific(evidence: Evidence, tree: list[Edge]) -> Iterator[Group]:
    """Divide a cluster of single linkage, whose two ends may have nothing in common, into specific problems.

    A report that is left alone stays with one that it cites or stands out with.
    """
    if len(tree) == 1:
        # Most clusters are pairs, which have nothing to divide.
        yield Group(RecurrenceKind.RECURRING, tree)
        return
    if len(tree) >= _MOST_COMPARED:
        for stronger in clusters(tree[: len(tree) * 3 // 4], np.inf):
            yield from _specific(evidence, stronger)
        return
    rows = sorted(Group(RecurrenceKind.RECURRING, tree).members)
    similarities, links = evidence.similarities(rows), {frozenset(edge[1:3]): edge for edge in tree}
    kept = []
    for part in _problems(evidence, rows, similarities, ALIKE):
        joining = spanning_tree([rows[at] for at in part], similarities[np.ix_(part, part)], Tie.ALIKE)
        kept += [links.get(frozenset(edge[1:3]), edge) for edge in joining]
    grouped = set(Group(RecurrenceKind.RECURRING, kept).members)
    for edge in tree:
        if edge.tie is not Tie.ALIKE and not grouped.issuperset(edge[1:3]):
            kept.append(edge)
            grouped.update(edge[1:3])
    yield from (Group(RecurrenceKind.RECURRING, part) for part in clusters(kept, np.inf))


def _problems(evidence: Evidence, rows: Sequence[int], similarities: Floats, least: float) -> Iterator[Integers]:
    """Yield the indices of each set of reports that are alike on average, and specific enough to be one problem.

    A set that is a whole subject is divided by site, and within one site into tighter sets.
    """
    for part in by_average(similarities, least):
        inside = similarities[np.ix_(part, part)]
        if len(part) <= _MOST_IN_A_LOOSE_GROUP or inside[np.triu_indices(len(part), 1)].mean() >= _TIGHT:
            yield part
            continue
        sites = np.array([evidence.event_dates[rows[at]].site or "" for at in part])
        if (sites == sites[0]).all():
            yield from (part[tight] for tight in by_average(inside, _TIGHT))
            continue
        for own in (part[sites == site] for site in np.unique(sites)):
            within = _problems(evidence, [rows[at] for at in own], similarities[np.ix_(own, own)], least)
            yield from (own[some] for some in within)


def _is_event(evidence: Evidence, circle: list[int]) -> bool:
    """Tell whether reports that stand out together are accounts of one event.

    They are if they share a day. A pair also is if nothing separates the two, and both are in the past tense.
    """
    pairs = list(combinations((evidence.event_dates[row] for row in circle), 2))
    if all(are_dated_alike(*pair) for pair in pairs):
        return True
    return len(pairs) == 1 and not are_separate(*pairs[0]) and bool((evidence.past[circle] >= 1 / 2).all())


def _agree(evidence: Evidence, rows: frozenset[int]) -> bool:
    """Tell whether no two of the reports differ in place or time. An undated report can link two that do."""
    return not any(are_separate(*pair) for pair in combinations({evidence.event_dates[row] for row in rows}, 2))


def _event_dates(evidence: Evidence, edge: Edge) -> tuple[EventDate, EventDate]:
    return evidence.event_dates[edge.first], evidence.event_dates[edge.second]


def _edge(evidence: Evidence, row: int, rank: int, tie: Tie) -> Edge:
    rows, similarities = evidence.neighbours
    other = int(rows[row, rank])
    return Edge(round(float(similarities[row, rank]), 4), min(row, other), max(row, other), tie)


def _alike(evidence: Evidence) -> Iterator[Edge]:
    """Return an edge for each pair of neighbours whose similarity reaches `ALIKE`."""
    rows, similarities = evidence.neighbours
    alike = np.nonzero(similarities >= ALIKE)
    firsts, seconds = np.sort([alike[0], rows[alike]], axis=0).tolist()
    return map(Edge, similarities[alike].astype(float).round(4).tolist(), firsts, seconds, repeat(Tie.ALIKE))


def _within(evidence: Evidence, circle: list[int]) -> Iterator[Edge]:
    """Yield the edges among reports that stand out together."""
    for row in circle:
        for rank, other in enumerate(evidence.neighbours.rows[row].tolist()):
            if other in circle and other > row:
                yield _edge(evidence, row, rank, Tie.STANDS_OUT)


def _said(evidence: Evidence) -> Iterator[Edge]:
    """Yield an edge from each report that says it has happened before to its nearest, if they are nearly alike."""
    for row in evidence.said:
        if ALIKE_IF_SAID <= evidence.neighbours.similarities[row, 0] < ALIKE:
            yield _edge(evidence, row, 0, Tie.SAYS_SO)


def _cited(evidence: Evidence) -> Iterator[Edge]:
    """Yield the citations whose two reports are also similar.

    A report is cited for many reasons, and a code may only look like an id.
    """
    rows = evidence.neighbours.rows
    for edge, repeats in evidence.citations:
        first, second = edge.first, edge.second
        if edge.similarity >= ALIKE_IF_SAID or (repeats and (second in rows[first] or first in rows[second])):
            yield edge


def _with_citations(groups: list[Group], cited: list[Edge]) -> list[Group]:
    """Add to each group the citations among its members, so that they show even where similarity had joined them."""
    group_of = {row: number for number, group in enumerate(groups) for row in group.members}
    edges = [{frozenset(edge[1:3]): edge for edge in group.edges} for group in groups]
    for edge in cited:
        if edge.first in group_of and group_of[edge.first] == group_of.get(edge.second):
            edges[group_of[edge.first]][frozenset(edge[1:3])] = edge
    return [Group(group.kind, list(own.values())) for group, own in zip(groups, edges, strict=True)]


def outlying_circles(neighbours: Neighbours, priors: Floats, significance: float = SIGNIFICANCE) -> list[list[int]]:
    """Return the small sets of mutual nearest neighbours that are far nearer to each other than chance allows.

    Chance similarities have an exponential tail. The gap after the i-th nearest, times i, is then exponential with one
    scale for every i (Renyi, 1953), so the far gaps give the scale for testing the gap that follows a set.

    Each member's p-value is divided by its prior over the mean prior (Genovese, Roeder and Wasserman, 2006), and they
    are combined by Fisher's method. With too few reports to estimate the scale, no set is returned.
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
