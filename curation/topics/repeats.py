"""Keeping candidates from repeating what was proposed before."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from sqlmodel import Session, col, select

from curation.text.passages import Floats
from curation.topics.features import subjects
from curation.topics.members import proposed_members
from models.snapshots import Supersession
from models.tables import Topic
from models.vocabulary import Status

_SAME_AS_DECIDED = 0.35
_SAME_AS_PENDING = 0.8
_SAME_SUBJECT = 0.85
_KEYWORDS_COMPARED = 10
_KEYWORDS_SHARED = 3


@dataclass(frozen=True, slots=True)
class Proposal:
    """`typical` says for each of its reports how typical it is."""

    typical: dict[int, float]
    keywords: list[str]
    features: bytes
    emergence: float = 0.0


def unseen(session: Session, proposals: Sequence[Proposal], pool: Set[int], batch_id: int) -> list[Proposal]:
    """Return the batch's proposals that are new, and supersede the pending candidates that they replace.

    A candidate repeats another if it has much the same reports, or other reports on the same subject.
    """
    query = select(Topic).where(Topic.status != Status.SUPERSEDED).order_by(col(Topic.id))
    earlier = [topic for topic in session.exec(query) if topic.features]
    if not (earlier and proposals):
        return list(proposals)
    members = {id_: set(ids) for id_, ids in proposed_members(session, (topic.id for topic in earlier)).items()}
    near = [topic for topic in earlier if not pool.isdisjoint(members.get(topic.id, ()))]
    closeness = subjects([one.features for one in proposals]) @ subjects([topic.features for topic in earlier]).T
    kept, repeated, outdone, regrouped = [], set[int](), set[int](), set[int]()
    for proposal, cosines in zip(proposals, closeness, strict=True):
        twins = {topic.id for topic in near if _has_same_reports(proposal, topic, members[topic.id])}
        alike = _on_same_subject(proposal, earlier, cosines)
        repeated |= twins
        if not twins and all(topic.status is Status.PENDING for topic in alike):
            kept.append(proposal)
            outdone |= {topic.id for topic in alike}
            regrouped |= proposal.typical.keys()
    outdone |= {t.id for t in near if 2 * len(members[t.id] & regrouped) > len(members[t.id] & pool)}
    for topic in earlier:
        if topic.status is Status.PENDING and topic.id in outdone and topic.id not in repeated:
            topic.superseded, topic.status = True, Status.SUPERSEDED
            session.add(Supersession(batch_id=batch_id, topic_id=topic.id))
    return kept


def _has_same_reports(proposal: Proposal, topic: Topic, members: set[int]) -> bool:
    shared = len(proposal.typical.keys() & members)
    # Part of a rejected mixture may be a topic, but not under the same keywords.
    if topic.status is Status.REJECTED and 2 * shared >= len(proposal.typical) and _has_same_keywords(proposal, topic):
        return True
    enough = _SAME_AS_PENDING if topic.status is Status.PENDING else _SAME_AS_DECIDED
    return shared >= enough * len(proposal.typical.keys() | members)


def _on_same_subject(proposal: Proposal, earlier: list[Topic], cosines: Floats) -> list[Topic]:
    near = (earlier[at] for at in np.flatnonzero(cosines >= _SAME_SUBJECT))
    return [topic for topic in near if _has_same_keywords(proposal, topic)]


def _has_same_keywords(proposal: Proposal, topic: Topic) -> bool:
    ours, theirs = (set(map(str.lower, one.keywords[:_KEYWORDS_COMPARED])) for one in (proposal, topic))
    return len(ours & theirs) >= _KEYWORDS_SHARED
