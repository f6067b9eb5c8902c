"""Guided BERTopic."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from curation.text.encoding import Encoder
from curation.text.passages import Floats, Integers
from curation.topics.clustering import MeaningAndWords, SmallClusters
from curation.topics.documents import Documents
from curation.topics.library import (
    FEWEST_PHRASES,
    BERTopic,
    Embedder,
    keyword_weighting,
    phrases_of,
)
from curation.topics.telling import KEYWORDS_KEPT
from models.vocabulary import Clusterer

_SEPARATOR = "\x01"


@dataclass(frozen=True, slots=True)
class Cluster:
    """`rows` are its reports among the documents, and `points` are where they were clustered."""

    rows: Integers
    points: Floats
    keywords: list[str]


class _Guided(BERTopic):
    def _c_tf_idf(self, *arguments: Any, **options: Any) -> Any:
        # It would look for every keyword in a list of all the seeds. The weighting has them as a set.
        self.seed_topic_list = None
        return super()._c_tf_idf(*arguments, **options)

    def _save_representative_docs(self, documents: object) -> None:
        """Nothing reads them: the workspace knows how typical each report is."""


def discover(
    documents: Documents,
    phrases: list[list[str]],
    seeds: list[list[str]],
    encoder: Encoder,
    size: int,
    clusterer: Clusterer = Clusterer.WARD,
) -> list[Cluster]:
    if len({phrase for of_report in phrases for phrase in of_report}) < FEWEST_PHRASES:
        return []
    reducer = MeaningAndWords(documents.words)
    model = _Guided(
        # Without an embedding model, seeds are ignored in silence.
        embedding_model=Embedder(encoder),
        seed_topic_list=seeds or None,
        umap_model=reducer,
        hdbscan_model=SmallClusters(size, clusterer),
        vectorizer_model=CountVectorizer(analyzer=partial(phrases_of, separator=_SEPARATOR)),
        ctfidf_model=keyword_weighting({seed for of_topic in seeds for seed in of_topic}),
        top_n_words=KEYWORDS_KEPT,
    )
    texts = ["".join(phrase + _SEPARATOR for phrase in of_report) + _SEPARATOR for of_report in phrases]
    # Guided mode moves the embeddings that it is given.
    labels = np.array(model.fit_transform(texts, documents.vectors.copy())[0])
    clusters = []
    for label in np.unique(labels[labels >= 0]).tolist():
        rows = np.flatnonzero(labels == label)
        keywords = [str(word) for word, _ in model.get_topic(label) if word]
        clusters.append(Cluster(rows, reducer.points_[rows], keywords))
    return clusters
