"""Recognising an older export, so that it does not put back the values that reports' other columns once had."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from sqlmodel import Session, col, or_, select

from curation.reports.fingerprints import digest
from curation.reports.incoming import Incoming, Reading
from models.bulk import insert_all, select_in
from models.reports import ReplacedValue, ReportVersion, SeenExport
from models.tables import Report


def value_digest(column: str, value: Any) -> str:
    """Return a digest of a column with its value, which is None if it is empty."""
    return digest(json.dumps([column, value], sort_keys=True))


class Exports:
    """The tables of a reading, whose reports have these `keys` for fingerprints. `digests` identify the tables.

    A table with any of the `new` reports is never an older one.
    """

    def __init__(self, session: Session, reading: Reading, keys: Sequence[str], new: Set[str]) -> None:
        self._session, self._keys = session, defaultdict[str, set[str]](set)
        contents = defaultdict(list)
        for key, report in zip(keys, reading.reports, strict=True):
            if not report.file_name:
                self._keys[report.source].add(key)
                contents[report.source].append([key, report.original.fields, report.original.columns])
        digests = {source: digest(json.dumps(rows, sort_keys=True)) for source, rows in contents.items()}
        self.digests = set(digests.values())
        seen = _seen(session, self.digests) if reading.is_watched else set()
        self._repeated = {source for source, one in digests.items() if one in seen}
        self._newer = {source for source, its in self._keys.items() if not its.isdisjoint(new)}
        self._replaced_by: dict[tuple[str, str], list[int]] = defaultdict(list)
        query = select(Report.fingerprint, ReplacedValue.digest, ReplacedValue.batch_id).join(ReplacedValue)
        for key, value, batch_id in select_in(session, query, col(Report.fingerprint), set(keys)):
            self._replaced_by[key, value].append(batch_id)
        self._lacks: dict[tuple[str, int], bool] = {}

    def is_outdated(self, key: str, row: Incoming, column: str) -> bool:
        """Tell whether a row's value is evidently older than the stored one.

        It is if its table lacks reports of a batch that replaced the value, or if the watched folder brings a table
        that was ingested before. By hand such a table is taken, since that is how a mistaken update is put right.
        """
        if row.source in self._newer:
            return False
        # The value may have been replaced before its wording was erased, or after.
        values = {value_digest(column, one.columns.get(column)) for one in (row, row.original)}
        batches = (batch_id for value in values for batch_id in self._replaced_by.get((key, value), ()))
        return row.source in self._repeated or any(self._lacks_reports(row.source, one) for one in batches)

    def _lacks_reports(self, source: str, batch_id: int) -> bool:
        if (source, batch_id) not in self._lacks:
            revised = select(ReportVersion.report_id).where(ReportVersion.batch_id == batch_id)
            query = select(Report.fingerprint).where(or_(Report.batch_id == batch_id, col(Report.id).in_(revised)))
            self._lacks[source, batch_id] = not self._keys[source].issuperset(self._session.exec(query).all())
        return self._lacks[source, batch_id]


def remember_exports(session: Session, digests: Set[str]) -> None:
    """Record that the tables with these digests have been ingested."""
    insert_all(session, SeenExport, ({"digest": one} for one in sorted(digests - _seen(session, digests))))


def remember_replaced(session: Session, digests: Mapping[str, set[str]], batch_id: int) -> None:
    """Record the values that a batch has replaced in the stored reports with those fingerprints."""
    reports = select_in(session, select(Report.id, Report.fingerprint), col(Report.fingerprint), digests)
    rows = ({"report_id": id_, "digest": one} for id_, key in reports for one in sorted(digests[key]))
    insert_all(session, ReplacedValue, (row | {"batch_id": batch_id} for row in rows))


def _seen(session: Session, digests: Iterable[str]) -> set[str]:
    return {one for (one,) in select_in(session, select(SeenExport.digest), col(SeenExport.digest), digests)}
