"""Keeping the stored filings in step with the accepted topics."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import batched
from typing import Self

from sqlmodel import Session, col, delete, func, select, update

from curation.messages import Progress
from curation.settings import Settings
from curation.text.corpus import Corpus
from curation.text.stored import read_reports
from curation.topics.classifier import Classifier, spread
from curation.topics.documents import Documents
from curation.topics.examples import read_examples
from curation.topics.members import homes
from curation.topics.phrases import describe_made_topics
from curation.topics.seeds import capture, mentions
from models.bulk import among, insert_all
from models.database import Database
from models.steering import TopicChange
from models.tables import Batch, Membership, Report, Topic
from models.vocabulary import Origin, Status

# Retraining files the newest batch and this many reports before it. `refile_all` files them all.
_EARLIER_REPORTS = 2000
_REPORTS_AT_ONCE = 4000

# Each report's topics with their confidences, best first.
type Filings = dict[int, list[tuple[int, float]]]


@dataclass(frozen=True, slots=True)
class Shelf:
    """The input of one round of filing: the `reports` to file, and examples of the accepted `topics`.

    `fixed` are the reports that an expert has filed, and `last_change` is the newest topic change when it was read.
    """

    corpus: Corpus
    documents: Documents
    reports: Set[int]
    examples: dict[int, set[int]]
    fixed: set[int]
    topics: set[int]
    mentions: dict[int, set[int]]
    last_change: int

    @classmethod
    def read(cls, session: Session, reports: Set[int]) -> Self:
        """Read the reports, and the examples needed to file them."""
        last_change = session.exec(select(func.max(TopicChange.id))).one() or 0
        topics, (examples, fixed) = set(homes(session).values()), read_examples(session)
        corpus = read_reports(session, {*reports, *spread(examples)}, word_vectors=False)
        documents = Documents.of(corpus)
        there = set(documents.ids.tolist())
        examples = {id_: of_report for id_, of_report in examples.items() if id_ in there}
        return cls(corpus, documents, reports & there, examples, fixed, topics, mentions(session, there), last_change)

    def file(self) -> Filings:
        """Train a classifier on the examples, and return its filings of the reports and of the examples."""
        if not any(self.examples.values()):
            return {}
        wanted = self.documents.only(self.reports | self.examples.keys())
        filings = Classifier(self.documents, self.examples).predict(wanted, self.mentions)
        # A seed is an expert's word too, so it alone adds to what an expert has filed.
        for id_ in self.fixed & filings.keys():
            filings[id_] = [(topic, sure) for topic, sure in filings[id_] if id_ in self.mentions.get(topic, ())]
        return filings


def file_recent(database: Database, settings: Settings, batch_id: int) -> tuple[Shelf, Filings]:
    """Update the seeds' captures, and return the filings of a batch and the latest reports before it, unstored."""
    earlier = select(Report.id).where(Report.batch_id < batch_id).order_by(col(Report.id).desc())
    with database.read() as session:
        recent = {*session.exec(select(Report.id).where(Report.batch_id == batch_id))}
        recent.update(session.exec(earlier.limit(_EARLIER_REPORTS)))
    capture(database, settings, recent)
    return _file(database, recent)


def refile(database: Database, settings: Settings, batch_id: int) -> None:
    """File a batch and the latest reports before it again, and store the filings."""
    filed = file_recent(database, settings, batch_id)
    with database.write() as session:
        store_filings(session, *filed)


def refile_all(database: Database, settings: Settings, progress: Progress) -> int:
    """File every report of the finished batches again, and return how many there are.

    It stores as it goes, from the newest back, so an interruption loses little.
    """
    with database.read() as session:
        finished = select(Report.id).join(Batch).where(Batch.has_topics)
        ids = session.exec(finished.order_by(col(Report.id).desc())).all()
    for number, some in enumerate(batched(range(len(ids)), _REPORTS_AT_ONCE)):
        progress("Filing reports", some[0], len(ids))
        # The last stretch reaches into the one before, since a few reports do not show what is usual.
        reports = set(ids[max(some[-1] + 1 - _REPORTS_AT_ONCE, 0) : some[-1] + 1])
        with database.lock("ranking"):
            if not number:
                capture(database, settings, reports)
            filed = _file(database, reports)
            with database.write() as session:
                store_filings(session, *filed)
    return len(ids)


def _file(database: Database, reports: Set[int]) -> tuple[Shelf, Filings]:
    with database.read() as session:
        shelf = Shelf.read(session, reports)
    return shelf, shelf.file()


def store_filings(session: Session, shelf: Shelf, filings: Filings) -> None:
    """Replace the model's filings of the shelf's reports. A retired topic keeps what it has."""
    # A shelf that lacks the newest reports continues the one that has them.
    newer = select(Report.id).join(Batch).where(Batch.has_topics, Report.id > max(shelf.reports, default=0))
    continues = session.exec(newer.limit(1)).first() is not None
    read = among(session, col(Membership.report_id), shelf.documents.ids.tolist())
    retired = among(session, col(Membership.topic_id), homes(session, Status.RETIRED))
    session.exec(delete(Membership).where(read, col(Membership.origin) == Origin.MODEL, ~retired))
    kept = {tuple(row) for row in session.exec(select(Membership.report_id, Membership.topic_id).where(read))}
    rows = (
        {"topic_id": topic_id, "report_id": report_id, "origin": Origin.MODEL, "confidence": confidence}
        for report_id, topics in filings.items()
        for topic_id, confidence in topics
        if (report_id, topic_id) not in kept
    )
    insert_all(session, Membership, rows)
    _note_reach(session, shelf, continues)
    describe_made_topics(session, shelf.corpus, shelf.examples)
    if not continues:
        session.exec(update(TopicChange).where(col(TopicChange.id) <= shelf.last_change).values(applied=True))


def _note_reach(session: Session, shelf: Shelf, continues: bool) -> None:
    """Update each topic's `filed_from`: the oldest report from which on all have been tried against it."""
    first, last = min(shelf.reports, default=0), max(shelf.reports, default=0)
    after = session.exec(select(func.min(Report.id)).where(Report.id > last)).one() or last
    for topic in session.exec(
        select(Topic).where(col(Topic.filed_from).is_not(None) | (Topic.status == Status.ACCEPTED))
    ):
        if topic.id not in shelf.topics:
            topic.filed_from = None
        elif not continues or (topic.filed_from is not None and topic.filed_from <= after):
            topic.filed_from = min(first, topic.filed_from or first)
