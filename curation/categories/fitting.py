"""Training a classifier on the terms of labelled reports."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from curation.categories.learners import learn
from curation.categories.model import Classifier, Terms, counted
from curation.errors import InputError
from curation.learning.svm import Doubles
from curation.text.weighting import rarities, weighted
from models.vocabulary import Learner

FEWEST_EXAMPLES = 3
_MOST_CATEGORIES = 500
_MOST_TERMS = 30_000
_FOLDS = 3
_CUTOFFS = np.arange(0.15, 0.51, 0.05)


def fit(reports: Sequence[Terms], labels: Sequence[Sequence[str]], learner: Learner, most: int | None) -> Classifier:
    """With `most`, a category has only that many terms. A category with too few examples is left out."""
    categories = _categories(labels)
    truth = np.array([[category in given for category in categories] for given in labels])
    having = Counter(term for report in reports for term in report)
    vocabulary = np.array(sorted(term for term, count in having.most_common(_MOST_TERMS) if count > 1), np.int64)
    if not len(vocabulary):
        raise InputError("The labelled reports have no word in common to learn from.")
    rarity = rarities(counts := counted(reports, vocabulary))
    columns = weighted(counts, rarity)
    # A margin is no probability. Those of reports that a model did not see show what it is worth.
    margins, folds = np.zeros(truth.shape), np.arange(len(truth)) % _FOLDS
    for fold in range(_FOLDS):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        weights, intercepts = learn(columns[seen], truth[seen], learner, most)
        margins[unseen] = columns[unseen] @ weights + intercepts
    slopes, shifts = np.array([_calibration(*pair) for pair in zip(margins.T, truth.T, strict=True)], np.float32).T
    several = any(len(given) > 1 for given in labels)
    cutoff = _best_cutoff(expit(margins * slopes + shifts), truth) if several else None
    weights, intercepts = learn(columns, truth, learner, most)
    return Classifier(categories, vocabulary, rarity, weights * slopes, intercepts * slopes + shifts, cutoff)


def _categories(labels: Sequence[Sequence[str]]) -> list[str]:
    sizes = Counter(category for given in labels for category in given)
    categories = sorted(category for category, size in sizes.items() if size >= FEWEST_EXAMPLES)
    if not 1 < len(categories) <= _MOST_CATEGORIES:
        raise InputError(
            f"It takes from 2 to {_MOST_CATEGORIES} categories with at least {FEWEST_EXAMPLES} reports each, and the "
            f"{len(labels):,} reports to train on have {len(categories):,}."
        )
    return categories


def _calibration(margins: Doubles, wanted: NDArray[np.bool_]) -> Doubles:
    """Platt's slope and shift. His softened targets keep a few examples from giving certainty."""
    targets = np.where(wanted, (wanted.sum() + 1) / (wanted.sum() + 2), 1 / ((~wanted).sum() + 2))
    inputs = np.column_stack([margins, np.ones(len(margins))])

    def loss(values: Doubles) -> tuple[float, Doubles]:
        odds = inputs @ values
        return np.sum(np.logaddexp(0, odds) - odds * targets), inputs.T @ (expit(odds) - targets)

    found: Doubles = minimize(loss, [1, logit(targets.mean())], jac=True, bounds=[(0, None), (None, None)]).x
    return found


def _best_cutoff(confidences: Doubles, truth: NDArray[np.bool_]) -> float:
    """By F over all categories. It is below one half wherever the classifier is less than perfect."""

    def f(cutoff: float) -> float:
        given = confidences >= cutoff
        return float((given & truth).sum() / (given.sum() + truth.sum()))

    return float(max(_CUTOFFS[::-1], key=f))
