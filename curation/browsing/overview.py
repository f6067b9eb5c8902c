"""Counting a workspace's reports, candidates and batches, for its overview."""

from sqlalchemy import case
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from curation.browsing.results import BatchSummary, Overview, Stretch, Tally
from curation.learning.versions import lowest_recommended
from curation.reports.exclusions import COUNTED
from curation.results import Page
from curation.terms.query import STATUSES, count_terms
from curation.terms.queue import needless_above
from curation.topics.listing import worth_listing
from models.tables import Batch, Decision, Report, Term, Topic
from models.vocabulary import Kind, Status

_DECIDED = (Status.ACCEPTED, Status.REJECTED)
_MOST_STRETCHES = 24
_SHORTEST_STRETCH = 20
# Each accepted or rejected term, with the one decision that makes it so.
_DECIDED_TERMS = (
    col(Term.status).in_(_DECIDED),
    (col(Decision.id) == Term.decision_id) & (col(Decision.candidate_id) == Term.id),
)


def overview(session: Session) -> Overview:
    """Return the counts of reports, terms and topics, and how the rate of accepted terms has moved."""
    reports = session.exec(select(func.count()).select_from(Report).where(COUNTED)).one()
    return Overview(reports, tally(session, Kind.TERM), tally(session, Kind.TOPIC), _acceptance(session))


def tally(session: Session, kind: Kind) -> Tally:
    """Count the term or topic candidates by status, and the pending ones that are recommended."""
    count = count_terms if kind is Kind.TERM else _count_topics
    recommended = count(session, Status.PENDING, lowest := lowest_recommended(session, kind))
    if kind is Kind.TERM:
        recommended -= len(needless_above(session, lowest))
    return Tally(kind, recommended, **{status: count(session, status, None) for status in STATUSES})


def page_of_batches(session: Session, offset: int, limit: int) -> Page[BatchSummary]:
    """Return a page of batches, newest first, with their counts of reports and decided terms."""
    batches = session.exec(select(Batch).order_by(col(Batch.id).desc()).offset(offset).limit(limit)).all()
    ids = [batch.id for batch in batches]
    sizes = select(Report.batch_id, func.count()).where(col(Report.batch_id).in_(ids), COUNTED)
    sizes = sizes.group_by(col(Report.batch_id))
    reports = dict(session.exec(sizes).all())
    pair = col(Decision.batch_id), col(Term.status)
    decided = select(*pair, func.count()).where(pair[0].in_(ids), *_DECIDED_TERMS).group_by(*pair)
    terms = {(id_, status): count for id_, status, count in session.exec(decided)}
    items = [
        BatchSummary(
            batch.name,
            batch.created_at,
            batch.has_topics,
            reports.get(batch.id, 0),
            terms.get((batch.id, Status.ACCEPTED), 0),
            terms.get((batch.id, Status.REJECTED), 0),
            batch.fault,
        )
        for batch in batches
    ]
    return Page(items, offset, session.exec(select(func.count()).select_from(Batch)).one())


def _count_topics(session: Session, status: Status, lowest: float | None = None) -> int:
    query = select(func.count()).where(Topic.status == status, Topic.score >= (lowest or 0), worth_listing())
    return session.exec(query).one()


def _acceptance(session: Session) -> list[Stretch]:
    """Count the accepted among the decided terms, in runs of equal length.

    Runs by day or batch would not show the rate moving within one sitting.
    """
    decisions = session.exec(select(func.count()).where(*_DECIDED_TERMS)).one()
    run = func.ntile(max(1, min(decisions // _SHORTEST_STRETCH, _MOST_STRETCHES))).over(order_by=col(Decision.id))
    accepted = case((col(Term.status) == Status.ACCEPTED, 1), else_=0)
    rows = select(Decision.id, Decision.decided_at, accepted.label("accepted"), run.label("run"))
    of = rows.where(*_DECIDED_TERMS).subquery().c
    query = select_columns(
        func.min(of.id), func.max(of.id), func.min(of.decided_at), func.count(), func.sum(of.accepted)
    )
    return [Stretch(*row) for row in session.execute(query.group_by(of.run).order_by(of.run))]
