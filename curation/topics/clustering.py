"""The reducer and the clusterer that BERTopic is given. They make small, tight clusters, the same on every run."""

from math import ceil, sqrt
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from curation.text.passages import Floats, Integers

SMALLEST_TOPIC = 4
_DIMENSIONS = 50
_WORD_WEIGHT = 0.7
_MOST_FOR_WARD = 5000


class MeaningAndWords:
    """The principal components of the embeddings, beside those of the words, which tell like equipment apart."""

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
    """Ward's method, cut to clusters of about `size`. Those too small to judge become outliers."""

    def __init__(self, size: int) -> None:
        self.size = size

    def fit(self, points: Floats, y: object = None) -> Self:
        size = min(self.size, max(sqrt(len(points)), SMALLEST_TOPIC))
        # Ward's memory grows with the square, so a very large batch is divided first.
        parts = KMeans(ceil(len(points) / _MOST_FOR_WARD), n_init=1, random_state=0).fit_predict(points)
        labels: Integers = np.zeros(len(points), np.int64)
        for part in np.unique(parts):
            rows = np.flatnonzero(parts == part)
            clusters = round(len(rows) / size)
            found = AgglomerativeClustering(clusters).fit_predict(points[rows]) if clusters > 1 else 0
            labels[rows] = labels.max() + 1 + found
        kept = np.bincount(labels)[labels] >= SMALLEST_TOPIC
        self.labels_ = np.full(len(points), -1)
        self.labels_[kept] = np.unique(labels[kept], return_inverse=True)[1]
        return self


def _components(matrix: Floats | sparse.csr_array, dimensions: int) -> Floats:
    left, strengths, _ = randomized_svd(matrix, dimensions, random_state=0)
    components: Floats = left * strengths
    return components
