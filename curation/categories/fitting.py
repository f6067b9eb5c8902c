"""Fitting a calibrated linear classifier, each category against the rest, to the terms of labelled reports."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import entr, expit, logit, softmax
from sklearn.naive_bayes import MultinomialNB

from curation.categories.model import Classifier, Terms, counted
from curation.errors import InputError
from curation.learning.logistic import Doubles, fit_logistic
from curation.learning.svm import linear_svm
from curation.text.passages import Floats, Integers
from curation.text.weighting import idf_of, weighted
from curation.topics.classifier import spread
from models.vocabulary import Learner

FEWEST_EXAMPLES = 3
_MOST_CATEGORIES = 500
_MOST_TERMS = 30_000
_FOLDS = 3
_CUTOFFS = np.arange(0.15, 0.51, 0.05)
_COST = 0.3
_SMOOTHING = 0.1
# The least-squares SVM solves for this many examples at most, shared equally among the categories.
_MOST_EXAMPLES = 3000
_SHARPNESS, _LEAST_TRUST = 6, 0.2


def fit(reports: Sequence[Terms], labels: Sequence[Sequence[str]], learner: Learner, most: int | None) -> Classifier:
    """Train a classifier on TF-IDF features, and calibrate it by cross-validation.

    `most` limits the terms that a category may use. A category with too few examples is left out.
    """
    categories = _categories(labels)
    truth = np.array([[category in given for category in categories] for given in labels])
    having = Counter(term for report in reports for term in report)
    vocabulary = np.array(sorted(term for term, count in having.most_common(_MOST_TERMS) if count > 1), np.int64)
    if not len(vocabulary):
        raise InputError("The labelled reports have no word in common to learn from.")
    idf = idf_of(counts := counted(reports, vocabulary))
    columns = weighted(counts, idf)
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
    return Classifier(categories, vocabulary, idf, weights * slopes, intercepts * slopes + shifts, cutoff)


def _categories(labels: Sequence[Sequence[str]]) -> list[str]:
    """Return the categories that have enough examples. Refuse too few categories, or too many."""
    sizes = Counter(category for given in labels for category in given)
    categories = sorted(category for category, size in sizes.items() if size >= FEWEST_EXAMPLES)
    if not 1 < len(categories) <= _MOST_CATEGORIES:
        raise InputError(
            f"Training needs 2 to {_MOST_CATEGORIES} categories with at least {FEWEST_EXAMPLES} reports each, and the "
            f"{len(labels):,} reports to train on have {len(categories):,}."
        )
    return categories


def _calibration(margins: Doubles, wanted: NDArray[np.bool_]) -> Doubles:
    """Return the slope and shift of Platt scaling. Its softened targets keep a few examples from giving certainty."""
    targets = np.where(wanted, (wanted.sum() + 1) / (wanted.sum() + 2), 1 / ((~wanted).sum() + 2))
    inputs = np.column_stack([margins, np.ones(len(margins))])
    return fit_logistic(inputs, targets, np.array([1, logit(targets.mean())]), np.inf, lowest=[0, None])


def _best_cutoff(confidences: Doubles, truth: NDArray[np.bool_]) -> float:
    """Return the confidence cut-off with the best micro-averaged F.

    It is below one half wherever the classifier is less than perfect.
    """

    def f(cutoff: float) -> float:
        given = confidences >= cutoff
        return float((given & truth).sum() / (given.sum() + truth.sum()))

    return float(max(_CUTOFFS[::-1], key=f))


def learn(
    columns: sparse.csr_array, truth: NDArray[np.bool_], learner: Learner, most: int | None
) -> tuple[Floats, Floats]:
    """Fit the linear models, and return their weights (terms by categories) and intercepts.

    The reports must come oldest first.
    """
    weights, intercepts = np.zeros((columns.shape[1], truth.shape[1]), np.float32), np.zeros(truth.shape[1], np.float32)
    told_apart = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
    if learner is not Learner.FILING:
        fit = _svm if learner is Learner.SVM else _naive_bayes
        for at in told_apart:
            chosen = by_information_gain(columns, truth[:, [at]], most)
            weights[chosen, at], intercepts[at] = fit(columns[:, chosen] if most else columns, truth[:, at])
    elif len(told_apart):
        # It solves for all categories at once, so they share their terms.
        chosen = by_information_gain(columns, truth, most)
        weights[np.ix_(chosen, told_apart)] = _as_topics_are_filed(columns[:, chosen], truth[:, told_apart])
    return weights, intercepts


def _svm(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> tuple[Floats, float]:
    svm = linear_svm(columns, wanted, C=_COST, class_weight="balanced", tol=0.01)
    return svm.coef_[0], float(svm.intercept_[0])


def _naive_bayes(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> tuple[Floats, float]:
    """Fit naive Bayes, and return its weights and intercept. The two classes count alike, whatever their sizes."""
    share = wanted.mean()
    bayes = MultinomialNB(alpha=_SMOOTHING).fit(columns, wanted, np.where(wanted, 0.5 / share, 0.5 / (1 - share)))
    return np.diff(bayes.feature_log_prob_, axis=0)[0], 0.0


def _as_topics_are_filed(columns: sparse.csr_array, truth: NDArray[np.bool_]) -> Floats:
    """Return weights from the classifier that files reports under topics.

    It takes a limited number of examples, so it gets the latest of each category.
    """
    rows = sorted(
        spread({row: np.flatnonzero(truth[row]).tolist() for row in reversed(range(len(truth)))}, _MOST_EXAMPLES)
    )
    examples = columns[rows]
    weights: Floats = examples.T @ example_weights((examples @ examples.T).toarray(), truth[rows].astype(np.float32))
    return weights


def information_gain(columns: sparse.csr_array, wanted: NDArray[np.bool_]) -> Doubles:
    """Return how many bits the presence of each term tells about whether a report is `wanted`."""
    rows, width = columns.shape
    having, both = (np.bincount(some.indices, minlength=width) for some in (columns, columns[np.flatnonzero(wanted)]))
    left = having * _entropy(both, having) + (rows - having) * _entropy(wanted.sum() - both, rows - having)
    gain: Doubles = _entropy(np.array(wanted.sum()), np.array(rows)) - left / rows
    return gain


def by_information_gain(columns: sparse.csr_array, truth: NDArray[np.bool_], most: int | None) -> Integers:
    """Return the `most` columns with the highest information gain (Yang and Pedersen, 1997), or all if it is None.

    The gain is summed over the categories in `truth`.
    """
    if most is None:
        return np.arange(columns.shape[1])
    gain = np.sum([information_gain(columns, wanted) for wanted in truth.T], axis=0)
    return np.sort(np.argsort(-gain, kind="stable")[:most])


def _entropy(part: Integers, whole: Integers) -> Doubles:
    share = part / np.maximum(whole, 1)
    bits: Doubles = (entr(share) + entr(1 - share)) / np.log(2)
    return bits


def example_weights(alike: Floats, truth: Floats) -> Floats:
    """Return each example's dual weight for each label, given the examples' similarities and true labels.

    Examples of rare labels count more, and those that the others contradict count less.
    """
    inverse = linalg.inv(alike + np.eye(len(truth), dtype=np.float32), assume_a="pos")
    left_out = truth - inverse @ truth / np.diag(inverse)[:, None]
    agreement = (softmax(_SHARPNESS * left_out, axis=1) * truth).sum(axis=1)
    rarity = (truth / truth.sum(axis=0)).max(axis=1)
    rarity[rarity == 0] = rarity[rarity > 0].mean()
    trust = rarity / rarity.mean() * (_LEAST_TRUST + np.where(truth.any(axis=1), agreement, 1))
    weights: Floats = linalg.cho_solve(linalg.cho_factor(alike + np.diag(1 / trust).astype(np.float32)), truth)
    return weights
