"""A new batch's topic work: filing its reports, and proposing candidates from those that fit nothing well."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from sklearn.preprocessing import normalize
from sqlmodel import Session, col, select

from curation.learning.versions import serving
from curation.settings import Settings
from curation.terms.decisions import rejected_among
from curation.text.encoding import Encoder
from curation.text.folding import fold
from curation.text.passages import pack_vector
from curation.topics.clustering import SMALLEST_TOPIC
from curation.topics.discovery import Cluster, discover
from curation.topics.documents import Documents, find_phrases
from curation.topics.features import measure
from curation.topics.filing import Filing
from curation.topics.keywords import keywords_of
from curation.topics.members import proposed_members
from curation.topics.ranking import score_pending
from curation.topics.refiling import Shelf, store_filings
from curation.topics.seeds import seed_lists
from models.bulk import insert_all
from models.database import Database
from models.tables import Batch, Membership, Report, Term, Topic
from models.vocabulary import Kind, Origin, Status

FEWEST_REPORTS = 3 * SMALLEST_TOPIC
_BACKLOG = 1000
_WELL_FILED = 0.75
_SAME_AS_DECIDED = 0.5
_SAME_AS_PENDING = 0.8


def propose_topics(database: Database, batch: Batch, encoder: Encoder, settings: Settings) -> str | None:
    """Gives a note for the user when there were too few reports to look for topics."""
    with database.read() as session:
        shelf = Shelf.read(session, batch.id)
        filings = shelf.file()
        pool = shelf.documents.only(_pool(session, batch, shelf, filings))
        different = len(np.unique(pool.vectors.round(2), axis=0))
        enough = different >= FEWEST_REPORTS
        clusters = _discover(session, shelf, pool, encoder, settings) if enough else []
    with database.write() as session:
        store_filings(session, shelf, filings)
        for cluster in _unseen(session, clusters, pool):
            _add(session, batch, cluster, pool, filings)
        if model := serving(session, Kind.TOPIC):
            score_pending(session, model, settings.target_recall)
        session.get_one(Batch, batch.id).has_topics = True
    if enough:
        return None if clusters else "No topics were found: the reports have hardly a word that could be a keyword."
    return (
        f"Too few reports for new topics: {different} different outside the accepted topics, "
        f"and it takes {FEWEST_REPORTS}. They will be looked at again with the next batch."
    )


def _pool(session: Session, batch: Batch, shelf: Shelf, filings: Mapping[int, Filing]) -> set[int]:
    """The batch and the latest earlier reports, less those that have a good home."""
    loose = {id_ for id_ in shelf.loose if id_ not in filings or filings[id_].confidence < _WELL_FILED}
    new = set(session.exec(select(Report.id).where(Report.batch_id == batch.id)))
    return loose & new | set(sorted(loose - new)[-_BACKLOG:])


def _discover(session: Session, shelf: Shelf, pool: Documents, encoder: Encoder, settings: Settings) -> list[Cluster]:
    accepted = session.exec(select(Term.text).where(Term.status == Status.ACCEPTED).order_by(col(Term.id)))
    phrases = find_phrases(shelf.corpus, {fold(text).lower(): text for text in accepted})
    of_pool = [phrases.of_report[id_] for id_ in pool.ids.tolist()]
    rejected = rejected_among(session, {phrase for of_report in of_pool for phrase in of_report})
    of_pool = [[phrase for phrase in of_report if phrase not in rejected] for of_report in of_pool]
    members = defaultdict(set)
    for report, topic in shelf.members.items():
        members[topic].add(report)
    topics = session.exec(select(Topic).where(Topic.status == Status.ACCEPTED).order_by(col(Topic.id))).all()
    keywords = keywords_of(session, topics)
    seeds = seed_lists(((keywords[topic.id], members[topic.id]) for topic in topics), phrases, pool)
    return discover(pool, of_pool, seeds, encoder, settings.topic_size, settings.clusterer)


def _unseen(session: Session, clusters: list[Cluster], pool: Documents) -> list[Cluster]:
    """Leaves out what was proposed before, and retires the pending candidates that the rest replace."""
    earlier = session.exec(select(Topic).where(Topic.status != Status.SUPERSEDED)).all()
    members = {id_: set(ids) for id_, ids in proposed_members(session, (topic.id for topic in earlier)).items()}
    in_pool = set(pool.ids.tolist())
    earlier = [topic for topic in earlier if not in_pool.isdisjoint(members[topic.id])]
    unseen, repeated, regrouped = [], set(), set()
    for cluster in clusters:
        reports = set(pool.ids[cluster.rows].tolist())
        twins = {
            topic.id
            for topic in earlier
            if len(reports & members[topic.id]) / len(reports | members[topic.id])
            >= (_SAME_AS_PENDING if topic.status is Status.PENDING else _SAME_AS_DECIDED)
        }
        repeated |= twins
        if not twins:
            unseen.append(cluster)
            regrouped |= reports
    for topic in earlier:
        replaced = 2 * len(members[topic.id] & regrouped) > len(members[topic.id] & in_pool)
        if topic.status is Status.PENDING and topic.id not in repeated and replaced:
            topic.superseded, topic.status = True, Status.SUPERSEDED
    return unseen


def _add(session: Session, batch: Batch, cluster: Cluster, pool: Documents, filings: Mapping[int, Filing]) -> None:
    features = pack_vector(measure(cluster.rows, cluster.points, pool, filings))
    session.add(topic := Topic(batch_id=batch.id, keywords=cluster.keywords, features=features))
    session.flush()
    typical = np.clip(normalize(cluster.points) @ normalize([cluster.points.mean(axis=0)])[0], 0, 1)
    rows = (
        {"topic_id": topic.id, "report_id": report_id, "origin": Origin.CLUSTER, "confidence": confidence}
        for report_id, confidence in zip(pool.ids[cluster.rows].tolist(), typical.tolist(), strict=True)
    )
    insert_all(session, Membership, rows)
