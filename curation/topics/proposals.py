"""Proposing topic candidates from the reports that fit no accepted topic well, without repeating earlier ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize
from sqlmodel import Session, col, select

from curation.learning.versions import serving
from curation.messages import counted
from curation.reports.exclusions import excluded_ids
from curation.settings import Settings
from curation.terms.lookup import rejected_among
from curation.text.analysers import analyser_for
from curation.text.corpus import Corpus
from curation.text.encoding import Encoder
from curation.text.passages import Floats, pack_vector
from curation.topics.discovery import Cluster, discover, seeds_from
from curation.topics.documents import Documents
from curation.topics.features import measure, subjects
from curation.topics.keywords import keywords_of
from curation.topics.members import SMALLEST_TOPIC, proposed_members
from curation.topics.phrases import KEYWORDS_KEPT, read_phrases
from curation.topics.ranking import emergence, newness, score_pending
from curation.topics.refiling import Filings, Refiling, store_filings
from models.bulk import insert_all
from models.database import Database
from models.snapshots import Supersession
from models.tables import Batch, Membership, Report, Topic
from models.vocabulary import Kind, Origin, Status

FEWEST_REPORTS = 3 * SMALLEST_TOPIC
# Discovery reads the batch and up to this many earlier reports.
_BACKLOG = 1000
# It leaves out examples, and reports filed with this probability or more. The less sure make examples by a merge.
_WELL_FILED = 0.97
_SAME_AS_DECIDED = 0.35
_SAME_AS_PENDING = 0.8
_SAME_SUBJECT = 0.85
_KEYWORDS_COMPARED = 10
_KEYWORDS_SHARED = 3
# So many of a cluster's phrases are ranked that a language with one report in it has some among them.
_RANKED_FOR_LANGUAGES = 1000


class Proposed(NamedTuple):
    """A batch's proposals. `pool` has the reports that were clustered, and the `notes` are for the user."""

    proposals: list[Proposal]
    pool: set[int]
    notes: list[str]


def propose_topics(
    database: Database,
    batch: Batch,
    filed: tuple[Refiling, Filings],
    settings: Settings,
    summary_corpus: Callable[[list[int]], Corpus | None],
) -> Proposed:
    """Cluster the reports that count, and that `file_recent` found no good topic for.

    `summary_corpus` gives what is clustered in place of some reports' texts, such as their summaries, or else None.
    """
    (refiling, filings), encoder = filed, analyser_for(settings).encoder
    with database.read() as session:
        new = set(session.exec(select(Report.id).where(Report.batch_id == batch.id)))
        pool = refiling.documents.only(_pool(new, refiling, filings) - excluded_ids(session))
        different = len(np.unique(pool.vectors.round(2), axis=0))
        enough = different >= FEWEST_REPORTS
        stand_in = summary_corpus(pool.ids.tolist()) if enough else None
        clusters = _discover(session, refiling, pool, stand_in, encoder, settings) if enough else []
    centre, fresh = refiling.documents.vectors.mean(axis=0), newness(refiling.documents, new)
    proposals = [_proposal(cluster, pool, centre, fresh) for cluster in clusters]
    return Proposed(proposals, set(pool.ids.tolist()), [] if clusters else [_why_none(different)])


def store_topics(
    database: Database, batch: Batch, filed: tuple[Refiling, Filings], proposed: Proposed, target_recall: float
) -> None:
    """Store the filings and the new candidates, score the pending ones, and mark the batch as finished.

    It must therefore be the last step of an ingest.
    """
    with database.write() as session:
        store_filings(session, *filed)
        for proposal in unseen(session, proposed.proposals, proposed.pool, batch.id):
            _add(session, batch, proposal)
        if model := serving(session, Kind.TOPIC):
            score_pending(session, model, target_recall)
        session.get_one(Batch, batch.id).has_topics = True


def _why_none(different: int) -> str:
    if different >= FEWEST_REPORTS:
        return "No topics were found: the reports have hardly a word that could be a keyword."
    return (
        f"Too few reports for new topics: {counted(different, 'distinct report')} outside the accepted topics, "
        f"and {FEWEST_REPORTS} are needed. They will be looked at again with the next batch."
    )


def _pool(new: set[int], refiling: Refiling, filings: Filings) -> set[int]:
    """Return the reports to cluster: the batch and the latest earlier ones, less examples and the well filed."""
    housed = {id_ for id_, topics in filings.items() if topics and topics[0][1] >= _WELL_FILED}
    loose = {id_ for id_ in refiling.reports - housed if not refiling.examples.get(id_)}
    return loose & new | set(sorted(loose - new)[-_BACKLOG:])


def _discover(
    session: Session, refiling: Refiling, pool: Documents, stand_in: Corpus | None, encoder: Encoder, settings: Settings
) -> list[Cluster]:
    phrases = read_phrases(session, refiling.corpus)
    read = phrases if stand_in is None else read_phrases(session, stand_in)
    of_pool = [read.of_report[id_] for id_ in pool.ids.tolist()]
    rejected = rejected_among(session, {phrase for of_report in of_pool for phrase in of_report})
    # Once a report, so that one report's part number does not name the topic.
    of_pool = [[phrase for phrase in dict.fromkeys(of_report) if phrase not in rejected] for of_report in of_pool]
    members = defaultdict(set)
    for report, of_report in refiling.examples.items():
        for topic_id in of_report:
            members[topic_id].add(report)
    topics = session.exec(select(Topic).where(Topic.status == Status.ACCEPTED).order_by(col(Topic.id))).all()
    keywords = keywords_of(session, topics)
    seeds = seeds_from([(keywords[topic.id], members[topic.id]) for topic in topics], phrases, refiling.documents, pool)
    documents = pool if stand_in is None else Documents.of(stand_in)
    ranked = _RANKED_FOR_LANGUAGES if read.is_multilingual else KEYWORDS_KEPT
    return [
        replace(cluster, keywords=read.in_each_language(cluster.keywords, pool.ids[cluster.rows].tolist()))
        for cluster in discover(documents, of_pool, seeds, encoder, settings.topic_size, settings.clusterer, ranked)
    ]


def _proposal(cluster: Cluster, pool: Documents, centre: Floats, fresh: dict[int, float]) -> Proposal:
    typical = np.clip(normalize(cluster.points) @ normalize([cluster.points.mean(axis=0)])[0], 0, 1)
    features = pack_vector(measure(cluster.rows, cluster.points, pool, centre))
    members = dict(zip(pool.ids[cluster.rows].tolist(), typical.tolist(), strict=True))
    return Proposal(members, cluster.keywords, features, emergence([fresh.get(id_, 0) for id_ in members]))


def _add(session: Session, batch: Batch, proposal: Proposal) -> None:
    session.add(topic := Topic(batch_id=batch.id, keywords=proposal.keywords, features=proposal.features))
    topic.emergence = proposal.emergence
    session.flush()
    rows = (
        {"topic_id": topic.id, "report_id": report_id, "origin": Origin.CLUSTER, "confidence": confidence}
        for report_id, confidence in proposal.typical.items()
    )
    insert_all(session, Membership, rows)


@dataclass(frozen=True, slots=True)
class Proposal:
    """A topic candidate that is not stored yet. `typical` maps each of its reports to how typical it is."""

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
