"""Reading reports, each with its best accepted topic."""

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from curation.results import FiledReport
from curation.topics.members import filed_under_accepted
from models.tables import Batch, Report, Topic
from models.vocabulary import Status


def list_reports(session: Session, batch_id: int | None, limit: int | None) -> list[FiledReport]:
    columns = Report.id, Report.name, Batch.name, Report.date, Report.site, Report.title
    query = select_columns(*map(col, columns)).join(Batch).order_by(col(Report.id)).limit(limit)
    if batch_id is not None:
        query = query.where(col(Report.batch_id) == batch_id)
    names = dict(session.exec(select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)).all())
    best = {report: (names[topic], confidence) for report, topic, confidence in reversed(filed_under_accepted(session))}
    return [FiledReport(*values, *best.get(id_, (None, None))) for id_, *values in session.execute(query)]
