import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

from curation.topics.classifier import Classifier, Examples, _solve, compete, corrections, spread
from curation.topics.documents import Documents
from curation.topics.odds import error_terms, probabilities
from curation.topics.ranking import emergence, newness, places


@pytest.fixture
def documents():
    """Ten on each of six subjects, and then one on the first two."""
    subjects = np.r_[np.repeat(np.eye(6), 10, axis=0), [[1, 1, 0, 0, 0, 0]]]
    points = normalize(np.c_[subjects, np.random.default_rng(0).normal(0, 0.05, (61, 40))]).astype(np.float32)
    return Documents(np.arange(61), points, sparse.csr_array(points))


def filed(documents, examples, accepted=()):
    odds = Classifier(documents, documents.ids.tolist(), accepted).log_odds(examples)
    return set(documents.ids[odds >= 0].tolist())


def test_a_report_gets_one_topic_several_or_none(documents):
    first, second, third = ({*range(start, start + 5)} for start in (0, 10, 20))
    for own, wanted in ((first, {*range(10), 60}), (second, {*range(10, 20), 60}), (third, {*range(20, 30)})):
        assert filed(documents, Examples(proposed=own), first | second | third) == wanted


def test_one_example_is_enough(documents):
    assert {*range(1, 10)} <= filed(documents, Examples(said={0: True})) <= {*range(10), 60}


def test_a_mention_files_a_report_and_an_excluding_word_keeps_one_out(documents):
    examples = Examples(proposed={0, 1, 2, 3, 4}, mentioning={*range(10, 20)}, excluded={4, 5})
    assert filed(documents, examples) == {*range(20), 60} - {4, 5}


def test_a_stray_member_of_a_candidate_is_not_filed(documents):
    assert filed(documents, Examples(proposed={*range(8), 30})) - {60} == {*range(10)}


def test_shared_solutions_serve_other_reports_until_the_examples_change(documents):
    sample, solutions, first = range(0, 60, 2), {}, Examples(proposed={0, 1, 2, 3})
    Classifier(documents.only({*sample, 1, 3, 59}), sample, (), solutions).log_odds(first)
    for examples, trained in ((first, 1), (Examples(proposed={0, 1, 2, 3}, mentioning={10}), 2)):
        odds = Classifier(documents, sample, (), solutions).log_odds(examples)
        assert len(solutions) == trained
        assert odds == pytest.approx(Classifier(documents, sample, ()).log_odds(examples), abs=1e-4)


def test_a_report_gets_the_score_that_it_would_have_had_without_itself():
    random = np.random.default_rng(0)
    points = random.normal(size=(12, 5))
    kernel, targets = points @ points.T, random.random(12) < 0.5
    before = np.full(9, 2.0)
    noise = np.array([2, 0.5, 2, 2, 1, 2, 2, 2, 2, 1, 0.25, 1])
    inverse, whole = np.linalg.inv(kernel[:9, :9] + np.diag(before)), kernel + np.diag(noise)
    duals, diagonal = _solve(inverse, kernel[:9, 9:], whole[9:, 9:], noise[:9] - before, targets)
    for at in range(12):
        rest = np.arange(12) != at
        refitted = kernel[at, rest] @ np.linalg.solve(whole[rest][:, rest], targets[rest])
        assert targets[at] - duals[at] / diagonal[at] == pytest.approx(refitted, abs=1e-4)


def test_checks_correct_the_odds_and_one_with_a_small_chance_counts_for_more():
    terms, truth = error_terms(np.zeros(400), np.zeros(400, bool)), np.arange(400) < 200
    shift, *_ = corrections(terms, truth, np.where(truth, 0.1, 0.4))
    assert probabilities(np.array(shift)) == pytest.approx(0.8, abs=0.01)
    assert not corrections(terms[:0], truth[:0], np.zeros(0)).any()


def test_rivals_share_a_report_unless_an_expert_has_spoken():
    odds = compete(np.arange(3), np.log(np.tile([6.0, 3.0], (3, 1))), [{1: False}, {2: True}])
    assert probabilities(odds) == pytest.approx(np.array([[0.6, 0.3], [0.6, 0.75], [0, 0.3]]), abs=1e-6)


def test_examples_are_thinned_where_there_are_many():
    assert spread({1: "a", 2: "a", 3: "a", 4: "a", 5: "b", 6: "ab", 7: ""}, most=5) == {1, 2, 5, 6, 7}


def test_a_candidate_gives_way_to_a_less_likely_one_if_its_subject_is_covered():
    directions = np.array([[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32)
    worth = places(np.array([0.9, 0.8, 0.5, 0.9]), np.array([0, 0, 0, 0.8]), directions)
    assert worth == pytest.approx([0.9, 0, 0.5, 0.18])


def test_only_a_subject_that_no_earlier_report_has_is_emerging(documents):
    fresh = newness(documents, {*range(50, 60), 0, 1, 10, 11})
    assert emergence([fresh[id_] for id_ in range(50, 60)]) == 1
    assert emergence([fresh[0], fresh[1]]) == 0
    assert newness(documents, set(range(61))) == {}
