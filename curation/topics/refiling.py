"""Keeping the stored probabilities and filings in step with the accepted topics."""

from collections import defaultdict
from collections.abc import Mapping, Set
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Self

import numpy as np
from sqlmodel import Session, col, delete, func, select, update
from sqlmodel.sql.expression import SelectOfScalar

from curation.messages import Progress, silently
from curation.settings import Settings
from curation.text.corpus import Corpus
from curation.text.stored import read_reports
from curation.topics.classifier import Classifier, Examples, Solutions, compete
from curation.topics.documents import Documents
from curation.topics.examples import Background, read_examples, with_seeds
from curation.topics.facets import exclusive_facets
from curation.topics.members import canonical_ids
from curation.topics.odds import CERTAIN, FILED_FROM, Odds, probabilities, store_odds
from curation.topics.phrases import describe_made_topics
from curation.topics.seeds import capture
from curation.topics.staleness import bases, changed_topics
from models.bulk import among, insert_all
from models.database import Database
from models.steering import TopicChange
from models.tables import Batch, Membership, Report, Topic
from models.vocabulary import Origin, Status

# Reports are filed this many at a time. An ingest files as many earlier ones again, beside its own.
_REPORTS_AT_ONCE = 4000
# An expert accepted a candidate for its members, so one is dropped only when it is this unlikely to be on the topic.
_KEPT_FROM = 0.25

# Each report's topics with their confidences, best first.
type Filings = dict[int, list[tuple[int, float]]]


@dataclass(frozen=True)
class Refiling:
    """The input of one round of filing: the `reports` to file, and the examples of the `topics` to file them under.

    `bases` and `last_change` say how far the topics had come when it was read. Rounds may share `solutions`.
    """

    corpus: Corpus
    reports: Set[int]
    topics: dict[int, Examples]
    background: Background
    facets: list[set[int]]
    bases: dict[int, str]
    last_change: int
    solutions: Solutions

    @classmethod
    def read(cls, session: Session, reports: Set[int], topics: Set[int] | None, solutions: Solutions) -> Self:
        """Read the reports, and what is needed to file them under some accepted topics, or under all."""
        last_change = session.exec(select(func.max(TopicChange.id))).one() or 0
        facets = [facet for facet in exclusive_facets(session) if topics is None or facet & topics]
        wanted = None if topics is None else {*topics}.union(*facets)
        examples = {id_: own for id_, own in read_examples(session).items() if wanted is None or id_ in wanted}
        background = Background.read(session, reports) if examples else Background(set(), set())
        needed = {*reports, *background.sample, *background.accepted}.union(*(own.reports for own in examples.values()))
        corpus = read_reports(session, needed, word_vectors=False)
        there = set(corpus.reports[0].tolist())
        now = {id_: basis for id_, basis in bases(session).items() if id_ in examples}
        seeded = with_seeds(session, examples, there)
        return cls(corpus, reports & there, seeded, background, facets, now, last_change, solutions)

    @cached_property
    def documents(self) -> Documents:
        return Documents.of(self.corpus)

    @cached_property
    def examples(self) -> dict[int, set[int]]:
        """Return the topics that each report that was read is an example of, if there are any."""
        there, topics = set(self.corpus.reports[0].tolist()), defaultdict(set)
        for topic, own in self.topics.items():
            for report in own.positives & there:
                topics[report].add(topic)
        return dict(topics)

    @cached_property
    def odds(self) -> Odds:
        """Train a classifier for each topic, and return the reports' log odds."""
        ids, topics = np.array(sorted(self.reports), np.int64), sorted(self.topics)
        if not (topics and self.reports):
            return Odds(ids, topics, np.zeros((len(ids), len(topics)), np.float32))
        classifier = Classifier.of(self.corpus, self.background.sample, self.background.accepted, self.solutions)
        rows = np.searchsorted(classifier.ids, ids)
        values = np.column_stack([classifier.log_odds(self.topics[topic])[rows] for topic in topics])
        for facet in map(sorted, self.facets):
            columns = np.searchsorted(topics, facet)
            values[:, columns] = compete(ids, values[:, columns], [self.topics[topic].said for topic in facet])
        # As they will be stored, so that what is filed agrees with them.
        return Odds(ids, topics, values.astype(np.float16).astype(np.float32))

    def file(self) -> Filings:
        """Return the reports' filings. In a facet whose topics compete, a report goes to the likeliest alone."""
        odds = self.odds
        likely = probabilities(odds.values)
        fits = likely >= FILED_FROM
        for at, topic in enumerate(odds.topics):
            own = self.topics[topic]
            fits[:, at] |= np.isin(odds.reports, list(own.proposed)) & (likely[:, at] >= _KEPT_FROM)
            # A split loses no report.
            fits[:, at] |= np.isin(odds.reports, list(own.inherited)) & (odds.values[:, at] > -CERTAIN)
        for facet in self.facets:
            rivals = likely[:, columns := np.searchsorted(odds.topics, sorted(facet))]
            is_best = np.arange(len(facet)) == rivals.argmax(axis=1)[:, None]
            fits[:, columns] = is_best & (fits[:, columns] | (rivals.sum(axis=1, keepdims=True) >= FILED_FROM))
        return {
            id_: [(odds.topics[at], float(row[at])) for at in sorted(np.flatnonzero(fit), key=lambda at: -row[at])]
            for id_, row, fit in zip(odds.reports.tolist(), likely, fits, strict=True)
        }


