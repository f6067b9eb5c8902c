"""Logistic regression with a Gaussian prior, for the few weights that have to be right before there is much data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit

type Doubles = NDArray[np.float64]


def fit_logistic(
    inputs: Doubles,
    targets: ArrayLike,
    expected: Doubles,
    spread: Doubles | float,
    counts: Doubles | float = 1.0,
    lowest: Sequence[float | None] | None = None,
) -> Doubles:
    """Return the likeliest weights, under a prior with the means `expected` and the standard deviations `spread`.

    `counts` says how many examples each row stands for, and `lowest` bounds the weights.
    """
    wanted = np.asarray(targets, float)

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        odds, surprise = inputs @ weights, (weights - expected) / spread
        value = np.sum(counts * (np.logaddexp(0, odds) - odds * wanted)) + surprise @ surprise / 2
        return value, inputs.T @ (counts * (expit(odds) - wanted)) + surprise / spread

    bounds = [(one, None) for one in lowest] if lowest else None
    weights: Doubles = minimize(loss, expected, jac=True, method="L-BFGS-B", bounds=bounds).x
    return weights
