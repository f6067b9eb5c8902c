"""Splitting a topic into parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sqlmodel import Session

from curation.errors import InputError
from curation.text.passages import Floats, Integers
from curation.text.search import matching
from curation.text.stored import read_reports
from curation.topics.clustering import MeaningAndWords
from curation.topics.decisions import tidy_seeds
from curation.topics.documents import Documents
from curation.topics.lookup import accepted_by_name, name_key
from curation.topics.members import Filed, expert_filings, filings, homes
from curation.topics.phrases import keywords_by_keyness, read_phrases
from curation.topics.steering.changes import Author, Step, free_name, label, live_topic
from curation.topics.steering.filing import pin
from curation.topics.steering.making import new_topic
from curation.topics.steering.reshaping import add_retirement, listed
from curation.topics.steering.results import Change
from models.bulk import insert_all
from models.search import Searched
from models.steering import Action
from models.tables import Membership, Topic
from models.vocabulary import Origin, Status

_FEWEST_IN_PART = 2
# A report that the model filed less surely than this does not become an example of its part.
_SURE = 0.5


@dataclass(frozen=True, slots=True)
class Part:
    """One planned part of a topic that is to be split."""

    name: str | None
    keywords: list[str]
    members: list[Filed]


def plan(session: Session, id_or_name: str, count: int, by: Sequence[str]) -> list[Part]:
    """Return the parts that a topic would be split into, storing nothing.

    They are `count` clusters of similar reports, or one for each phrase of `by`, around the reports that mention it.
    """
    topic, by = live_topic(session, id_or_name, undecided=True), tidy_seeds(by)
    count, members = len(by) or count, {row.report_id: row for row in filings(session, _family(session, topic))}
    if count <= 1:
        raise InputError("A split makes two parts or more.")
    if len(members) < _FEWEST_IN_PART * count:
        raise InputError(f"{label(session, topic)!r} has {len(members)} reports, too few for {count} parts.")
    corpus = read_reports(session, members, word_vectors=False)
    documents = Documents.of(corpus)
    if len(np.unique(documents.vectors.round(2), axis=0)) < count:
        raise InputError(f"The reports of {label(session, topic)!r} are too much alike for {count} parts.")
    points = MeaningAndWords(documents.words).fit_transform(documents.vectors)
    if by:
        mentions = np.array([np.isin(documents.ids, list(matching(session, Searched.REPORTS, one))) for one in by])
        labels = _around(points, mentions, by)
    else:
        labels = KMeans(count, n_init=10, random_state=0).fit_predict(points)
    groups = [documents.ids[labels == part].tolist() for part in range(count)]
    keywords = keywords_by_keyness(list(groups), read_phrases(session, corpus).of_report)
    return [Part(by[at] if by else None, keywords[at], [members[id_] for id_ in groups[at]]) for at in range(count)]


def _family(session: Session, topic: Topic) -> dict[int, int]:
    """Map the topic's id, and the ids of those merged into it, to the topic's id."""
    return {topic.id: topic.id} | {id_: home for id_, home in homes(session).items() if home == topic.id}


def _around(points: Floats, mentions: NDArray[np.bool_], by: Sequence[str]) -> Integers:
    """Return each report's part: that of the only phrase it mentions, or else the nearest, favouring those it does."""
    alone = mentions & (mentions.sum(axis=0) == 1)
    for phrase, of_part in zip(by, alone, strict=True):
        if not of_part.any():
            raise InputError(f"None of the topic's reports mentions {phrase!r} and no other of the phrases.")
    labels: Integers = (normalize(alone @ points) @ normalize(points).T + 2 * alone + mentions).argmax(axis=0)
    return labels


def split(session: Session, author: Author, id_or_name: str, parts: list[Part]) -> Change:
    """Retire the topic and accept its parts. An expert's filing of a report carries over to its part."""
    whole, step = live_topic(session, id_or_name, undecided=True), Step(session, author, Action.SPLIT)
    taken = {key for key, topic in accepted_by_name(session).items() if topic is not whole}
    taken_out = [
        report for (report, _), belongs in expert_filings(session, _family(session, whole)).items() if not belongs
    ]
    names = []
    for part in parts:
        topic = new_topic(session, part.keywords, whole.id)
        topic.filed_from = whole.filed_from if whole.status is Status.ACCEPTED else None
        name = free_name(session, part.name, whole) if part.name else label(session, topic)
        names.append(f"{name} ({topic.id})" if name_key(name) in taken else name)
        taken.add(name_key(names[-1]))
        step.accept(topic, names[-1], None)
        pin(step, topic, (row.report_id for row in part.members if row.origin is Origin.EXPERT))
        pin(step, topic, taken_out, belongs=False)
        surest = max(row.confidence for row in part.members)
        rows = (
            row._replace(topic_id=topic.id, origin=Origin.CLUSTER if _is_example(row, surest) else Origin.MODEL)
            for row in part.members
        )
        insert_all(session, Membership, (row._asdict() for row in rows))
    add_retirement(step, whole)
    return step.finish(f"Split “{label(session, whole)}” into {listed(names)}.")


def _is_example(row: Filed, surest: float) -> bool:
    return row.origin is not Origin.MODEL or row.confidence >= min(_SURE, surest)
