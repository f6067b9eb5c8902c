"""Discovering topics with guided BERTopic, and building the seeds that guide it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import softmax
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from curation.text.encoding import Encoder
from curation.text.passages import Floats, Integers
from curation.topics.clustering import MeaningAndWords, SmallClusters
from curation.topics.documents import Documents, similarity_rows
from curation.topics.library import (
    FEWEST_PHRASES,
    BERTopic,
    Embedder,
    keyword_weighting,
    phrases_of,
)
from curation.topics.phrases import KEYWORDS_KEPT, Phrases
from models.vocabulary import Clusterer

_SEPARATOR = "\x01"
_TERMS_PER_SEED = 10
# A term belongs to a topic if 2 of its reports use it, at 3 times the rate of other reports.
_FEWEST_REPORTS = 2
_OVER_REPRESENTED = 3
_MOST_FREE_TERMS = 2000
_RELATED = 0.5
# The topics share this many seed reports equally, so that the work does not grow with history.
_MOST_SEED_REPORTS = 2000
# A report's score for a topic is near 1 if it is like the seed reports. Below 0.15 it likelier belongs to none.
_SHARPNESS = 6
_NO_TOPIC = 0.15


class Seeds(NamedTuple):
    """What guides discovery: lists of seed words, and soft labels with a row per document and a column per topic."""

    words: list[list[str]]
    labels: Floats | None = None


@dataclass(frozen=True, slots=True)
class Cluster:
    """A cluster that BERTopic found. `rows` index the documents, and `points` are their reduced vectors."""

    rows: Integers
    points: Floats
    keywords: list[str]


class _Guided(BERTopic):
    soft_labels: Floats | None = None

    def _guided_topic_modeling(self, embeddings: Floats) -> tuple[Floats | None, Floats]:
        """Pull the embeddings towards the seed words as usual, but give the reducer the soft labels.

        BERTopic's own labels go to the few reports that are nearer to a list of words than to the mean report.
        """
        return self.soft_labels, super()._guided_topic_modeling(embeddings)[1]

    def _c_tf_idf(self, *arguments: Any, **options: Any) -> Any:
        # It would look for every keyword in a list of all the seeds. The weighting has them as a set.
        self.seed_topic_list = None
        return super()._c_tf_idf(*arguments, **options)

    def _save_representative_docs(self, documents: object) -> None:
        """Skip this step, since the workspace stores how typical each report is."""


def discover(
    documents: Documents,
    phrases: list[list[str]],
    seeds: Seeds,
    encoder: Encoder,
    size: int,
    clusterer: Clusterer = Clusterer.WARD,
    keywords: int = KEYWORDS_KEPT,
) -> list[Cluster]:
    """Cluster the documents with guided BERTopic, and return the clusters without the outliers.

    `phrases` has each document's possible keywords, and a cluster gets up to `keywords` of them. With too few phrases
    there are no clusters.
    """
    if len({phrase for of_report in phrases for phrase in of_report}) < FEWEST_PHRASES:
        return []
    reducer = MeaningAndWords(documents.words)
    model = _Guided(
        # Without an embedding model, seeds are ignored in silence.
        embedding_model=Embedder(encoder),
        seed_topic_list=seeds.words or None,
        umap_model=reducer,
        hdbscan_model=SmallClusters(size, clusterer),
        vectorizer_model=CountVectorizer(analyzer=partial(phrases_of, separator=_SEPARATOR)),
        ctfidf_model=keyword_weighting({seed for of_topic in seeds.words for seed in of_topic}),
    )
    # Its constructor warns of over 100, which is slow only with representation models.
    model.top_n_words, model.soft_labels = keywords, seeds.labels
    texts = ["".join(phrase + _SEPARATOR for phrase in of_report) + _SEPARATOR for of_report in phrases]
    # Guided mode moves the embeddings that it is given.
    labels = np.array(model.fit_transform(texts, documents.vectors.copy(), y=seeds.labels)[0])
    clusters = []
    for label in np.unique(labels[labels >= 0]).tolist():
        rows = np.flatnonzero(labels == label)
        best = [str(word) for word, _ in model.get_topic(label) if word]
        clusters.append(Cluster(rows, reducer.points_[rows], best))
    return clusters


def seeds_from(
    topics: Sequence[tuple[list[str], set[int]]], phrases: Phrases, documents: Documents, pool: Documents
) -> Seeds:
    """Return the seeds that decisions give for clustering the `pool`, which is some of the `documents`.

    `topics` gives each accepted topic's keywords and example reports.
    """
    return Seeds(seed_lists(topics, phrases, pool), _soft_labels([members for _, members in topics], documents, pool))


def _soft_labels(topics: list[set[int]], documents: Documents, pool: Documents) -> Floats | None:
    """Return each pool report's share in each topic, by kernel ridge regression on the topics' latest examples."""
    if not (topics := [members for members in topics if members]):
        return None
    each = max(_MOST_SEED_REPORTS // len(topics), 1)
    known, centre = (
        documents.only({id_ for ids in topics for id_ in sorted(ids)[-each:]}),
        documents.vectors.mean(axis=0),
    )
    truth = np.array([[id_ in members for members in topics] for id_ in known.ids.tolist()], np.float32)
    kernel = np.concatenate(list(similarity_rows(known, known, centre))) + np.eye(len(known), dtype=np.float32)
    weights = linalg.solve(kernel, truth, assume_a="pos")
    scores = np.concatenate([alike @ weights for alike in similarity_rows(pool, known, centre)])
    shares: Floats = softmax(_SHARPNESS * np.pad(scores, ((0, 0), (0, 1)), constant_values=_NO_TOPIC), axis=1)
    return shares[:, :-1]


def seed_lists(topics: Iterable[tuple[list[str], set[int]]], phrases: Phrases, pool: Documents) -> list[list[str]]:
    """Return a seed list for each accepted topic, and one for each group of related terms that no topic has.

    `topics` gives each topic's keywords and member reports.
    """
    reports_with: dict[str, set[int]] = defaultdict(set)
    terms_of = {report: phrases.terms.intersection(found) for report, found in phrases.of_report.items()}
    for report, terms in terms_of.items():
        for term in terms:
            reports_with[term].add(report)
    seeds, taken = [], set[str]()
    for keywords, members in topics:
        typical = _over_represented(terms_of, reports_with, members)
        seeds.append(list(dict.fromkeys([*keywords, *typical[:_TERMS_PER_SEED]])))
        taken.update(keywords, typical)
    in_pool = set(pool.ids.tolist())
    free = {term: reports & in_pool for term, reports in reports_with.items() if term not in taken}
    return [seed for seed in [*seeds, *_related_groups(free, pool)] if seed]


def _over_represented(terms_of: dict[int, set[str]], reports_with: dict[str, set[int]], members: set[int]) -> list[str]:
    """Return the terms that the members use far more often than other reports do, commonest first."""
    inside = Counter(term for report in members for term in terms_of.get(report, ()))
    others = max(len(terms_of) - len(members), 1)
    return [
        term
        for term, count in sorted(inside.items(), key=lambda pair: (-pair[1], pair[0]))
        if count >= _FEWEST_REPORTS
        and count / max(len(members), 1) >= _OVER_REPRESENTED * (len(reports_with[term]) - count) / others
    ]


def _related_groups(reports_with: dict[str, set[int]], pool: Documents) -> list[list[str]]:
    """Return groups of related terms: those whose reports' embeddings differ from the mean in the same direction."""
    recurring = (term for term, reports in reports_with.items() if len(reports) >= _FEWEST_REPORTS)
    terms = sorted(recurring, key=lambda term: (-len(reports_with[term]), term))[:_MOST_FREE_TERMS]
    if len(terms) <= 1:
        return []
    centred = pool.vectors - pool.vectors.mean(axis=0)
    rows = (np.searchsorted(pool.ids, sorted(reports_with[term])) for term in terms)
    leanings = normalize([centred[of_term].mean(axis=0) for of_term in rows])
    clusterer = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=1 - _RELATED)
    groups: dict[int, list[str]] = defaultdict(list)
    for term, group in zip(terms, clusterer.fit_predict(np.maximum(1 - leanings @ leanings.T, 0)), strict=True):
        groups[group].append(term)
    return [group[:_TERMS_PER_SEED] for group in groups.values() if len(group) > 1]