def file_recent(database: Database, settings: Settings, batch_id: int) -> tuple[Refiling, Filings]:
    """Update the seeds' captures, and return the filings of a batch and the latest reports before it, unstored."""
    earlier = select(Report.id).where(Report.batch_id < batch_id).order_by(col(Report.id).desc())
    with database.read() as session:
        recent = {*session.exec(select(Report.id).where(Report.batch_id == batch_id))}
        recent.update(session.exec(earlier.limit(_REPORTS_AT_ONCE)))
    capture(database, settings, recent)
    return _file(database, recent, None, {})


def refile(
    database: Database, settings: Settings, progress: Progress = silently, *, everything: bool, locked: bool = False
) -> int:
    """File all finished batches under the topics that have changed, or under `everything`, and count their reports.

    It stores as it goes, from the newest back, so an interruption loses little. Unless the caller has `locked` it, it
    takes the ranking lock for one stretch of reports at a time.
    """
    with database.read() as session:
        ids = session.exec(_finished().order_by(col(Report.id).desc())).all()
    topics, followed = None, dict[int, str]()
    solutions: Solutions = {}
    for number, some in enumerate(batched(ids, _REPORTS_AT_ONCE)):
        with nullcontext() if locked else database.lock("ranking"):
            if not number:
                with database.read() as session:
                    topics = None if everything else changed_topics(session)
                capture(database, settings, set(some))
            progress("Filing reports", number * _REPORTS_AT_ONCE, len(ids))
            refiling, filings = _file(database, set() if topics == set() else set(some), topics, solutions)
            followed = followed or refiling.bases
            with database.write() as session:
                store_filings(session, refiling, filings)
        if not refiling.topics:
            break
    with database.write() as session:
        _note_bases(session, followed)
    return len(ids)


def _file(
    database: Database, reports: Set[int], topics: Set[int] | None, solutions: Solutions
) -> tuple[Refiling, Filings]:
    with database.read() as session:
        refiling = Refiling.read(session, reports, topics, solutions)
    return refiling, refiling.file()


def store_filings(session: Session, refiling: Refiling, filings: Filings) -> None:
    """Replace what the model says of these reports and topics. A retired topic keeps what it has."""
    home = canonical_ids(session)
    _forget_given_up(session, home)
    if refiling.topics and refiling.reports:
        _store_memberships(
            session, refiling, filings, {id_: into for id_, into in home.items() if into in refiling.topics}
        )
        store_odds(session, refiling.odds)
        _note_reach(session, refiling)
        describe_made_topics(session, refiling.corpus, refiling.examples)
    left_out = _finished().where(~among(session, col(Report.id), refiling.reports))
    if session.exec(left_out.limit(1)).first() is None:
        _note_bases(session, refiling.bases)
    session.exec(update(TopicChange).where(col(TopicChange.id) <= refiling.last_change).values(applied=True))


def _finished() -> SelectOfScalar[int]:
    return select(Report.id).join(Batch).where(Batch.has_topics)


def _forget_given_up(session: Session, home: Mapping[int, int]) -> None:
    """Forget how far the topics that are no longer accepted were filed, and their filings unless they are retired."""
    given_up = col(Topic.filed_from).is_not(None), col(Topic.status) != Status.ACCEPTED
    session.exec(update(Topic).where(*given_up).values(filed_from=None, basis=None))
    in_use = among(session, col(Topic.id), {*home, *canonical_ids(session, Status.RETIRED)})
    theirs = col(Membership.topic_id).in_(select(Topic.id).where(~in_use))
    session.exec(delete(Membership).where(theirs, col(Membership.origin) == Origin.MODEL))


def _store_memberships(session: Session, refiling: Refiling, filings: Filings, home: Mapping[int, int]) -> None:
    """Replace the model's filings, and mark which members of the topics' candidates it leaves out."""
    own = among(session, col(Membership.report_id), refiling.reports), among(session, col(Membership.topic_id), home)
    session.exec(delete(Membership).where(*own, col(Membership.origin) == Origin.MODEL))
    filed = {(report, topic): confidence for report, topics in filings.items() for topic, confidence in topics}
    members = session.exec(select(Membership).where(*own)).all()
    for member in members:
        member.dropped = (member.report_id, home[member.topic_id]) not in filed
    kept = {(member.report_id, member.topic_id) for member in members}
    rows = (
        {"topic_id": topic, "report_id": report, "origin": Origin.MODEL, "confidence": confidence}
        for (report, topic), confidence in filed.items()
        if (report, topic) not in kept
    )
    insert_all(session, Membership, rows)


def _note_reach(session: Session, refiling: Refiling) -> None:
    """Update each topic's `filed_from`: the oldest report from which on all have been tried against it."""
    first, last = min(refiling.reports), max(refiling.reports)
    after = session.exec(_finished().where(Report.id > last).order_by(col(Report.id)).limit(1)).first()
    for topic in session.exec(select(Topic).where(col(Topic.id).in_(refiling.topics))):
        if after is None or (topic.filed_from is not None and topic.filed_from <= after):
            topic.filed_from = min(first, topic.filed_from or first)


def _note_bases(session: Session, followed: Mapping[int, str]) -> None:
    """Note, for each of these topics, what all reports' filings under it now follow."""
    for id_, basis in followed.items():
        session.exec(update(Topic).where(col(Topic.id) == id_).values(basis=basis))
