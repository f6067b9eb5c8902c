"""One label against the rest: the linear models that file reports under topics and under categories."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from curation.learning.svm import with_small_indices
from curation.text.passages import Floats

_COST = 0.3
_SMOOTHING = 0.1


def fit_svm(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> tuple[Floats, float]:
    """The weights and the intercept. Some rows are `wanted`, and some are not."""
    svm = LinearSVC(C=_COST, class_weight="balanced", dual=True, tol=0.01, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(with_small_indices(columns), wanted)
    return svm.coef_[0].astype(np.float32), float(svm.intercept_[0])


def fit_naive_bayes(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> tuple[Floats, float]:
    """As `fit_svm`, for columns that are never negative. The two classes count alike, whatever their sizes."""
    share = wanted.mean()
    bayes = MultinomialNB(alpha=_SMOOTHING).fit(columns, wanted, np.where(wanted, 0.5 / share, 0.5 / (1 - share)))
    return np.diff(bayes.feature_log_prob_, axis=0)[0].astype(np.float32), 0.0
