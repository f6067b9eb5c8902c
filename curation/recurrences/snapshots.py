"""Saving what a batch overwrites of the recurrences, so that removing the batch can restore it.

Finding them again would give other similarities, since each was measured with the IDFs of its time.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import insert, literal
from sqlmodel import Session, col, delete, select

from curation.reports.state import stage
from models.bulk import among, insert_all, update_all
from models.recurrences import Link, Neighbourhood, Occurrence, Recurrence, RecurrenceDecision
from models.snapshots import NeighbourhoodSnapshot, RecurrenceSnapshot
from models.tables import Batch

_SNAPSHOTS: list[Any] = [NeighbourhoodSnapshot, RecurrenceSnapshot]
_PARTS: dict[str, Any] = {"occurrences": Occurrence, "links": Link}
_BATCHES_KEPT = 20


def save_neighbourhoods(session: Session, batch_id: int | None, report_ids: Collection[int]) -> None:
    """Save those reports' lists of neighbours, which the batch is about to rewrite."""
    if batch_id is None or not _comes_in_turn(session, batch_id):
        return
    for table in _SNAPSHOTS:
        session.exec(delete(table).where(table.batch_id <= batch_id - _BATCHES_KEPT))
    saved = select(NeighbourhoodSnapshot.report_id).where(NeighbourhoodSnapshot.batch_id == batch_id)
    owner = col(Neighbourhood.report_id)
    rows = select(literal(batch_id), owner, Neighbourhood.neighbours, Neighbourhood.history)
    rows = rows.where(among(session, owner, report_ids), owner.not_in(saved))
    session.exec(insert(NeighbourhoodSnapshot).from_select(["batch_id", "report_id", "neighbours", "history"], rows))


def save_groups(session: Session, batch_id: int | None, ids: Collection[int]) -> None:
    """Save those recurrences with their members and links, which the batch is about to rewrite."""
    if batch_id is None or not _comes_in_turn(session, batch_id):
        return
    saved = select(RecurrenceSnapshot.recurrence_id).where(RecurrenceSnapshot.batch_id == batch_id)
    unsaved = set(ids).difference(session.exec(saved))
    parts: dict[int, dict[str, list[Any]]] = defaultdict(lambda: {name: [] for name in _PARTS})
    for name, table in _PARTS.items():
        for row in _rows(session, table, table.recurrence_id, unsaved):
            parts[row["recurrence_id"]][name].append(row)
    snapshots = (
        {"batch_id": batch_id, "recurrence_id": (id_ := row.pop("id")), "recurrence": row, **parts[id_]}
        for row in _rows(session, Recurrence, Recurrence.id, unsaved)
    )
    insert_all(session, RecurrenceSnapshot, snapshots)


def restore_snapshots(session: Session, batch: Batch) -> None:
    """Restore what the newest batch overwrote, except for the recurrences that an analyst has ruled on since."""
    lists = _rows(session, NeighbourhoodSnapshot, NeighbourhoodSnapshot.batch_id, [batch.id])
    owners = among(session, col(Neighbourhood.report_id), (row["report_id"] for row in lists))
    session.exec(delete(Neighbourhood).where(owners))
    insert_all(session, Neighbourhood, ({name: row[name] for name in Neighbourhood.model_fields} for row in lists))

    rulings = select(RecurrenceDecision.recurrence_id).where(RecurrenceDecision.decided_at >= batch.created_at)
    ruled = set(session.exec(rulings))
    saved = _rows(session, RecurrenceSnapshot, RecurrenceSnapshot.batch_id, [batch.id])
    groups = {row["recurrence_id"]: row for row in saved if row["recurrence_id"] not in ruled}
    update_all(session, Recurrence, ((id_, group["recurrence"]) for id_, group in groups.items()))
    for name, table in _PARTS.items():
        session.exec(delete(table).where(among(session, table.recurrence_id, groups)))
        insert_all(session, table, (row for group in groups.values() for row in group[name]))


def drop_snapshots(session: Session, first_batch_id: int = 0) -> None:
    """Delete the snapshots from that batch on, which may refer to its reports."""
    for table in _SNAPSHOTS:
        session.exec(delete(table).where(table.batch_id >= first_batch_id))


def _comes_in_turn(session: Session, batch_id: int) -> bool:
    """Tell whether the recurrences have no reports of later batches, as they do in a rebuild."""
    later = select(Batch.id).where(Batch.id > batch_id, Batch.has_topics)
    return not stage(session) and session.exec(later.limit(1)).first() is None


def _rows(session: Session, table: Any, column: Any, ids: Collection[int]) -> list[dict[str, Any]]:
    found = session.connection().execute(table.__table__.select().where(among(session, column, ids)))
    return [dict(row) for row in found.mappings()]
