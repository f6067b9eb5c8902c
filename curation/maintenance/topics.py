"""Updating topics when some of their reports are removed, or all are analysed again."""

from collections import defaultdict
from collections.abc import Iterable, Set
from typing import Any

import numpy as np
from sqlmodel import Session, col, select

from curation.ids import public_id
from curation.reports.rules import ignored_in
from curation.text.passages import pack_vector
from curation.text.search import matching, words_in_order
from curation.text.stored import read_reports
from curation.topics.members import SMALLEST_TOPIC, canonical_ids, proposed_members
from models.bulk import select_in, update_all
from models.database import Database
from models.search import Searched
from models.snapshots import Supersession
from models.steering import Capture, ExpertFiling
from models.tables import Membership, Passage, Report, Topic
from models.vocabulary import Kind, Status

_TIES: list[Any] = [Membership, ExpertFiling, Capture]
_MOST_READ = 500


def forget_members(session: Session, gone: Set[int]) -> set[int]:
    """Update the topics that had any of these reports, and return their ids.

    Keywords are trimmed, and a candidate left too small is superseded. None is deleted, since an answer about it may be
    on its way.
    """
    ids = trim_keywords(session, gone, gone)
    for id_, members in proposed_members(session, ids).items():
        if not gone.isdisjoint(members) and len(set(members) - gone) < SMALLEST_TOPIC:
            supersede([session.get_one(Topic, id_)])
    return ids


def trim_keywords(session: Session, changed: Set[int], gone: Set[int] = frozenset()) -> set[int]:
    """Drop each keyword that none of its topic's reports has now, and return the topics of the changed reports."""
    ids = {id_ for table in _TIES for (id_,) in select_in(session, select(table.topic_id), table.report_id, changed)}
    ids |= {home for id_, home in canonical_ids(session).items() if id_ in ids}
    members, ignored = proposed_members(session, ids), ignored_in(session)
    for topic in (session.get_one(Topic, id_) for id_ in sorted(ids)):
        # A candidate's keywords come from its own members, and those of an expert's topic from whatever is in it.
        sources = set(members[topic.id]) or _tied_to(session, topic)
        if changed.isdisjoint(sources):
            continue
        # Not from their passages, which an unfinished rebuild may not have made again.
        left = select(Report).where(col(Report.id).in_(sorted(sources - gone)[:_MOST_READ]))
        texts = defaultdict[str, str](str)
        for report in session.exec(left):
            texts[report.language] += _plain(ignored.without_passages(report.content), report.language) + "\n"
        topic.keywords = [one for one in topic.keywords if any(_plain(one, code) in texts[code] for code in texts)]
    return ids


def withdraw_candidates(session: Session, batch_id: int, next_batch_id: int | None) -> None:
    """Take back the candidates of a batch that goes, and offer again those that they had superseded.

    The next batch, if there is one, takes over those that are left, since it did not propose them a second time.
    """
    undecided = col(Topic.status).in_([Status.PENDING, Status.SUPERSEDED])
    own = session.exec(select(Topic).where(Topic.batch_id == batch_id, undecided)).all()
    if next_batch_id is None:
        supersede(own)
    for topic in own:
        topic.batch_id = next_batch_id
    standing = col(Topic.status).not_in([Status.SUPERSEDED, Status.REJECTED])
    since = session.exec(select(Topic.id).where(col(Topic.batch_id) >= batch_id, standing))
    regrouped = set[int]().union(*proposed_members(session, since.all()).values())
    query = select(Topic).join(Supersession).where(Supersession.batch_id == batch_id)
    replaced = {topic.id: topic for topic in session.exec(query)}
    for id_, members in proposed_members(session, replaced).items():
        topic = replaced[id_]
        if 2 * len(regrouped.intersection(members)) > len(members):
            if next_batch_id is not None:
                session.add(Supersession(batch_id=next_batch_id, topic_id=id_))
        elif len(members) >= SMALLEST_TOPIC:
            topic.superseded = False
            topic.status = Status.PENDING if topic.status is Status.SUPERSEDED else topic.status


def topics_quoting(session: Session, gone: Set[int]) -> list[str]:
    """Return the public ids of the topics that are worded with a word that only these reports have.

    An expert chose that wording, so a removal leaves it.
    """
    query = select(Topic).where(col(Topic.name).is_not(None)).order_by(col(Topic.id))
    words = {
        t.id: set(" ".join([t.name or "", *(t.seeds or []), *(t.excluding or [])]).split()) for t in session.exec(query)
    }
    having = ((word, matching(session, Searched.REPORTS, word)) for word in set[str]().union(*words.values()))
    theirs = {word for word, reports in having if reports and reports <= gone}
    return [public_id(Kind.TOPIC, id_) for id_, its in words.items() if its & theirs]


def _plain(text: str, language: str) -> str:
    return f" {' '.join(words_in_order(text, language))} "


def _tied_to(session: Session, topic: Topic) -> set[int]:
    """Return the reports that are filed or captured under a topic, or under one that was merged into it."""
    joined = [topic.id, *session.exec(select(Topic.id).where(Topic.merged_into == topic.id))]
    return {id_ for table in _TIES for (id_,) in select_in(session, select(table.report_id), table.topic_id, joined)}


def supersede(topics: Iterable[Topic]) -> None:
    """Take candidates out of the queue. What was decided, or is yet to arrive, still counts."""
    for topic in list(topics):
        topic.superseded = True
        topic.status = Status.SUPERSEDED if topic.status is Status.PENDING else topic.status


def measure_again(database: Database) -> None:
    """Recompute each topic's features from the current passages.

    A topic with too few reports left gets none, and is superseded.
    """
    with database.read() as session:
        batches = dict(session.exec(select(Topic.id, Topic.batch_id).where(col(Topic.features) != b"")).all())
        members, by_batch = proposed_members(session, batches), defaultdict[int, dict[int, list[int]]](dict)
        # The reports of a batch that is set aside have no passages.
        analysed = set(session.exec(select(Passage.report_id).distinct()))
        for id_, batch_id in batches.items():
            left = [member for member in members[id_] if member in analysed]
            if batch_id is not None and len(left) >= SMALLEST_TOPIC:
                by_batch[batch_id][id_] = left
        features: dict[int, bytes] = {}
        for batch_id, topics in by_batch.items():
            features |= _measured(session, batch_id, topics)
    with database.write() as session:
        update_all(session, Topic, ((id_, {"features": features.get(id_, b"")}) for id_ in batches))
        supersede(session.get_one(Topic, id_) for id_ in batches.keys() - features.keys())


def _measured(session: Session, batch_id: int, members: dict[int, list[int]]) -> dict[int, bytes]:
    # Every ingest imports this module before its analysis, and scikit-learn can load during that.
    from curation.topics.clustering import MeaningAndWords
    from curation.topics.documents import Documents
    from curation.topics.features import measure

    reports = set(session.exec(select(Report.id).where(Report.batch_id == batch_id))).union(*members.values())
    pool = Documents.of(read_reports(session, reports, word_vectors=False))
    points = MeaningAndWords(pool.words).fit_transform(pool.vectors)
    centre = pool.vectors.mean(axis=0)
    rows = {id_: np.flatnonzero(np.isin(pool.ids, of_topic)) for id_, of_topic in members.items()}
    return {id_: pack_vector(measure(some, points[some], pool, centre)) for id_, some in rows.items()}
