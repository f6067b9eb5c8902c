"""Proposing topic candidates from the reports that fit no accepted topic well."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize
from sqlmodel import Session, col, select

from curation.analysers import analyser_for
from curation.gists.stand_ins import stand_ins
from curation.learning.versions import serving
from curation.progress import Progress
from curation.settings import Settings
from curation.terms.decisions import rejected_among
from curation.text.corpus import Corpus
from curation.text.encoding import Encoder
from curation.text.passages import Floats, pack_vector
from curation.topics.discovery import Cluster, discover
from curation.topics.documents import Documents
from curation.topics.features import measure
from curation.topics.keywords import keywords_of
from curation.topics.members import SMALLEST_TOPIC
from curation.topics.queue import emergence, newness
from curation.topics.ranking import score_pending
from curation.topics.refiling import Filings, Shelf, store_filings
from curation.topics.repeats import Proposal, unseen
from curation.topics.seeds import seed_lists
from curation.topics.telling import read_phrases
from models.bulk import insert_all
from models.database import Database
from models.tables import Batch, Membership, Report, Topic
from models.vocabulary import Kind, Origin, Status

FEWEST_REPORTS = 3 * SMALLEST_TOPIC
_BACKLOG = 1000
_WELL_FILED = 0.85


class Proposed(NamedTuple):
    """`pool` is the reports that were clustered. The `notes` are for the user."""

    proposals: list[Proposal]
    pool: set[int]
    notes: list[str]


def propose_topics(
    database: Database, batch: Batch, filed: tuple[Shelf, Filings], settings: Settings, progress: Progress
) -> Proposed:
    """Takes what `file_recent` gave."""
    (shelf, filings), encoder = filed, analyser_for(settings).encoder
    with database.read() as session:
        new = set(session.exec(select(Report.id).where(Report.batch_id == batch.id)))
        pool = shelf.documents.only(_pool(new, shelf, filings))
        different = len(np.unique(pool.vectors.round(2), axis=0))
        enough = different >= FEWEST_REPORTS
        stand_in = stand_ins(database, settings, pool.ids.tolist(), progress) if enough else None
        clusters = _discover(session, shelf, pool, stand_in, encoder, settings) if enough else []
    centre, fresh = shelf.documents.vectors.mean(axis=0), newness(shelf.documents, new)
    proposals = [_proposal(cluster, pool, centre, fresh) for cluster in clusters]
    return Proposed(proposals, set(pool.ids.tolist()), [] if clusters else [_why_none(different)])


def store_topics(
    database: Database, batch: Batch, filed: tuple[Shelf, Filings], proposed: Proposed, target_recall: float
) -> None:
    """With the filings. It marks the batch as finished, so it comes last."""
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
        f"Too few reports for new topics: {different} different outside the accepted topics, "
        f"and it takes {FEWEST_REPORTS}. They will be looked at again with the next batch."
    )


def _pool(new: set[int], shelf: Shelf, filings: Filings) -> set[int]:
    """The batch and the latest earlier reports, less those that have a good home."""
    housed = {id_ for id_, topics in filings.items() if topics and topics[0][1] >= _WELL_FILED}
    loose = {id_ for id_ in shelf.reports - housed if not shelf.examples.get(id_)}
    return loose & new | set(sorted(loose - new)[-_BACKLOG:])


def _discover(
    session: Session, shelf: Shelf, pool: Documents, stand_in: Corpus | None, encoder: Encoder, settings: Settings
) -> list[Cluster]:
    phrases = read_phrases(session, shelf.corpus)
    read = phrases if stand_in is None else read_phrases(session, stand_in)
    of_pool = [read.of_report[id_] for id_ in pool.ids.tolist()]
    rejected = rejected_among(session, {phrase for of_report in of_pool for phrase in of_report})
    # Once a report, so that one report's part number does not name the topic.
    of_pool = [[phrase for phrase in dict.fromkeys(of_report) if phrase not in rejected] for of_report in of_pool]
    members = defaultdict(set)
    for report, of_report in shelf.examples.items():
        for topic_id in of_report:
            members[topic_id].add(report)
    topics = session.exec(select(Topic).where(Topic.status == Status.ACCEPTED).order_by(col(Topic.id))).all()
    keywords = keywords_of(session, topics)
    seeds = seed_lists(((keywords[topic.id], members[topic.id]) for topic in topics), phrases, pool)
    documents = pool if stand_in is None else Documents.of(stand_in)
    return discover(documents, of_pool, seeds, encoder, settings.topic_size, settings.clusterer)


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
