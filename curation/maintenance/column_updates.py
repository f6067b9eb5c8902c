"""Changing the other columns of stored reports, which needs no new analysis, and taking that back."""

from collections.abc import Mapping
from typing import Any

from sqlmodel import Session, col, select

from curation.categories.assigning import compare_with_labels
from curation.reports.exclusions import update_exclusions
from models.bulk import among, insert_all, update_all
from models.reports import ColumnUpdate
from models.tables import Report

type Columns = dict[str, Any]


def update_columns(session: Session, updated: Mapping[int, Columns], batch_id: int | None) -> None:
    """Give the reports those columns. If the same ingest made a batch, record the changes as that batch's."""
    if batch_id is not None:
        stored = session.exec(select(Report.id, Report.columns).where(among(session, col(Report.id), updated))).all()
        rows = ({"batch_id": batch_id, "report_id": id_, **_difference(dict(old), updated[id_])} for id_, old in stored)
        insert_all(session, ColumnUpdate, rows)
    _store(session, updated)


def take_back_columns(session: Session, batch_id: int) -> None:
    """Undo the batch's changes to earlier reports, except in the columns that have been changed again since."""
    query = select(ColumnUpdate, Report.columns).join(Report).where(ColumnUpdate.batch_id == batch_id)
    updates = {update.report_id: (update, dict(columns)) for update, columns in session.exec(query)}
    later = select(ColumnUpdate).where(ColumnUpdate.batch_id > batch_id)
    for following in session.exec(later.where(among(session, col(ColumnUpdate.report_id), updates))).all():
        # Otherwise removing that batch too would put this one's values back.
        earlier = _earlier_values(updates[following.report_id][0], following.before)
        following.before = {name: earlier.get(name, value) for name, value in following.before.items()}
    undone = {id_: columns | _earlier_values(update, columns) for id_, (update, columns) in updates.items()}
    _store(session, {id_: {name: v for name, v in columns.items() if v is not None} for id_, columns in undone.items()})


def _difference(old: Columns, new: Columns) -> dict[str, Columns]:
    """Return the values of the changed columns, before and after."""
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    return {"before": {name: old.get(name) for name in changed}, "after": {name: new.get(name) for name in changed}}


def _earlier_values(update: ColumnUpdate, columns: Columns) -> Columns:
    """Return what the update overwrote, of the columns that still have its value."""
    return {name: update.before[name] for name, value in update.after.items() if columns.get(name) == value}


def _store(session: Session, updated: Mapping[int, Columns]) -> None:
    update_all(session, Report, ((id_, {"columns": columns}) for id_, columns in updated.items()))
    compare_with_labels(session, updated.keys())
    update_exclusions(session, updated)
