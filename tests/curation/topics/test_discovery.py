import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from curation.text.analysers import analyser_for
from curation.topics.clustering import MeaningAndWords
from curation.topics.discovery import Seeds, discover, seed_lists, seeds_from
from curation.topics.documents import Documents
from curation.topics.phrases import Phrases


def test_a_term_joins_the_topic_where_it_is_over_represented_and_related_others_form_a_seed():
    phrases = [["seal", "alarm"], ["seal", "alarm"], ["cell", "charger", "alarm"], ["cell", "charger"], ["alarm"], []]
    vectors = np.repeat(np.eye(3, dtype=np.float32), 2, axis=0)
    pool = Documents(np.arange(6), vectors, sparse.csr_array(vectors))
    found = Phrases(dict(enumerate(phrases)), {"seal", "alarm", "cell", "charger"})
    assert seed_lists([(["pump"], {0, 1})], found, pool) == [["pump", "seal"], ["cell", "charger"]]


def test_seed_reports_make_clusters_follow_the_experts_topics(workspace):
    """Reports differ most by equipment, and the experts' topics are causes, each with many wordings."""
    chance, count, causes = np.random.default_rng(0), 400, 4
    cause, equipment = np.arange(count) % causes, chance.integers(20, size=count)
    wordings = sum(np.eye(24)[6 * cause + chance.integers(6, size=count)] for _ in range(2))
    words = normalize(np.hstack([wordings, 1.5 * np.eye(20)[equipment]])).astype(np.float32)
    encoder = analyser_for(workspace.settings).encoder
    vectors = normalize(words @ chance.normal(size=(44, encoder.queries(["a"]).shape[1]))).astype(np.float32)
    documents = Documents(np.arange(count), vectors, sparse.csr_array(words))
    pool, phrases = documents.only(range(200, count)), [[f"part {one}"] for one in equipment[200:]]
    topics = [([f"cause {one}"], set(range(one, 200, causes))) for one in range(causes)]

    def share_of_pure(seeds):
        groups = [cause[pool.ids[cluster.rows]] for cluster in discover(pool, phrases, seeds, encoder, 12)]
        return np.mean([np.bincount(group).max() >= 0.6 * len(group) for group in groups])

    seeds = seeds_from(topics, Phrases({}, set()), documents, pool)
    assert share_of_pure(seeds) > 0.9 > 0.5 > share_of_pure(Seeds([]))


def test_an_accepted_topics_reports_guide_the_next_batchs_reducer(workspace, sample, answer, about, monkeypatch):
    given, reduce = [], MeaningAndWords.fit_transform
    monkeypatch.setattr(MeaningAndWords, "fit_transform", lambda *all_, y: given.append(y) or reduce(*all_, y))
    answer(workspace, about(workspace, "seal"), "accept")
    workspace.ingest(sample[1:2])
    (labels,) = given
    assert labels.shape[1] == 1
    assert labels.max() > labels.min() + 0.1
