"""Training the linear SVM that scores both kinds of candidate."""

import threading
import warnings
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from curation.learning.logistic import Doubles, fit_logistic
from curation.learning.scoring import Features, Scorer
from curation.text.passages import Floats, Integers

# liblinear has one random generator in a process, so fits side by side would differ from run to run.
_ONE_AT_A_TIME = threading.Lock()
_FOLDS = 3
_ENOUGH_TO_CALIBRATE = 2000
# What the margin and the statistical ranking are taken to be worth in log odds, until decisions say otherwise.
_EXPECTED_CALIBRATION = np.array([2.5, 0.3, 0.0])
_CALIBRATION_SPREAD = np.array([1.0, 0.1, 2.0])


@dataclass(frozen=True, slots=True)
class Examples:
    """Training examples, oldest first.

    `trust` is an example's weight in the SVM, and `stands_for` how many candidates it represents.
    """

    features: Features
    accepted: NDArray[np.bool_]
    trust: Doubles
    stands_for: Doubles

    @classmethod
    def plain(cls, features: Features, accepted: NDArray[np.bool_]) -> Self:
        """Return examples that each have full weight and stand for one candidate."""
        return cls(features, accepted, np.ones(len(accepted)), np.ones(len(accepted)))

    @classmethod
    def stack(cls, parts: list[Self]) -> Self:
        columns = ([getattr(part, name) for part in parts] for name in ("accepted", "trust", "stands_for"))
        return cls(Features.stack([part.features for part in parts]), *map(np.concatenate, columns))

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.features[rows], self.accepted[rows], self.trust[rows], self.stands_for[rows])


def train(examples: Examples, cost: float) -> Scorer:
    """Train an SVM, calibrate it on held-out examples, and return its scorer. Both classes must be present."""
    weights, intercept = fit(examples, cost)
    decided = examples.features[np.flatnonzero(examples.trust == 1)]
    unseen, margins = _held_out(examples, cost)
    if min(unseen.accepted.sum(), (~unseen.accepted).sum()) >= _FOLDS:
        slope, prior_weight, shift = _calibrate(unseen, margins)
    else:
        slope, prior_weight, _ = _EXPECTED_CALIBRATION
        shift = -prior_weight * decided.prior.mean()
    centre = np.r_[decided.dense.mean(axis=0), decided.sparse.mean(axis=0)].astype(np.float32)
    return Scorer((slope * weights).astype(np.float32), centre, float(prior_weight), float(slope * intercept + shift))


def _held_out(examples: Examples, cost: float) -> tuple[Examples, Doubles]:
    """Return examples with their margins under an SVM that did not see them, by fold from the newest until enough."""
    # Not shuffled: a fold of whole batches is as strange to the others as the next batch will be.
    folds = np.zeros(len(examples.trust), np.int64)
    for alike in (examples.trust == trust for trust in np.unique(examples.trust)):
        folds[alike] = np.arange(alike.sum()) * _FOLDS // alike.sum()
    rows, margins = np.zeros(0, np.int64), np.zeros(0)
    for fold in reversed(range(_FOLDS)):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        if len(rows) < _ENOUGH_TO_CALIBRATE and len(np.unique(examples.accepted[seen])) > 1:
            weights, intercept = fit(examples[seen], cost)
            rows, margins = np.r_[rows, unseen], np.r_[margins, examples.features[unseen] @ weights + intercept]
    return examples[rows], margins


def fit(examples: Examples, cost: float) -> tuple[Floats, float]:
    """Fit a linear SVM without calibration, and return its weights and intercept."""
    # liblinear penalises the intercept, which centring makes small, and it converges sooner too.
    features = examples.features
    centre = features.dense.mean(axis=0)
    svm = linear_svm(_side_by_side(features, centre), examples.accepted, examples.trust, C=cost, tol=0.1, max_iter=200)
    weights = svm.coef_[0].astype(np.float32)
    return weights, float(svm.intercept_[0] - weights[: len(centre)] @ centre)


def _side_by_side(features: Features, centre: Floats) -> sparse.csr_array:
    """Return the centred dense columns and the sparse ones as one CSR matrix, for liblinear.

    Stacking and converting would make three copies of it.
    """
    (rows, width), rest = features.dense.shape, features.sparse
    starts = np.arange(rows + 1) * width + rest.indptr
    values, columns = np.empty(starts[-1]), np.empty(starts[-1], np.int32)
    dense_columns, moved = np.arange(width, dtype=np.int32), rest.indices + width
    for row, (start, end) in enumerate(pairwise(starts.tolist())):
        middle, own = start + width, slice(*rest.indptr[row : row + 2])
        values[start:middle], values[middle:end] = features.dense[row] - centre, rest.data[own]
        columns[start:middle], columns[middle:end] = dense_columns, moved[own]
    return sparse.csr_array((values, columns, starts.astype(np.int32)), (rows, width + rest.shape[1]))


def linear_svm(
    matrix: sparse.csr_array, wanted: NDArray[np.bool_], trust: Doubles | None = None, **options: object
) -> LinearSVC:
    """Fit and return a `LinearSVC` with those options and sample weights (`trust`), the same on every run."""
    # liblinear refuses 64-bit indices.
    indices, starts = matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int32, copy=False)
    matrix = sparse.csr_array((matrix.data, indices, starts), matrix.shape)
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return LinearSVC(dual=True, random_state=0, **options).fit(matrix, wanted, trust)


def _calibrate(examples: Examples, margins: Doubles) -> Doubles:
    """Return the slope, prior weight and shift that turn margins into log odds, by Platt scaling.

    A Gaussian prior on them keeps a handful of decisions from overturning the ranking.
    """
    prior, accepted, counts = examples.features.prior, examples.accepted, examples.stands_for
    usual = prior[accepted].mean()
    inputs = np.column_stack([margins, prior - usual, np.ones(len(margins))])
    slope, prior_weight, shift = fit_logistic(
        inputs, accepted, _EXPECTED_CALIBRATION, _CALIBRATION_SPREAD, counts, lowest=[1, 0, None]
    )
    return np.array([slope, prior_weight, shift - prior_weight * usual])
