"""Counting an event once, however many reports tell of it."""

from sqlmodel import Session, col, select

from models.recurrence_choices import RecurrenceKind
from models.recurrences import Occurrence, Recurrence


def repeated_accounts(session: Session) -> dict[int, int]:
    """Each later account of a confirmed event, with that event's first report. Both are values of `Report.id`.

    A report that joined after the analyst confirmed the group is not among them until it is confirmed too.
    """
    query = select(Occurrence.recurrence_id, Occurrence.report_id).join(Recurrence)
    query = query.where(Recurrence.kind == RecurrenceKind.SAME_EVENT, Occurrence.confirmed)
    firsts: dict[int, int] = {}
    accounts = session.exec(query.order_by(col(Occurrence.report_id)))
    return {report: first for event, report in accounts if (first := firsts.setdefault(event, report)) != report}
