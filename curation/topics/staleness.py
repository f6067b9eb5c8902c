"""Telling which accepted topics have changed since all reports were filed under them."""

import json
from collections import defaultdict
from hashlib import sha256

from sqlmodel import Session, col, select

from curation.topics.facets import exclusive_facets
from curation.topics.members import accepted_candidates, canonical_ids
from models.reports import generation
from models.steering import Action, TopicChange
from models.tables import Batch, Topic


def bases(session: Session) -> dict[int, str]:
    """Return two digests for each accepted topic, joined by a space: of what it is, and of its filings by hand.

    They cover all the decisions that its classifier learns from. Of other topics that is only which candidates were
    accepted, unless they compete with it in a facet.
    """
    home, shared = canonical_ids(session), [generation(session), accepted_candidates(session)]
    shape, by_hand = defaultdict[int, list[object]](list), defaultdict[int, list[object]](list)
    joined = select(Topic.id, Topic.decision_id, Topic.seeds, Topic.excluding).where(col(Topic.id).in_(home))
    for row in session.exec(joined.order_by(col(Topic.id))):
        shape[home[row[0]]].append(tuple(row))
    standing = select(TopicChange.id, TopicChange.action, TopicChange.topic_ids).filter_by(undone_by=None)
    for id_, action, topics in session.exec(standing.order_by(col(TopicChange.id))):
        for topic in {home[one] for one in topics if one in home}:
            (by_hand if action is Action.FILE else shape)[topic].append(id_)
    facet = {topic: sorted(rivals) for rivals in exclusive_facets(session) for topic in rivals}
    return {
        topic: " ".join(_digest(shared, [of[one] for one in facet.get(topic, [topic])]) for of in (shape, by_hand))
        for topic in sorted(shape)
    }


def changed_topics(session: Session, *, by_hand: bool = True) -> set[int]:
    """Return the topics that all reports are due to be filed under. Filings by hand count as changes if `by_hand`."""
    if session.exec(select(Batch.id).where(Batch.has_topics).limit(1)).first() is None:
        return set()
    now, parts = bases(session), 2 if by_hand else 1
    filed = session.exec(select(Topic.id, Topic.basis).where(col(Topic.id).in_(now)))
    return {id_ for id_, basis in filed if (basis or "").split()[:parts] != now[id_].split()[:parts]}


def _digest(*values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()[:16]
