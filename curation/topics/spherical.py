"""Clustering unit vectors: spherical k-means, and its soft form, a von Mises-Fisher mixture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ive, logsumexp
from sklearn.cluster import kmeans_plusplus
from sklearn.preprocessing import normalize

from curation.text.passages import Floats, Integers

type Doubles = NDArray[np.float64]

_STARTS = 5
_MOST_ROUNDS = 100
_SETTLED = 1e-4
# A small cluster's concentration is drawn towards that of all, as if it had this many more points.
_PRIOR_POINTS = 10
_TIGHTEST = 0.999
_NOTHING = 1e-9


class Mixture(NamedTuple):
    """A fitted mixture: each component's weight, mean direction and concentration, and each point's likeliest one."""

    weights: Doubles
    directions: Doubles
    concentrations: Doubles
    labels: Integers


def spherical_k_means(points: Floats, clusters: int) -> Integers:
    """Return each point's cluster by spherical k-means (Dhillon and Modha, 2001), the best of several starts."""
    unit = normalize(points)
    return max((_k_means(unit, clusters, seed) for seed in range(_STARTS)), key=lambda found: found[0])[1]


def von_mises_fisher(points: Floats, clusters: int) -> Mixture:
    """Fit a von Mises-Fisher mixture by expectation-maximisation (Banerjee et al., 2005).

    It starts from spherical k-means. Each component has its own weight and concentration.
    """
    unit = normalize(points).astype(np.float64)
    shares, best = np.eye(clusters)[spherical_k_means(points, clusters)], -np.inf
    for _ in range(_MOST_ROUNDS):
        sizes, sums = shares.sum(axis=0) + _NOTHING, shares.T @ unit
        lengths = np.linalg.norm(sums, axis=1)
        tightness = (lengths + _PRIOR_POINTS * lengths.sum() / len(unit)) / (sizes + _PRIOR_POINTS)
        weights, directions = sizes / len(unit), normalize(sums)
        concentrations = _concentration(np.clip(tightness, 1 - _TIGHTEST, _TIGHTEST), unit.shape[1])
        joint = np.log(weights) + log_density(unit, directions, concentrations)
        likelihoods = logsumexp(joint, axis=1, keepdims=True)
        shares = np.exp(joint - likelihoods)
        if abs(likelihoods.mean() - best) < _SETTLED:
            break
        best = likelihoods.mean()
    return Mixture(weights, directions, concentrations, joint.argmax(axis=1))


def log_density(unit: Doubles, directions: Doubles, concentrations: Doubles) -> Doubles:
    """Return von Mises-Fisher log densities, with a row per point and a column per distribution."""
    half = unit.shape[1] / 2
    # The Bessel function itself overflows, so this one is scaled by exp(-concentration).
    scale = (half - 1) * np.log(concentrations) - half * np.log(2 * np.pi) - np.log(ive(half - 1, concentrations))
    densities: Doubles = scale + concentrations * (unit @ directions.T - 1)
    return densities


def _concentration(tightness: Doubles, dimensions: int) -> Doubles:
    """Estimate concentrations by Banerjee's approximation, from the length of each cluster's mean unit vector."""
    return (tightness * dimensions - tightness**3) / (1 - tightness**2)


def _k_means(unit: Floats, clusters: int, seed: int) -> tuple[float, Integers]:
    """Run spherical k-means once, and return the sum of the points' cosines to their centroids, and the labels."""
    directions, _ = kmeans_plusplus(unit, clusters, random_state=seed)
    rows, labels = np.arange(len(unit)), np.full(len(unit), -1)
    for _ in range(_MOST_ROUNDS):
        cosines = unit @ directions.T
        if np.array_equal(nearest := cosines.argmax(axis=1), labels):
            break
        labels = nearest
        members = sparse.csr_array((np.ones(len(unit), unit.dtype), (labels, rows)), (clusters, len(unit)))
        directions = normalize(members @ unit)
    return float(cosines[rows, labels].sum()), labels
