"""Single-linkage clustering of a sparse graph, cut by the inconsistency coefficient, as in NASA's ReADS.

Average linkage then divides the clusters that are only chains.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, average, fcluster
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import squareform

from curation.text.passages import Floats, Integers
from models.recurrence_choices import Tie

# In standard deviations of the links under a link, as SciPy's `inconsistent` has it at full depth.
MOST_INCONSISTENT = 1.5


class Edge(NamedTuple):
    """A link between two reports. `tie` is the reason for it."""

    similarity: float
    first: int
    second: int
    tie: Tie


def clusters(edges: Iterable[Edge], most_inconsistent: float = MOST_INCONSISTENT) -> list[list[Edge]]:
    """Cluster by single linkage, and return each cluster's spanning tree, strongest link first.

    A link that is far weaker than those within the two groups that it would join is cut. One that adds a single report
    stays, or the tighter a series were, the fewer reports could join it.
    """
    joined = DisjointSet()
    trees: dict[int, list[Edge]] = defaultdict(list)
    for edge in sorted(edges, reverse=True):
        joined.add(edge.first)
        joined.add(edge.second)
        a, b = joined[edge.first], joined[edge.second]
        if a == b or (trees[a] and trees[b] and inconsistency(edge, trees[a] + trees[b]) > most_inconsistent):
            continue
        smaller, larger = sorted((trees.pop(a, []), trees.pop(b, [])), key=len)
        larger += [*smaller, edge]
        joined.merge(a, b)
        trees[joined[a]] = larger
    return [sorted(tree, reverse=True) for tree in trees.values() if tree]


def by_average(similarities: Floats, least: float) -> list[Integers]:
    """Cluster a square matrix by average linkage down to that similarity, and return the indices of each cluster."""
    if len(similarities) < 2:
        return []
    labels = fcluster(average(squareform((1 - similarities).clip(0), checks=False)), 1 - least, "distance")
    return [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1)]


def spanning_tree(reports: Sequence[int], similarities: Floats, tie: Tie) -> list[Edge]:
    """Return the strongest links that join all the reports, given their square matrix of similarities."""
    # From 2, since SciPy takes a distance of 0 for no link.
    firsts, seconds = minimum_spanning_tree(np.triu(2 - similarities, 1)).nonzero()
    links = (
        (round(float(similarities[a, b]), 4), reports[a], reports[b]) for a, b in zip(firsts, seconds, strict=True)
    )
    return sorted((Edge(*link, tie) for link in links), reverse=True)


def inconsistency(edge: Edge, under: list[Edge]) -> float:
    """Return how many standard deviations a link is below the mean similarity of itself and the links under it."""
    similarities = [one.similarity for one in (*under, edge)]
    mean = sum(similarities) / len(similarities)
    spread = math.dist(similarities, [mean] * len(similarities)) / math.sqrt(len(under))
    return (mean - edge.similarity) / max(spread, 1e-6)
