"""Training the linear SVM that scores both kinds of candidate."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from curation.learning.features import Features
from curation.learning.scoring import Scorer
from curation.text.passages import Floats, Integers

Labels = NDArray[np.bool_]

_FOLDS = 3
_REJECTED_AT_ONCE = 5000
# What the margin and the statistical ranking are taken to be worth in log odds, until decisions say otherwise.
_EXPECTED_CALIBRATION = np.array([2.5, 0.3, 0.0])
_CALIBRATION_SPREAD = np.array([0.5, 0.1, 2.0])


def train(features: Features, accepted: Labels, cost: float) -> Scorer:
    """The examples come oldest first, and have both classes."""
    rows = _informative(features, accepted, cost)
    weights, intercept = _fit(features[rows], accepted[rows], cost)
    slope, prior_weight, shift = _EXPECTED_CALIBRATION
    if np.bincount(accepted).min() >= _FOLDS:
        margins = np.empty(len(accepted))
        # Not shuffled: a fold of whole batches is as strange to the others as the next batch will be.
        for seen, held_out in StratifiedKFold(_FOLDS).split(accepted, accepted):
            used = np.intersect1d(seen, rows)
            fold_weights, fold_intercept = _fit(features[used], accepted[used], cost)
            margins[held_out] = (features @ fold_weights)[held_out] + fold_intercept
        slope, prior_weight, shift = _calibrate(margins, features.prior, accepted)
    else:
        shift = -prior_weight * features.prior.mean()
    return Scorer((slope * weights).astype(np.float32), float(prior_weight), float(slope * intercept + shift))


def _informative(features: Features, accepted: Labels, cost: float) -> Integers:
    """Only examples near the margin shape an SVM. Among very many, a first fit finds the rejected ones that are."""
    good, bad = np.flatnonzero(accepted), np.flatnonzero(~accepted)
    if len(bad) <= 2 * _REJECTED_AT_ONCE:
        return np.arange(len(accepted))
    spread = bad[:: len(bad) // (_REJECTED_AT_ONCE // 2)]
    first = np.union1d(good, spread)
    weights, _ = _fit(features[first], accepted[first], cost)
    hardest = bad[np.argsort(-(features @ weights)[bad], kind="stable")[: len(good) + _REJECTED_AT_ONCE]]
    return np.union1d(first, hardest)


def _fit(features: Features, accepted: Labels, cost: float) -> tuple[Floats, float]:
    # liblinear penalises the intercept, which centring makes small, and it converges sooner too.
    centre = features.dense.mean(axis=0)
    matrix = sparse.hstack([sparse.csr_array(features.dense - centre), features.sparse], format="csr")
    svm = LinearSVC(C=cost, dual=True, tol=0.1, max_iter=200, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(with_small_indices(matrix), accepted)
    weights = svm.coef_[0].astype(np.float32)
    return weights, float(svm.intercept_[0] - weights[: len(centre)] @ centre)


def with_small_indices(matrix: sparse.csr_array) -> sparse.csr_array:
    """liblinear refuses 64-bit indices."""
    indices, starts = matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int32, copy=False)
    return sparse.csr_array((matrix.data, indices, starts), matrix.shape)


def _calibrate(margins: NDArray[np.float64], prior: Floats, accepted: Labels) -> NDArray[np.float64]:
    """Platt scaling with a Gaussian prior, so that a handful of decisions can never turn the ranking over."""
    inputs = np.column_stack([margins, prior - prior.mean(), np.ones(len(margins))])

    def loss(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds, surprise = inputs @ values, (values - _EXPECTED_CALIBRATION) / _CALIBRATION_SPREAD
        value = np.logaddexp(0, odds).sum() - odds[accepted].sum() + surprise @ surprise / 2
        return value, inputs.T @ (expit(odds) - accepted) + surprise / _CALIBRATION_SPREAD

    bounds = [(1, None), (0, None), (None, None)]
    slope, prior_weight, shift = minimize(loss, _EXPECTED_CALIBRATION, jac=True, bounds=bounds).x
    return np.array([slope, prior_weight, shift - prior_weight * prior.mean()])
