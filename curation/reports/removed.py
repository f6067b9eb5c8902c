"""Recording which reports were removed, and recognising them when they come again."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import batched

from sqlmodel import Session, col, delete, select, tuple_

from curation.reports.fingerprints import agreeing_digests, compared_with, digest, field_digests, text_digest
from curation.reports.incoming import FIELDS, Incoming
from models.bulk import among, insert_all
from models.reports import RemovedReport, ReportVersion
from models.tables import Batch, Report

_KEYS_AT_ONCE = 500
_KEY = col(RemovedReport.fingerprint), col(RemovedReport.field_digests), col(RemovedReport.batch_digest)


class Removals:
    """The record of removals, for looking up incoming reports. Those that went with a batch count only on request."""

    def __init__(self, session: Session, *, with_batches: bool) -> None:
        self._by_digest: dict[str, list[RemovedReport]] = defaultdict(list)
        query = select(RemovedReport)
        for one in session.exec(query if with_batches else query.where(RemovedReport.batch_digest == "")):
            for key in filter(None, [one.fingerprint, one.text_digest, one.id_digest, one.path_digest]):
                self._by_digest[key].append(one)

    def of(self, fingerprint: str, report: Incoming, *, is_id_in_use: bool) -> list[RemovedReport]:
        """Return the removals of a report: by its fingerprint, its own id, or its content under another kind of name.

        So renaming a document, or reading a table without some of its columns, brings nothing back. But two rows that
        say the same are two reports. A batch takes only its own versions, and says nothing of an id that is in use.
        """
        if not self._by_digest:
            return []
        ids = {report.name, report.original.name} if report.has_id else set()
        by_id = (one for id_ in sorted(ids) for one in self._by_digest.get(digest(id_), []))
        renamed = (one for one in self.with_text(report) if report.file_name or report.has_id != bool(one.id_digest))
        agreeing = agreeing_digests(report)
        return [
            *self._by_digest.get(fingerprint, []),
            *(one for one in by_id if not (one.batch_digest and is_id_in_use)),
            *(one for one in renamed if compared_with(one.fields, agreeing[0]) in agreeing),
        ]

    def of_revision(self, fingerprint: str, report: Incoming) -> list[RemovedReport]:
        """Return the removals of this very title, date and site, for a report whose text is stored."""
        return [one for one in self._by_digest.get(fingerprint, []) if one.fields == field_digests(report.fields)]

    def with_text(self, report: Incoming) -> list[RemovedReport]:
        """Return the removals of any report with this one's text."""
        return self._by_digest.get(text_digest(report), [])

    def with_path(self, report: Incoming) -> list[RemovedReport]:
        """Return the removals of any report from a file with this one's path."""
        paths = sorted({report.source, report.original.source})
        return [one for path in paths for one in self._by_digest.get(_path_digest(path), [])]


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


def lift_removals(session: Session, asked_for: Iterable[RemovedReport]) -> None:
    """Take these removals off the record."""
    for some in batched(map(_key, asked_for), _KEYS_AT_ONCE):
        session.exec(delete(RemovedReport).where(tuple_(*_KEY).in_(some)))


def all_removals(session: Session) -> list[RemovedReport]:
    """Return a copy of the whole record, which outlives the session's rows."""
    return [RemovedReport(**row.model_dump()) for row in session.exec(select(RemovedReport))]


def add_removals(session: Session, removals: Iterable[RemovedReport]) -> None:
    """Add to the record those that it lacks."""
    new = {_key(one): one for one in removals}
    recorded = {tuple(key) for key in session.exec(select(*_KEY))}
    insert_all(session, RemovedReport, (one.model_dump() for key, one in new.items() if key not in recorded))


def removed_batches(session: Session) -> list[Batch]:
    """Return the stored batches that are recorded as removed, newest first. Only a restore leaves any.

    A batch stays on the record even if its reports are ingested again, since they are then another batch's.
    """
    digests = set(session.exec(select(RemovedReport.batch_digest).distinct()))
    batches = session.exec(select(Batch).order_by(col(Batch.id).desc()))
    return [batch for batch in batches if _batch_digest(batch) in digests]


def removed_reports(session: Session) -> list[int]:
    """Return the stored reports that are recorded as removed by id. Only a restore leaves any.

    Ask after the `removed_batches` have gone, since that puts earlier versions back.
    """
    removals = session.exec(select(RemovedReport).where(RemovedReport.batch_digest == "")).all()
    fingerprints, ids = {one.fingerprint for one in removals}, {one.id_digest for one in removals}
    stored = session.exec(select(Report.id, Report.name, Report.fingerprint, Report.has_id).order_by(col(Report.id)))
    return [id_ for id_, name, key, has_id in stored if key in fingerprints or (has_id and digest(name) in ids)]


def _removal_of(name: str, version: Report | ReportVersion, batch_digest: str) -> RemovedReport:
    return RemovedReport(
        fingerprint=version.fingerprint,
        field_digests=",".join(field_digests({field: getattr(version, field) for field in FIELDS})),
        batch_digest=batch_digest,
        text_digest=version.text_digest,
        id_digest=digest(name) if version.has_id else "",
        path_digest=_path_digest(version.source),
    )


def _key(removal: RemovedReport) -> tuple[str, str, str]:
    return removal.fingerprint, removal.field_digests, removal.batch_digest


def _path_digest(path: str) -> str:
    """Return a digest of a file's path that differs from that of an id which reads the same."""
    return digest(f"\0{path}")


def _batch_digest(batch: Batch) -> str:
    """Return a digest that tells the batch from any other, even after an erasure has changed its name."""
    return digest(f"{batch.id} {batch.created_at.isoformat()}")
