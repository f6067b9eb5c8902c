"""Splitting a topic into parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.text.passages import Floats, Integers
from curation.text.stored import read_reports
from curation.topics.clustering import MeaningAndWords
from curation.topics.decisions import tidy_seeds
from curation.topics.documents import Documents
from curation.topics.keywords import KEYWORDS_SHOWN, distinct, typed_seeds
from curation.topics.lookup import accepted_by_name, name_key
from curation.topics.members import Filed, canonical_ids, expert_filings, filings
from curation.topics.phrases import keywords_by_keyness, read_phrases
from curation.topics.seeds import Mention, find_mentions, having
from curation.topics.steering.changes import Author, Step, free_name, label, live_topic
from curation.topics.steering.filing import pin
from curation.topics.steering.making import new_topic
from curation.topics.steering.reshaping import add_retirement, listed
from curation.topics.steering.results import Change
from models.bulk import insert_all
from models.steering import Action
from models.tables import Membership, Report, Topic
from models.vocabulary import Origin, Status

_FEWEST_IN_PART = 2
# A part's keywords are those that set it apart from this many of the latest reports, its siblings' included.
_BACKGROUND = 500


@dataclass(frozen=True, slots=True)
class Part:
    """One planned part of a topic that is to be split. `seeds` are the topic's that only this part has."""

    name: str | None
    keywords: list[str]
    members: list[Filed]
    seeds: list[str]
    is_named: bool


def plan(session: Session, id_or_name: str, count: int, by: Sequence[str]) -> list[Part]:
    """Return the parts that a topic would be split into, storing nothing.

    They are `count` clusters of similar reports, or one for each phrase of `by`, around the reports that mention it.
    """
    topic, by = live_topic(session, id_or_name, undecided=True), tidy_seeds(by)
    count, members = len(by) or count, {row.report_id: row for row in filings(session, _family(session, topic))}
    if count <= 1:
        raise InputError(f"A split makes two parts or more.{' Give a phrase for each.' if by else ''}")
    if len(members) < _FEWEST_IN_PART * count:
        raise InputError(f"{label(session, topic)!r} has {len(members)} reports, too few for {count} parts.")
    documents = Documents.of(read_reports(session, members, word_vectors=False))
    if len(np.unique(documents.vectors.round(2), axis=0)) < count:
        raise InputError(f"The reports of {label(session, topic)!r} are too much alike for {count} parts.")
    points = MeaningAndWords(documents.words).fit_transform(documents.vectors)
    seeds = typed_seeds(session, [topic]).get(topic.id, [])
    found = find_mentions(session, [*by, *seeds], members.keys())
    saying = {phrase: having(found, [phrase], Mention.AFFIRMED) for phrase in found}
    if by:
        mentions = np.array([np.isin(documents.ids, list(saying[phrase])) for phrase in by])
        labels = _around(points, mentions, by)
    else:
        labels = KMeans(count, n_init=10, random_state=0).fit_predict(points)
    groups = [documents.ids[labels == part].tolist() for part in range(count)]
    latest = session.exec(select(Report.id).order_by(col(Report.id).desc()).limit(_BACKGROUND))
    phrases = read_phrases(session, read_reports(session, {*members, *latest}, word_vectors=False))
    keywords, parts = keywords_by_keyness(list(groups), phrases), []
    holders = {seed: _holders(saying[seed], groups) for seed in seeds}
    for at, group in enumerate(groups):
        own = [seed for seed in seeds if holders[seed] == [at]]
        shared = [seed for seed in seeds if at in holders[seed] and seed not in own]
        of_siblings = {word for other in keywords[:at] + keywords[at + 1 :] for word in other[:KEYWORDS_SHOWN]}
        apart = distinct([word for word in keywords[at] if word not in of_siblings])
        said = [seed for seed in own if saying[seed]]
        name = by[at] if by else ", ".join(said[:2]) or (f"{topic.name}: {apart[0]}" if seeds and apart else None)
        # As a keyword, a seed that the parts share stays with them, and draws in none of each other's reports.
        words = [one for one in [*by[at : at + 1], *shared] if one not in own]
        words = words if seeds and (words or own) else keywords[at]
        parts.append(Part(name, words, [members[id_] for id_ in group], own, is_named=bool(by)))
    return parts


def _holders(saying: set[int], groups: list[list[int]]) -> list[int]:
    """Return the parts that mention a seed, or else the largest."""
    having_it = [at for at, group in enumerate(groups) if not saying.isdisjoint(group)]
    return having_it or [max(range(len(groups)), key=lambda at: len(groups[at]))]


def _family(session: Session, topic: Topic) -> dict[int, int]:
    """Map the topic's id, and the ids of those merged into it, to the topic's id."""
    return {topic.id: topic.id} | {id_: home for id_, home in canonical_ids(session).items() if home == topic.id}


def _around(points: Floats, mentions: NDArray[np.bool_], by: Sequence[str]) -> Integers:
    """Return each report's part: that of the only phrase it mentions, or else the nearest, favouring those it does."""
    alone = mentions & (mentions.sum(axis=0) == 1)
    for phrase, at_all, of_part in zip(by, mentions, alone, strict=True):
        if not at_all.any():
            raise InputError(f"No report of the topic mentions {phrase!r}.")
        if not of_part.any():
            cause = "every report of the topic that mentions it also mentions another of the phrases"
            raise InputError(f"No part can be made around {phrase!r}: {cause}.")
    labels: Integers = (normalize(alone @ points) @ normalize(points).T + 2 * alone + mentions).argmax(axis=0)
    return labels


def split(session: Session, author: Author, id_or_name: str, parts: list[Part]) -> Change:
    """Retire the topic and accept its parts, which keep all its reports, seeds, excluding words and filings."""
    whole, step = live_topic(session, id_or_name, undecided=True), Step(session, author, Action.SPLIT)
    taken = {key for key, topic in accepted_by_name(session).items() if topic is not whole}
    taken_out = [
        report for (report, _), belongs in expert_filings(session, _family(session, whole)).items() if not belongs
    ]
    names = []
    for part in parts:
        topic = new_topic(session, part.keywords, whole.id)
        topic.filed_from = whole.filed_from if whole.status is Status.ACCEPTED else None
        name = part.name or label(session, topic)
        name = free_name(session, name, whole) if part.is_named else name
        names.append(f"{name} ({topic.id})" if name_key(name) in taken else name)
        taken.add(name_key(names[-1]))
        seeds = [*part.seeds, *distinct(part.keywords)[:KEYWORDS_SHOWN]] if part.seeds else None
        step.accept(topic, names[-1], seeds, whole.excluding)
        pin(step, topic, (row.report_id for row in part.members if row.origin is Origin.EXPERT))
        pin(step, topic, taken_out, belongs=False)
        rows = (row._replace(topic_id=topic.id, origin=Origin.CLUSTER) for row in part.members)
        insert_all(session, Membership, (row._asdict() for row in rows))
    add_retirement(step, whole)
    return step.finish(f"Split “{label(session, whole)}” into {listed(names)}.")
