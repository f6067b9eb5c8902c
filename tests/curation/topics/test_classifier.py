import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

from curation.topics.classifier import Classifier, spread
from curation.topics.documents import Documents
from curation.topics.ranking import emergence, newness, places


@pytest.fixture
def documents():
    """Ten on each of six subjects, and then one on the first two."""
    subjects = np.r_[np.repeat(np.eye(6), 10, axis=0), [[1, 1, 0, 0, 0, 0]]]
    points = normalize(np.c_[subjects, np.random.default_rng(0).normal(0, 0.05, (61, 40))]).astype(np.float32)
    return Documents(np.arange(61), points, sparse.csr_array(points))


def test_a_report_gets_one_label_several_or_none(documents):
    examples = {id_: ["abc"[id_ // 10]] for id_ in range(30) if id_ % 10 < 5}
    found = Classifier(documents, examples).predict(documents.only([7, 17, 45, 60]))
    assert {id_: sorted(dict(labels)) for id_, labels in found.items()} == {7: ["a"], 17: ["b"], 45: [], 60: ["a", "b"]}
    assert found[7][0][1] > 0.9


def test_a_mention_files_a_report_beside_its_best_label_unless_it_is_a_passing_one(documents):
    points = documents.vectors.copy()
    points[7] = normalize([points[7] + 0.3 * points[17]])[0]
    documents = Documents(documents.ids, points, sparse.csr_array(points))
    classifier = Classifier(documents, {id_: ["abc"[id_ // 10]] for id_ in range(30) if id_ % 10 < 5})
    assert [label for label, _ in classifier.predict(documents)[7]] == ["a"]
    found = classifier.predict(documents, {"b": {7, 27, *range(10, 20)}})
    assert [[label for label, _ in found[id_]] for id_ in (7, 27)] == [["a", "b"], ["c"]]


def test_one_example_of_one_label_is_enough(documents):
    found = Classifier(documents, {0: ["a"]}).predict(documents.only(range(60)))
    assert {id_ for id_, labels in found.items() if labels} == set(range(10))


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
