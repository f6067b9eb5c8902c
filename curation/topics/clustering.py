"""The reducer and the clusterer that BERTopic is given. They make small, tight clusters, the same on every run."""

from collections.abc import Callable
from math import ceil, sqrt
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from curation.text.passages import Floats, Integers
from curation.topics.members import SMALLEST_TOPIC
from curation.topics.spherical import spherical_k_means, von_mises_fisher
from models.vocabulary import Clusterer

# 100 principal components of the embeddings, beside 100 of TF-IDF.
_DIMENSIONS = 100
_WORD_WEIGHT = 0.7
_ROUNDS = 3
_NEAR_COPY = 0.75
_MOST_AT_ONCE = 5000
_PARTITIONS: dict[Clusterer, Callable[[Floats, int], Integers]] = {
    Clusterer.WARD: lambda points, clusters: _settled(points, AgglomerativeClustering(clusters).fit_predict(points)),
    Clusterer.SPHERICAL_K_MEANS: spherical_k_means,
    Clusterer.VON_MISES_FISHER: lambda points, clusters: von_mises_fisher(points, clusters).labels,
}


class MeaningAndWords:
    """A reducer that joins the principal components of the embeddings and of TF-IDF.

    The words tell apart similar things, such as two kinds of equipment.
    """

    def __init__(self, words: sparse.csr_array) -> None:
        self.words = words

    def fit_transform(self, embeddings: Floats, y: object = None) -> Floats:
        dimensions = min(_DIMENSIONS, len(embeddings) // 3)
        meaning = _components(embeddings - embeddings.mean(axis=0), dimensions)
        # TF-IDF is not centred, so its first component is only what all reports share.
        words = _components(self.words, dimensions + 1)
        words[:, 0] = 0
        self.points_: Floats = np.hstack([normalize(meaning), _WORD_WEIGHT * normalize(words)])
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
