"""BERTopic, fitted to the topics as they stand (its manual mode), so that its own functions can work on them."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from curation.errors import InputError
from curation.insight.sample import Sample
from curation.topics.library import (
    FEWEST_PHRASES,
    BaseCluster,
    BaseDimensionalityReduction,
    BERTopic,
    keyword_weighting,
    phrases_of,
)

OUTSIDE = -1
_CANDIDATES = 30
SEPARATOR = " ; "


class Fitted:
    """Its documents are pairs of a report and a topic. `rows` has each one's place in the sample's `topics`."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        groups = [*enumerate(sample.members), (OUTSIDE, sample.outside)]
        self.rows = [row for row, reports in groups for _ in reports]
        self.reports = [report for _, reports in groups for report in reports]
        self.texts = self.texts_of(self.reports)
        if len({phrase for id_ in self.reports for phrase in sample.phrases.of_report[id_]}) < FEWEST_PHRASES:
            raise InputError("The topics' reports have hardly a word that could be a keyword.")
        self.model = BERTopic(
            # For English, it would delete hyphens, accents and the separator.
            language=None,
            umap_model=BaseDimensionalityReduction(),
            hdbscan_model=BaseCluster(),
            vectorizer_model=CountVectorizer(
                tokenizer=partial(phrases_of, separator=SEPARATOR.strip()), token_pattern=None, lowercase=False
            ),
            ctfidf_model=keyword_weighting(),
            top_n_words=_CANDIDATES,
        )
        # What all reports share would make all topics look alike.
        centre = sample.documents.vectors.mean(axis=0)
        self.model.fit(self.texts, sample.vectors(self.reports) - centre, y=np.array(self.rows))
        self._phrases = self.model.vectorizer_model.get_feature_names_out()

    @property
    def labels(self) -> list[int]:
        """BERTopic's number for each of the sample's `topics`. It numbers them by size, and again after a merge."""
        label_of = dict(zip(self.rows, self.model.topics_, strict=True))
        return [int(label_of[row]) for row in range(len(self.sample.topics))]

    def keywords(self, label: int) -> list[str]:
        return [str(word) for word, _ in self.model.get_topic(label) if word]

    def weights(self, label: int) -> dict[str, float]:
        """The c-TF-IDF of each phrase that counts for the topic, best first."""
        row = self.model.c_tf_idf_[label + bool(self.sample.outside)]
        pairs = zip(self._phrases[row.indices].tolist(), row.data.tolist(), strict=True)
        return {phrase: weight for phrase, weight in sorted(pairs, key=lambda one: (-one[1], one[0])) if weight > 0}

    def texts_of(self, reports: Iterable[int]) -> list[str]:
        return [as_text(self.sample.phrases.of_report[id_]) for id_ in reports]


def as_text(phrases: Iterable[str]) -> str:
    return SEPARATOR.join(phrases) + SEPARATOR
