"""Recording which reports were removed, and recognising them when they come again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sqlmodel import Session, col, delete, select, tuple_

from curation.reports.fingerprints import content_digest, digest, has_own_id
from curation.reports.incoming import FIELDS, Incoming
from models.bulk import among, chunks, insert_all, select_in
from models.reports import RemovedReport, ReportVersion
from models.tables import Batch, Report

_KEYS_AT_ONCE = 500


class Removals:
    """The record of removals, for looking up incoming reports. Those that went with a batch count only on request."""

    def __init__(self, session: Session, *, with_batches: bool) -> None:
        self._by_digest: dict[str, list[RemovedReport]] = defaultdict(list)
        query = select(RemovedReport)
        for one in session.exec(query if with_batches else query.where(RemovedReport.batch_digest == "")):
            # A batch takes only its own versions with it, and leaves their ids free.
            for key in filter(None, [one.fingerprint, one.content_digest, "" if one.batch_digest else one.id_digest]):
                self._by_digest[key].append(one)

    def of(self, fingerprint: str, report: Incoming) -> list[RemovedReport]:
        """Return the removals of a report: by its fingerprint, its own id, or its content under another kind of name.

        So renaming a document, or reading a table without its ids, brings nothing back. But two rows that say the same
        are two reports.
        """
        if not self._by_digest:
            return []
        same = self._by_digest.get(_content_digest(report), [])
        return [
            *self._by_digest.get(fingerprint, []),
            *(self._by_digest.get(digest(report.name), []) if report.has_id else []),
            *(one for one in same if report.file_name or report.has_id != bool(one.id_digest)),
        ]

    def of_revision(self, fingerprint: str, report: Incoming) -> list[RemovedReport]:
        """Return the removals of this very title, date and site, for a report whose text is stored."""
        return [one for one in self._by_digest.get(_content_digest(report), []) if one.fingerprint == fingerprint]


def record_removal(session: Session, report_ids: Iterable[int], batch_id: int | None) -> set[str]:
    """Record the digests of reports that are about to be removed: with that batch, or else by their ids.

    A report takes all its earlier versions with it, and a batch those that came in it. Return their fingerprints.
    """
    ids, batch = list(report_ids), "" if batch_id is None else _batch_digest(session.get_one(Batch, batch_id))
    going = ReportVersion.batch_id == batch_id if batch else among(session, col(ReportVersion.report_id), ids)
    reports = session.exec(select(Report.name, Report).where(among(session, col(Report.id), ids))).all()
    earlier = session.exec(select(Report.name, ReportVersion).join(ReportVersion).where(going)).all()
    versions: list[tuple[str, Report | ReportVersion]] = [*reports, *earlier]
    removals = [_removal_of(name, version, batch) for name, version in versions]
    add_removals(session, removals)
    return {one.fingerprint for one in removals}


def lift_removals(session: Session, stored: Mapping[str, Incoming], asked_for: Iterable[RemovedReport]) -> None:
    """Take off the record the removals that were asked back, and those of the versions that are stored again."""
    recorded = select_in(session, select(RemovedReport), col(RemovedReport.fingerprint), stored)
    again = [one for (one,) in recorded if one.content_digest == _content_digest(stored[one.fingerprint])]
    columns = col(RemovedReport.fingerprint), col(RemovedReport.content_digest)
    for some in chunks(((one.fingerprint, one.content_digest) for one in (*again, *asked_for)), _KEYS_AT_ONCE):
        session.exec(delete(RemovedReport).where(tuple_(*columns).in_(some)))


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
        if fingerprint in fingerprints or (digest(name) in ids and has_own_id(name, session.get_one(Report, id_)))
    ]


def _removal_of(name: str, version: Report | ReportVersion, batch_digest: str) -> RemovedReport:
    return RemovedReport(
        fingerprint=version.fingerprint,
        content_digest=content_digest(version.title, version.date, version.site, version.text),
        batch_digest=batch_digest,
        id_digest=digest(name) if has_own_id(name, version) else "",
    )


def _content_digest(report: Incoming) -> str:
    title, date, site = map(report.fields.get, FIELDS)
    return content_digest(title, date, site, report.text)


def _batch_digest(batch: Batch) -> str:
    """Return a digest that tells the batch from any other, even after an erasure has changed its name."""
    return digest(f"{batch.id} {batch.created_at.isoformat()}")
