from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import mutual_info_score, precision_recall_fscore_support

from curation import InputError
from curation.categories.assigning import assignments
from curation.categories.fitting import fit, information_gain
from curation.categories.model import Classifier
from curation.categories.results import mean_f, pooled, scores_of
from models.vocabulary import Learner

NAMES = ["fire", "leak", "noise"]


def drawn(count, seed, slips=0.0):
    """Term 0, 1 or 2 tells of the category in that place, and the rest is chatter."""
    random = np.random.default_rng(seed)
    truth = random.random((count, 3)) < 0.3
    truth[np.arange(count), random.integers(3, size=count)] = True
    told = truth ^ (random.random(truth.shape) < slips)
    reports = [Counter([*np.flatnonzero(row).tolist() * 2, *random.integers(3, 60, 8).tolist()]) for row in told]
    return reports, [[NAMES[at] for at in np.flatnonzero(row)] for row in truth]


def test_information_gain_is_the_mutual_information_of_presence_and_label():
    random = np.random.default_rng(0)
    dense, wanted = random.poisson([0, 0.2, 1, 50], (80, 4)), random.random(80) < 0.3
    expected = [mutual_info_score(column > 0, wanted) / np.log(2) for column in dense.T]
    assert information_gain(sparse.csr_array(dense), wanted) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("learner", Learner)
def test_a_report_gets_several_categories_from_the_terms_that_were_selected(learner):
    trained = fit(*drawn(200, 0), learner, 5)
    assert np.count_nonzero(trained.weights, axis=0).tolist() == [5, 5, 5]
    assert trained.vocabulary[trained.weights.argmax(axis=0)].tolist() == [0, 1, 2]
    stored = Classifier.unpack(trained.categories, trained.pack(), trained.cutoff)
    both, one = stored.confidences([{0: 2, 2: 2, 9: 1, 10**15: 1}, {1: 2, 9: 1}])
    assert (sorted(stored.given(both)), stored.given(one)) == ([0, 2], [1])


def test_where_each_report_had_one_label_each_gets_one():
    trained = fit([{at % 2: 1, 5: 1} for at in range(20)], [[NAMES[at % 2]] for at in range(20)], Learner.SVM, None)
    assert [len(trained.given(row)) for row in trained.confidences([{0: 1, 1: 1}, {}])] == [1, 1]


def test_the_scores_are_scikit_learns():
    trained, (reports, labels) = fit(*drawn(200, 0, 0.15), Learner.SVM, None), drawn(100, 1, 0.15)
    counts = {name: Counter() for name in NAMES}
    for _, category, outcome, _ in assignments(trained, dict(enumerate(reports)), dict(enumerate(labels))):
        counts[category][outcome] += 1
    truth = [[name in own for name in NAMES] for own in labels]
    given = [[at in trained.given(row) for at in range(3)] for row in trained.confidences(reports)]
    ours = sorted(scores_of(counts), key=lambda score: score.category)
    theirs = np.transpose(precision_recall_fscore_support(truth, given)[:3])
    assert np.array([[score.precision, score.recall, score.f] for score in ours]) == pytest.approx(theirs)
    assert mean_f(ours) == pytest.approx(theirs[:, 2].mean())
    assert 0.7 < pooled(counts).f == pytest.approx(precision_recall_fscore_support(truth, given, average="micro")[2])


@pytest.mark.parametrize(
    ("reports", "labels", "cause"),
    [
        ([{1: 1}] * 5, [["a"]] * 3 + [["b"]] * 2, "at least 3 reports each, and the 5 reports to train on have 1"),
        ([{at: 1} for at in range(6)], [["a"], ["b"]] * 3, "no word in common"),
    ],
)
def test_too_little_to_learn_from_is_named(reports, labels, cause):
    with pytest.raises(InputError, match=cause):
        fit(reports, labels, Learner.SVM, None)
