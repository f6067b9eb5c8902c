"""The reducer and the clusterers that BERTopic is given. They make small, tight clusters, the same on every run."""

from collections.abc import Callable
from math import ceil, sqrt
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ive, logsumexp
from sklearn.cluster import AgglomerativeClustering, KMeans, kmeans_plusplus
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from curation.text.passages import Floats, Integers
from curation.topics.members import SMALLEST_TOPIC
from models.vocabulary import Clusterer

# 100 principal components of the embeddings, beside 100 of TF-IDF.
_DIMENSIONS = 100
_WORD_WEIGHT = 0.7
# From about 2, each accepted topic draws all its neighbours into one impure cluster.
_LABEL_WEIGHT = 1.3
_ROUNDS = 3
_NEAR_COPY = 0.75
_MOST_AT_ONCE = 5000
type Doubles = NDArray[np.float64]
_STARTS = 5
_MOST_ROUNDS = 100
_SETTLED = 1e-4
# A small cluster's concentration is drawn towards that of all, as if it had this many more points.
_PRIOR_POINTS = 10
_TIGHTEST = 0.999
_NOTHING = 1e-9


class MeaningAndWords:
    """A reducer that joins the principal components of the embeddings and of TF-IDF, and any soft labels `y`.

    The words tell apart similar things, such as two kinds of equipment. The labels part reports where experts do.
    """

    def __init__(self, words: sparse.csr_array) -> None:
        self.words = words

    def fit_transform(self, embeddings: Floats, y: Floats | None = None) -> Floats:
        dimensions = min(_DIMENSIONS, len(embeddings) // 3)
        meaning = _components(embeddings - embeddings.mean(axis=0), dimensions)
        # TF-IDF is not centred, so its first component is only what all reports share.
        words = _components(self.words, dimensions + 1)
        words[:, 0] = 0
        labels = [] if y is None else [_LABEL_WEIGHT * (y - y.mean(axis=0))]
        self.points_: Floats = np.hstack([normalize(meaning), _WORD_WEIGHT * normalize(words), *labels])
        return self.points_


class SmallClusters:
    """A clusterer that makes clusters of about `size`. Those too small to judge become outliers, labelled -1."""

    def __init__(self, size: int, clusterer: Clusterer = Clusterer.WARD) -> None:
        self.size, self.clusterer = size, clusterer

    def fit(self, points: Floats, y: object = None) -> Self:
        size = min(self.size, max(sqrt(len(points)), SMALLEST_TOPIC))
        # Memory grows with the square, so a very large batch is divided first.
        parts = KMeans(ceil(len(points) / _MOST_AT_ONCE), n_init=1, random_state=0).fit_predict(points)
        labels: Integers = np.zeros(len(points), np.int64)
        for part in np.unique(parts):
            rows = np.flatnonzero(parts == part)
            clusters = round(len(rows) / size)
            found = _PARTITIONS[self.clusterer](points[rows], clusters) if clusters > 1 else np.zeros_like(rows)
            found = _without_near_copies(points[rows], found)
            labels[rows] = labels.max() + 1 + found
        kept = np.bincount(labels)[labels] >= SMALLEST_TOPIC
        self.labels_ = np.full(len(points), -1)
        self.labels_[kept] = np.unique(labels[kept], return_inverse=True)[1]
        return self


def _centres(points: Floats, labels: Integers) -> Floats:
    centres: Floats = normalize(sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels))))) @ points)
    return centres


def _settled(points: Floats, labels: Integers) -> Integers:
    """Reassign each point to its nearest centroid, for a few rounds.

    Ward's method never moves a report once it is joined, though a better cluster may form later.
    """
    for _ in range(_ROUNDS):
        labels = (points @ _centres(points, labels).T).argmax(axis=1)
    return labels


def _without_near_copies(points: Floats, labels: Integers) -> Integers:
    """Merge clusters whose centroids are close, so that a large subject is one candidate and not many alike."""
    centres = _centres(points, labels)
    if len(centres) == 1:
        return labels
    joining = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=1 - _NEAR_COPY)
    joined: Integers = joining.fit_predict(np.maximum(1 - centres @ centres.T, 0))[labels]
    return joined


def _components(matrix: Floats | sparse.csr_array, dimensions: int) -> Floats:
    left, strengths, _ = randomized_svd(matrix, dimensions, random_state=0)
    components: Floats = left * strengths
    return components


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


_PARTITIONS: dict[Clusterer, Callable[[Floats, int], Integers]] = {
    Clusterer.WARD: lambda points, clusters: _settled(points, AgglomerativeClustering(clusters).fit_predict(points)),
    Clusterer.SPHERICAL_K_MEANS: spherical_k_means,
    Clusterer.VON_MISES_FISHER: lambda points, clusters: von_mises_fisher(points, clusters).labels,
}
