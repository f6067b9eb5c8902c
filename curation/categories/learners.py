"""The linear models, each for one category against the rest."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

from curation.categories.selection import most_telling
from curation.learning.svm import linear_svm
from curation.text.passages import Floats
from curation.topics.classifier import example_weights, spread
from models.vocabulary import Learner

_COST = 0.3
_SMOOTHING = 0.1


def learn(
    columns: sparse.csr_array, truth: NDArray[np.bool_], learner: Learner, most: int | None
) -> tuple[Floats, Floats]:
    """The weights, with a row a term and a column a category, and the intercepts. Rows are oldest first."""
    weights, intercepts = np.zeros((columns.shape[1], truth.shape[1]), np.float32), np.zeros(truth.shape[1], np.float32)
    told_apart = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
    if learner is not Learner.FILING:
        fit = _svm if learner is Learner.SVM else _naive_bayes
        for at in told_apart:
            chosen = most_telling(columns, truth[:, [at]], most)
            weights[chosen, at], intercepts[at] = fit(columns[:, chosen] if most else columns, truth[:, at])
    elif len(told_apart):
        # It solves for all categories at once, so they share their terms.
        chosen = most_telling(columns, truth, most)
        weights[np.ix_(chosen, told_apart)] = _as_topics_are_filed(columns[:, chosen], truth[:, told_apart])
    return weights, intercepts


def _svm(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> tuple[Floats, float]:
    svm = linear_svm(columns, wanted, C=_COST, class_weight="balanced", tol=0.01)
    return svm.coef_[0], float(svm.intercept_[0])


def _naive_bayes(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> tuple[Floats, float]:
    """The two classes count alike, whatever their sizes."""
    share = wanted.mean()
    bayes = MultinomialNB(alpha=_SMOOTHING).fit(columns, wanted, np.where(wanted, 0.5 / share, 0.5 / (1 - share)))
    return np.diff(bayes.feature_log_prob_, axis=0)[0], 0.0


def _as_topics_are_filed(columns: sparse.csr_array, truth: NDArray[np.bool_]) -> Floats:
    """It takes only so many examples: the latest of each category."""
    rows = sorted(spread({row: np.flatnonzero(truth[row]).tolist() for row in reversed(range(len(truth)))}))
    examples = columns[rows]
    weights: Floats = examples.T @ example_weights((examples @ examples.T).toarray(), truth[rows].astype(np.float32))
    return weights
