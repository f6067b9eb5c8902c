"""The reports that topics are studied on. Their number is bounded, so a study's time does not grow with history."""

import calendar
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sqlmodel import Session

from curation.errors import InputError
from curation.insight.scope import Scope, Subject, analysed_reports
from curation.terms.decisions import rejected_among
from curation.text.corpus import Corpus
from curation.text.passages import Floats
from curation.text.stored import read_reports
from curation.topics.documents import Documents
from curation.topics.listing import spread
from curation.topics.phrases import Phrases
from curation.topics.telling import read_phrases

_IN_TOPICS, _OF_A_TOPIC, _OUTSIDE = 4000, 20, 500
_FEW = 200
# They would be what sets every period apart.
_MONTHS = {name.lower() for name in calendar.month_name}


@dataclass(frozen=True, slots=True)
class Sample:
    """`members` has some reports of each of the `topics`, and `outside` some of none, to contrast keywords with."""

    topics: list[Subject]
    members: list[list[int]]
    outside: list[int]
    corpus: Corpus
    documents: Documents
    phrases: Phrases

    @classmethod
    def read(cls, session: Session, scope: Scope, whole: str | None = None, also: Iterable[int] = ()) -> Self:
        """The topic `whole` gets as many reports as all the others together. Topics without any are left out."""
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
    found = read_phrases(session, corpus)
    rejected = rejected_among(session, {phrase for phrases in found.of_report.values() for phrase in phrases})
    # A phrase of one report says nothing of a topic, and c-TF-IDF would prize it for being rare.
    reports = Counter(phrase for phrases in found.of_report.values() for phrase in set(phrases))
    usable = {phrase for phrase, count in reports.items() if count > 1 or len(found.of_report) < _FEW}
    usable -= rejected | _MONTHS
    kept = {id_: [phrase for phrase in phrases if phrase in usable] for id_, phrases in found.of_report.items()}
    return Phrases(kept, found.terms)
