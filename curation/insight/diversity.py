"""Topic diversity: how far topics' keywords are from each other.

Each measure gives a topic's mean distance to the others, or NaN if there is nothing to compare.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from curation.text.passages import Floats

type Scores = NDArray[np.float64]
type Keywords = Sequence[Sequence[str]]


def rank_biased_overlap(first: Sequence[str], second: Sequence[str], persistence: float = 0.9) -> float:
    """Return the extrapolated RBO (Webber, Moffat and Zobel, 2010) of two rankings: 1 if equal, 0 if disjoint.

    They are compared to the depth of the shorter one.
    """
    depth = min(len(first), len(second))
    if set(first[:depth]).isdisjoint(second[:depth]):
        return 0.0
    agreements = [len(set(first[:d]) & set(second[:d])) / d for d in range(1, depth + 1)]
    seen = sum(agreement * persistence**d for d, agreement in enumerate(agreements))
    return (1 - persistence) * seen + agreements[-1] * persistence**depth


def inverted_rbo(topics: Keywords) -> Scores:
    """Return each topic's mean of 1 minus its keywords' rank-biased overlap with another topic's."""
    distances = np.zeros((len(topics), len(topics)))
    for i, j in combinations(range(len(topics)), 2):
        distances[i, j] = distances[j, i] = 1 - rank_biased_overlap(topics[i], topics[j])
    return _mean_over_others(topics, distances)


def pairwise_distance(topics: Keywords, vectors: Mapping[str, Floats]) -> Scores:
    """Return each topic's mean cosine distance between one of its keywords and one of another topic's."""
    # The mean of all the cosines is the product of the two means of unit vectors.
    return _distance(topics, vectors, lambda words: _unit(words).mean(axis=0))


def centroid_distance(topics: Keywords, vectors: Mapping[str, Floats]) -> Scores:
    """Return each topic's mean cosine distance between its keywords' centroid and another topic's."""
    return _distance(topics, vectors, lambda words: _unit(words.mean(axis=0)))


def overall(scores: Scores) -> float | None:
    """Return the mean over the topics that have a score, or None if none has."""
    return None if np.isnan(scores).all() else float(np.nanmean(scores))


def _distance(topics: Keywords, vectors: Mapping[str, Floats], centre: Callable[[Floats], Floats]) -> Scores:
    distances = np.zeros((len(topics), len(topics)))
    if worded := [row for row, topic in enumerate(topics) if topic]:
        centres = np.array([centre(np.array([vectors[word] for word in topics[row]])) for row in worded])
        distances[np.ix_(worded, worded)] = 1 - centres @ centres.T
    return _mean_over_others(topics, distances)


def _mean_over_others(topics: Keywords, distances: Scores) -> Scores:
    worded = np.array([len(topic) > 0 for topic in topics], bool)
    counted = np.outer(worded, worded) & ~np.eye(len(topics), dtype=bool)
    with np.errstate(invalid="ignore"):
        means: Scores = (distances * counted).sum(axis=1) / counted.sum(axis=1)
    return means


def _unit(vectors: Floats) -> Floats:
    """Scale vectors to unit length. Unlike `directions.unit` it is exact, so equal topics are no distance apart."""
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
