import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from curation.learning.scoring import Features, Scorer, cutoff
from curation.learning.svm import Examples, train


def drawn(count, seed):
    random = np.random.default_rng(seed)
    dense = random.normal(size=(count, 5)).astype(np.float32)
    chance = expit(2 * dense[:, 0] - 2)
    features = Features(dense, sparse.csr_array((count, 0), dtype=np.float32), np.zeros(count, np.float32))
    return features, random.random(count) < chance, chance


@pytest.mark.parametrize("count", [2000, 30_000])
def test_scores_are_probabilities(count):
    features, accepted, _ = drawn(count, seed=0)
    later, _, chance = drawn(1000, seed=1)
    scorer = Scorer.unpack(train(Examples.plain(features, accepted), cost=0.1).pack())
    assert np.abs(scorer.scores(later) - chance).mean() < 0.03


def test_two_decisions_are_enough_to_follow():
    features, *_ = drawn(2, seed=0)
    good, bad = train(Examples.plain(features, np.array([True, False])), cost=0.1).scores(features)
    assert good > bad


def test_the_queue_tempers_high_scores_and_raises_low_ones_while_decisions_are_few():
    features = Features(np.zeros((2, 1), np.float32), sparse.csr_array((2, 0)), np.log([1 / 9, 99]))
    scorer = Scorer(np.zeros(1), np.zeros(1))
    early, late = (Scorer.unpack(scorer.for_the_queue(count).pack()).scores(features) for count in (50, 10**6))
    assert early == pytest.approx([0.17, 0.97], abs=0.01)
    assert late == pytest.approx([0.10, 0.96], abs=0.01)


def test_the_cutoff_covers_the_target_share_of_expected_terms():
    scores = np.array([0.1, 0.9, 0.4, 0.6])
    assert [cutoff(scores, target) for target in (0.25, 0.6, 0.75)] == [0.9, 0.6, 0.4]
    assert [cutoff(scores, 0.75, found) for found in (2, 5, 9)] == [0.6, 0.9, 1.0]
