import numpy as np
import pytest

from curation.insight.diversity import centroid_distance, inverted_rbo, overall, pairwise_distance, rank_biased_overlap


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("abc", 1),
        ("xyz", 0),
        ("", 0),
        # The lists agree by 0/1, 2/2 and 2/3: 0.1 * (0 + 0.9 + 0.81 * 2/3) + 0.729 * 2/3.
        ("bax", 0.63),
        # 1/1, 1/2 and 1/3: 0.1 * (1 + 0.45 + 0.27) + 0.243.
        ("axy", 0.415),
        # 0, 0 and 1/3: 0.1 * 0.27 + 0.243.
        ("xyc", 0.27),
    ],
)
def test_rank_biased_overlap_on_worked_cases(second, expected):
    assert rank_biased_overlap(list("abc"), list(second)) == pytest.approx(expected)


def test_a_topic_scores_its_mean_distance_from_the_others():
    scores = inverted_rbo([list("abc"), list("bax"), list("pqr"), []])
    assert scores[:3] == pytest.approx([(0.37 + 1) / 2, (0.37 + 1) / 2, 1])
    assert np.isnan(scores[3])
    assert overall(scores) == pytest.approx((0.37 + 1 + 1) / 3)


def test_embedding_distances_on_a_worked_case():
    vectors = {"east": np.array([1.0, 0]), "north": np.array([0, 1.0]), "west": np.array([-1.0, 0])}
    topics = [["east", "north"], ["north", "west"]]
    assert pairwise_distance(topics, vectors) == pytest.approx([(1 + 2 + 0 + 1) / 4] * 2)
    assert centroid_distance(topics[:1] * 2, vectors) == pytest.approx([0, 0])
    assert centroid_distance(topics, vectors) == pytest.approx([1, 1])


@pytest.mark.parametrize("topics", [[], [["pump"]], [[], []]])
def test_nothing_to_compare_with_gives_no_score(topics):
    assert overall(inverted_rbo(topics)) is None
    assert overall(pairwise_distance(topics, {"pump": np.ones(2)})) is None
