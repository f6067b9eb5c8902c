"""Sampling the topics' reports, and fitting BERTopic to the topics as they stand, so that its functions apply.

The sample's size is bounded, so a study's time does not grow with the history.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from babel.dates import get_month_names
from sklearn.feature_extraction.text import CountVectorizer
from sqlmodel import Session

from curation.errors import InputError
from curation.terms.lookup import rejected_among
from curation.text.corpus import Corpus
from curation.text.languages import LANGUAGES
from curation.text.passages import Floats
from curation.text.stored import read_reports
from curation.topics.documents import Documents
from curation.topics.library import (
    FEWEST_PHRASES,
    BaseCluster,
    BaseDimensionalityReduction,
    BERTopic,
    keyword_weighting,
    phrases_of,
)
from curation.topics.listing import spread
from curation.topics.phrases import Phrases, read_phrases
from curation.topics.scope import Scope, Subject, analysed_reports

OUTSIDE = -1
_CANDIDATES = 30
SEPARATOR = " ; "
# A sample has about 4,000 of the topics' reports, at least 20 a topic, and 500 outside them, to bound its time.
_IN_TOPICS, _OF_A_TOPIC, _OUTSIDE = 4000, 20, 500
_FEW = 200


class Fitted:
    """A BERTopic model fitted to a sample in manual mode, so that its topics are the sample's own.

    A report is one document for each topic that it is in. `rows` has each document's index in the sample's `topics`.
    """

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
        """Return BERTopic's number for each of the sample's `topics`. It numbers by size, and anew after a merge."""
        label_of = dict(zip(self.rows, self.model.topics_, strict=True))
        return [int(label_of[row]) for row in range(len(self.sample.topics))]

    def keywords(self, label: int) -> list[str]:
        if self.sample.phrases.is_multilingual:
            members = {id_ for id_, own in zip(self.reports, self.model.topics_, strict=True) if own == label}
            return self.sample.phrases.in_each_language(self.weights(label), members)
        return [str(word) for word, _ in self.model.get_topic(label) if word]

    def weights(self, label: int) -> dict[str, float]:
        """Return the c-TF-IDF of each phrase that counts for the topic, best first."""
        row = self.model.c_tf_idf_[label + bool(self.sample.outside)]
        pairs = zip(self._phrases[row.indices].tolist(), row.data.tolist(), strict=True)
        return {phrase: weight for phrase, weight in sorted(pairs, key=lambda one: (-one[1], one[0])) if weight > 0}

    def texts_of(self, reports: Iterable[int]) -> list[str]:
        return [as_text(self.sample.phrases.of_report[id_]) for id_ in reports]


def as_text(phrases: Iterable[str]) -> str:
    """Join a report's phrases into one document, which the model's vectorizer splits again."""
    return SEPARATOR.join(phrases) + SEPARATOR


@dataclass(frozen=True, slots=True)
class Sample:
    """The reports that topics are studied on.

    `members` has some reports of each of the `topics`, and `outside` some of none, to contrast keywords with.
    """

    topics: list[Subject]
    members: list[list[int]]
    outside: list[int]
    corpus: Corpus
    documents: Documents
    phrases: Phrases

    @classmethod
    def read(cls, session: Session, scope: Scope, whole: str | None = None, also: Iterable[int] = ()) -> Self:
        """Sample the reports of the topics that have any, and read the reports in `also` too.

        The topic `whole` gets as many reports as all the others together.
        """
        analysed = set(analysed_reports(session))
        reports = {topic.id: [id_ for id_ in topic.reports if id_ in analysed] for topic in scope.topics}
        if not (topics := [topic for topic in scope.topics if reports[topic.id]]):
            raise InputError("The topics' reports are still being analysed. Ask again once they are in.")
        each = max(_IN_TOPICS // len(topics), _OF_A_TOPIC)
        members = [spread(reports[topic.id], _IN_TOPICS if topic.id == whole else each) for topic in topics]
        outside = spread(sorted(analysed.difference(*reports.values())), _OUTSIDE)
        corpus = read_reports(session, set(also).union(outside, *members), word_vectors=False)
        return cls(topics, members, outside, corpus, Documents.of(corpus), _phrases(session, corpus))

    def vectors(self, reports: Sequence[int]) -> Floats:
        return self.documents.vectors[np.searchsorted(self.documents.ids, reports)]


def _phrases(session: Session, corpus: Corpus) -> Phrases:
    """Return each report's phrases that may be keywords: no rejected terms, and no month names."""
    found = read_phrases(session, corpus)
    rejected = rejected_among(session, {phrase for phrases in found.of_report.values() for phrase in phrases})
    # A phrase of one report says nothing of a topic, and c-TF-IDF would prize it for being rare.
    reports = Counter(phrase for phrases in found.of_report.values() for phrase in set(phrases))
    usable = {phrase for phrase, count in reports.items() if count > 1 or len(found.of_report) < _FEW}
    # Month names would be what sets every period apart.
    months = [name for code in LANGUAGES.keys() & corpus.languages for name in get_month_names(locale=code).values()]
    usable -= {*rejected, *months, *map(str.lower, months)}
    kept = {id_: [phrase for phrase in phrases if phrase in usable] for id_, phrases in found.of_report.items()}
    return replace(found, of_report=kept)
