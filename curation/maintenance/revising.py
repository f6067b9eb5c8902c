"""Replacing reports with other versions of themselves: by a revision, and by taking one back.

Each version has a row of its own in turn, since it belongs to another batch. The caller holds the ingest lock and the
ranking lock.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlmodel import Session, col, delete, select

from curation.maintenance.column_updates import take_back_columns
from curation.maintenance.forgetting import drop_empty_batches, forget_rows, retract_topics
from curation.maintenance.topics import forget_members, trim_keywords
from curation.reports.batches import report_names, stored_ids
from curation.reports.exclusions import update_exclusions
from curation.reports.state import reinstated, set_reinstated
from curation.termbase.forgetting import forget_excerpts
from curation.text.search import index
from models.bulk import among, insert_all
from models.recurrences import Occurrence
from models.reports import ColumnUpdate, ReplacedValue, ReportVersion
from models.rules import ExclusionDecision
from models.search import Searched
from models.steering import AuditDraw, ExpertFiling, TopicOdds
from models.tables import Batch, Membership, Passage, Report

_INHERITED: list[Any] = [
    Membership,
    TopicOdds,
    AuditDraw,
    ExpertFiling,
    Occurrence,
    ExclusionDecision,
    ReportVersion,
    ColumnUpdate,
    ReplacedValue,
]


@contextmanager
def revising(session: Session, report_ids: Iterable[int]) -> Iterator[None]:
    """Keep the reports as earlier versions of those that the block stores under the same names."""
    reports = session.exec(select(Report).where(among(session, col(Report.id), report_ids))).all()
    insert_all(session, ReportVersion, (one.model_dump(exclude={"name"}) | {"report_id": one.id} for one in reports))
    ids = [report.id for report in reports]
    with _inheriting(session, ids):
        forget_rows(session, ids)
        yield


def forget_batch(session: Session, batch_id: int) -> None:
    """Delete a batch with all that it brought. Each report that it had revised gets its earlier version back."""
    take_back_columns(session, batch_id)
    revised_since = _forget_versions(session, batch_id)
    ids = set(session.exec(select(Report.id).where(Report.batch_id == batch_id)))
    rows = _take_earlier_versions(session, batch_id)
    topics = forget_members(session, ids - rows.keys())
    with _inheriting(session, rows):
        forget_rows(session, ids)
        _reinstate(session, [*rows.values()])
    back = {row["id"] for row in rows.values()}
    update_exclusions(session, back)
    retract_topics(session, topics | trim_keywords(session, revised_since | back))
    # A recurrence that only the revision joined is left, unless an analyst has ruled on that.
    joined = col(Occurrence.batch_id) == batch_id, among(session, col(Occurrence.report_id), back)
    session.exec(delete(Occurrence).where(*joined, ~col(Occurrence.confirmed), ~col(Occurrence.left_out)))
    drop_empty_batches(session)


def _forget_versions(session: Session, batch_id: int) -> set[int]:
    """Delete the batch's versions of the reports that later batches have revised, and return those reports."""
    query = select(Report, ReportVersion).join(ReportVersion).where(ReportVersion.batch_id == batch_id)
    pairs = session.exec(query).all()
    forget_excerpts(session, {report.name: (version.content, report.content) for report, version in pairs})
    session.exec(delete(ReportVersion).where(col(ReportVersion.batch_id) == batch_id))
    return {report.id for report, _ in pairs}


def _take_earlier_versions(session: Session, batch_id: int) -> dict[int, dict[str, Any]]:
    """Take the latest earlier version out of the history of each of the batch's reports, and return it as a row."""
    query = select(Report, ReportVersion).join(ReportVersion).where(Report.batch_id == batch_id)
    pairs = {one.id: (one, version) for one, version in session.exec(query.order_by(col(ReportVersion.id)))}
    rows = {id_: old.model_dump(exclude={"report_id"}) | {"name": new.name} for id_, (new, old) in pairs.items()}
    forget_excerpts(session, {new.name: (new.content, old.content) for new, old in pairs.values()})
    taken = among(session, col(ReportVersion.id), (old.id for _, old in pairs.values()))
    session.exec(delete(ReportVersion).where(taken))
    return rows


def _reinstate(session: Session, rows: list[dict[str, Any]]) -> None:
    """Store reports in the rows and batches that they once had, and mark them as due for analysis."""
    insert_all(session, Report, rows)
    reports = session.exec(select(Report).where(among(session, col(Report.id), (row["id"] for row in rows)))).all()
    index(session, Searched.REPORTS, ((one.id, one.searched, one.language) for one in reports))
    set_reinstated(session, [*reinstated(session), *(report.id for report in reports)])
    # An unfinished batch will be cut into other shards now, and a shard that has any passage counts as analysed.
    batches = among(session, col(Batch.id), {report.batch_id for report in reports})
    unfinished = select(Report.id).join(Batch).where(batches, ~col(Batch.has_terms))
    session.exec(delete(Passage).where(col(Passage.report_id).in_(unfinished)))


@contextmanager
def _inheriting(session: Session, report_ids: Iterable[int]) -> Iterator[None]:
    """Pass the reports' topics, recurrences and history on to those that have their names after the block."""
    names = report_names(session, report_ids)
    inherited = {table: _rows(session, table, names) for table in _INHERITED}
    yield
    stored = stored_ids(session, names.values())
    for table, rows in inherited.items():
        insert_all(session, table, ({**row, "report_id": stored[names[row["report_id"]]]} for row in rows))


def _rows(session: Session, table: Any, report_ids: Iterable[int]) -> list[Mapping[Any, Any]]:
    query = table.__table__.select().where(among(session, table.report_id, report_ids))
    return [*session.execute(query).mappings()]
