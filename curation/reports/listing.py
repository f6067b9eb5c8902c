"""Reading reports, each with its best accepted topic."""

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from curation.results import FiledReport
from curation.text.search import matching
from curation.topics.members import filed_under_accepted
from models.bulk import among
from models.search import Searched
from models.tables import Batch, Report, Topic
from models.vocabulary import Status


def list_reports(session: Session, batch_id: int | None, search: str | None, limit: int | None) -> list[FiledReport]:
    query = select(Report.id).order_by(col(Report.id)).limit(limit)
    if batch_id is not None:
        query = query.where(Report.batch_id == batch_id)
    if search:
        query = query.where(among(session, col(Report.id), matching(session, Searched.REPORTS, search)))
    return described(session, list(session.exec(query)))


def described(session: Session, ids: list[int]) -> list[FiledReport]:
    columns = Report.id, Report.name, Batch.name, Report.date, Report.site, Report.title
    query = select_columns(*map(col, columns)).join(Batch).where(among(session, col(Report.id), ids))
    rows = {id_: values for id_, *values in session.execute(query)}
    names = dict(session.exec(select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)).all())
    filed = reversed(filed_under_accepted(session, reports=ids))
    best = {report: (names[topic], confidence) for report, topic, confidence in filed}
    return [FiledReport(*rows[id_], *best.get(id_, (None, None))) for id_ in ids]
