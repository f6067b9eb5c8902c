"""The counts that say how a workspace stands."""

from sqlalchemy import case
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from curation.browsing.results import BatchSummary, Overview, Stretch, Tally
from curation.browsing.terms import STATUSES, count_terms
from curation.learning.versions import lowest_recommended
from curation.paging import Page
from models.tables import Batch, Decision, Report, Topic
from models.vocabulary import Kind, Status, Verdict

FOR_OR_AGAINST = (Verdict.ACCEPT, Verdict.REJECT)
_MOST_STRETCHES = 24
_SHORTEST_STRETCH = 20
_ON_TERMS = col(Decision.kind) == Kind.TERM, col(Decision.verdict).in_(FOR_OR_AGAINST)


def overview(session: Session) -> Overview:
    reports = session.exec(select(func.count()).select_from(Report)).one()
    return Overview(reports, tally(session, Kind.TERM), tally(session, Kind.TOPIC), _acceptance(session))


def tally(session: Session, kind: Kind) -> Tally:
    count = count_terms if kind is Kind.TERM else _count_topics
    recommended = count(session, Status.PENDING, lowest_recommended(session, kind))
    return Tally(kind, recommended, **{status: count(session, status, None) for status in STATUSES})


def page_of_batches(session: Session, offset: int, limit: int) -> Page[BatchSummary]:
    batches = session.exec(select(Batch).order_by(col(Batch.id).desc()).offset(offset).limit(limit)).all()
    ids = [batch.id for batch in batches]
    sizes = select(Report.batch_id, func.count()).where(col(Report.batch_id).in_(ids)).group_by(col(Report.batch_id))
    reports = dict(session.exec(sizes).all())
    pair = col(Decision.batch_id), col(Decision.verdict)
    decided = select(*pair, func.count()).where(pair[0].in_(ids), *_ON_TERMS).group_by(*pair)
    verdicts = {(id_, verdict): count for id_, verdict, count in session.exec(decided)}
    items = [
        BatchSummary(
            batch.name,
            batch.created_at,
            batch.has_topics,
            reports.get(batch.id, 0),
            *(verdicts.get((batch.id, verdict), 0) for verdict in FOR_OR_AGAINST),
        )
        for batch in batches
    ]
    return Page(items, offset, session.exec(select(func.count()).select_from(Batch)).one())


def _count_topics(session: Session, status: Status, lowest: float | None = None) -> int:
    return session.exec(select(func.count()).where(Topic.status == status, Topic.score >= (lowest or 0))).one()


def _acceptance(session: Session) -> list[Stretch]:
    """By runs of equal length, not by day or batch, so that the rate can be seen to move within one sitting."""
    decisions = session.exec(select(func.count()).where(*_ON_TERMS)).one()
    run = func.ntile(max(1, min(decisions // _SHORTEST_STRETCH, _MOST_STRETCHES))).over(order_by=col(Decision.id))
    accepted = case((col(Decision.verdict) == Verdict.ACCEPT, 1), else_=0)
    rows = select(Decision.id, Decision.decided_at, accepted.label("accepted"), run.label("run")).where(*_ON_TERMS)
    of = rows.subquery().c
    query = select_columns(
        func.min(of.id), func.max(of.id), func.min(of.decided_at), func.count(), func.sum(of.accepted)
    )
    return [Stretch(*row) for row in session.execute(query.group_by(of.run).order_by(of.run))]
