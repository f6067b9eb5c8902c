from unittest.mock import patch

import numpy as np
import pytest
from scipy.stats import vonmises_fisher
from sklearn.metrics import adjusted_rand_score

from curation import Workspace
from curation.settings import write_setting
from curation.topics.clustering import SmallClusters, log_density, spherical_k_means, von_mises_fisher
from models.vocabulary import Clusterer


def drawn(directions, concentrations, sizes):
    parts = zip(directions, concentrations, sizes, strict=True)
    points = [vonmises_fisher(direction, tight).rvs(size, random_state=size) for direction, tight, size in parts]
    return np.vstack(points).astype(np.float32), np.repeat(np.arange(len(sizes)), sizes)


def test_k_means_goes_by_direction_and_not_by_length():
    points, truth = drawn(np.eye(10)[:3], [80] * 3, [30, 40, 50])
    stretched = points * np.random.default_rng(0).choice([0.01, 100], (len(points), 1))
    assert adjusted_rand_score(truth, spherical_k_means(stretched, 3)) == 1


@pytest.mark.parametrize(("dimensions", "concentration"), [(3, 2.0), (100, 5.0), (100, 40_000.0)])
def test_the_density_is_scipys(dimensions, concentration):
    direction = np.eye(dimensions)[0]
    points = vonmises_fisher(direction, concentration).rvs(5, random_state=0)
    ours = log_density(points, direction[None], np.array([concentration]))[:, 0]
    assert ours == pytest.approx(vonmises_fisher(direction, concentration).logpdf(points))


def test_the_mixture_tells_a_tight_cluster_from_a_loose_one_beside_it_where_k_means_cannot():
    near = np.r_[np.cos(0.6), np.sin(0.6), np.zeros(18)]
    points, truth = drawn([np.eye(20)[0], near], [150, 20], [600, 1400])
    mixture = von_mises_fisher(points, 2)
    order = np.argsort(mixture.weights)
    assert mixture.weights[order] == pytest.approx([0.3, 0.7], abs=0.02)
    assert mixture.concentrations[order] == pytest.approx([150, 20], rel=0.1)
    assert adjusted_rand_score(truth, mixture.labels) > 0.9 > adjusted_rand_score(truth, spherical_k_means(points, 2))


@pytest.mark.parametrize("clusterer", Clusterer)
def test_fewer_different_points_than_clusters_and_a_point_without_direction_are_borne(clusterer):
    points = np.repeat(np.r_[np.eye(4)[:2], np.zeros((1, 4))], [20, 20, 1], axis=0).astype(np.float32)
    labels = SmallClusters(4, clusterer).fit(points).labels_
    assert set(labels[:20]) & set(labels[20:40]) <= {-1}


def test_discovery_uses_the_clusterer_that_is_set(tmp_path, sample, workspace):
    write_setting(tmp_path / "set", "clusterer", "von-mises-fisher")
    other = Workspace.open(tmp_path / "set")
    with patch("curation.topics.clustering.von_mises_fisher", wraps=von_mises_fisher) as watched:
        other.ingest(sample[:1])
    found, by_ward = ({frozenset(topic.report_ids) for topic in one.topics()} for one in (other, workspace))
    assert watched.called
    # The sample's subjects are so far apart that every method should find them.
    assert found == by_ward
