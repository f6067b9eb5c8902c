"""Recording which reports were removed, and recognising them when they come again."""

from collections.abc import Iterable

from sqlmodel import Session, col, select

from curation.reports.fingerprints import content_digest, digest, has_own_id
from models.bulk import among, insert_all
from models.reports import RemovedReport
from models.tables import Batch, Report


def record_removal(session: Session, report_ids: Iterable[int], batch_id: int | None) -> None:
    """Record the digests of reports that are about to be removed: with that batch, or else by their ids."""
    batch = "" if batch_id is None else _batch_digest(session.get_one(Batch, batch_id))
    reports = session.exec(select(Report).where(among(session, col(Report.id), report_ids)))
    add_removals(session, [_removal_of(report, batch) for report in reports])


def all_removals(session: Session) -> list[RemovedReport]:
    """Return a copy of the whole record, which outlives the session's rows."""
    return [RemovedReport(**row.model_dump()) for row in session.exec(select(RemovedReport))]


def add_removals(session: Session, removals: Iterable[RemovedReport]) -> None:
    """Add to the record those that it lacks."""
    new = {(one.fingerprint, one.content_digest, one.batch_digest): one for one in removals}
    keys = select(RemovedReport.fingerprint, RemovedReport.content_digest, RemovedReport.batch_digest)
    recorded = {tuple(key) for key in session.exec(keys)}
    insert_all(session, RemovedReport, (one.model_dump() for key, one in new.items() if key not in recorded))


def removed_batches(session: Session) -> list[Batch]:
    """Return the stored batches that are recorded as removed, newest first. Only a restore leaves any."""
    digests = set(session.exec(select(RemovedReport.batch_digest).distinct()))
    batches = session.exec(select(Batch).order_by(col(Batch.id).desc()))
    return [batch for batch in batches if _batch_digest(batch) in digests]


def removed_reports(session: Session) -> list[int]:
    """Return the stored reports that are recorded as removed by id. Only a restore leaves any.

    Ask after the `removed_batches` have gone, since that puts earlier versions back.
    """
    removals = session.exec(select(RemovedReport).where(RemovedReport.batch_digest == "")).all()
    fingerprints, ids = {one.fingerprint for one in removals}, {one.id_digest for one in removals}
    stored = session.exec(select(Report.id, Report.name, Report.fingerprint).order_by(col(Report.id))).all()
    return [
        id_
        for id_, name, fingerprint in stored
        if fingerprint in fingerprints or (digest(name) in ids and has_own_id(session.get_one(Report, id_)))
    ]


def _removal_of(report: Report, batch_digest: str) -> RemovedReport:
    return RemovedReport(
        fingerprint=report.fingerprint,
        content_digest=content_digest(report.title, report.date, report.site, report.text),
        batch_digest=batch_digest,
        id_digest=digest(report.name) if has_own_id(report) else "",
    )


def _batch_digest(batch: Batch) -> str:
    """Return a digest that tells the batch from any other, also from a later one with its name or its id."""
    return digest(f"{batch.name} {batch.created_at.isoformat()}")
