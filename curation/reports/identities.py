"""Recognising the rows that have no id: after their table gains or loses a column, and despite stock phrases."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from curation.reports.fingerprints import (
    agreeing_digests,
    compared_with,
    digest,
    field_digests,
    fingerprints,
    text_digest,
)
from curation.reports.incoming import FIELDS, Incoming
from curation.reports.removed import Removals
from models.bulk import select_in
from models.reports import RemovedReport
from models.tables import Report


def identify(session: Session, reports: Sequence[Incoming], removals: Removals) -> list[str]:
    """Return the fingerprint under which each report is stored, was removed, or is to be stored."""
    keys, tables = list(fingerprints(reports)), defaultdict[str, list[int]](list)
    for at, report in enumerate(reports):
        if not (report.has_id or report.file_name):
            tables[report.source].append(at)
    for places in tables.values():
        table = _Table(session, [reports[at] for at in places], removals)
        for at, key in zip(places, table.told_apart(table.matched([keys[at] for at in places])), strict=True):
            keys[at] = key
    return keys


class _Table:
    """A file's rows without ids, and the stored and the removed rows without ids that have any of their texts."""

    def __init__(self, session: Session, rows: Sequence[Incoming], removals: Removals) -> None:
        self._session, self._rows, self._texts = session, rows, [*map(text_digest, rows)]
        names = "fingerprint", "text_digest", "batch_id", "columns", *FIELDS
        query = select_columns(*(getattr(Report, name) for name in names)).where(~col(Report.has_id))
        stored = select_in(session, query.order_by(col(Report.id)), col(Report.text_digest), set(self._texts))
        self._stored: dict[str, Any] = {one.fingerprint: one for one in stored}
        # By text, the digests of the title, date and site that go with each fingerprint.
        self._known: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for text, row in dict(zip(self._texts, rows, strict=True)).items():
            for removal in (one for one in removals.with_text(row) if not one.id_digest):
                self._known[text][removal.fingerprint] = removal.fields
        for one in stored:
            self._known[one.text_digest][one.fingerprint] = field_digests(one._mapping)
        self._is_mostly_known = 2 * len(self._known) > len(set(self._texts))
        self._renewed = set() if self._is_mostly_known else self._batches_mostly_held(stored)

    def _batches_mostly_held(self, stored: Iterable[Any]) -> set[int]:
        """Return the batches of which the table has most texts."""
        shared = defaultdict(set)
        for one in stored:
            shared[one.batch_id].add(one.text_digest)
        query = select(Report.batch_id, func.count(col(Report.text_digest).distinct())).group_by(col(Report.batch_id))
        sizes = select_in(self._session, query, col(Report.batch_id), shared)
        return {batch_id for batch_id, size in sizes if 2 * len(shared[batch_id]) > size}

    def matched(self, keys: list[str]) -> list[str]:
        """Give each unknown row of a new export the fingerprint of a known one that it does not contradict."""
        if not (self._is_mostly_known or self._renewed):
            return keys
        taken = set(keys)

        @cache
        def by_fields(text: str, given: tuple[str, ...]) -> dict[tuple[str, ...], list[str]]:
            found = defaultdict(list)
            for key, fields in self._known[text].items():
                found[compared_with(fields, given)].append(key)
            return found

        def match(key: str, text: str, row: Incoming) -> str:
            if key in self._known[text]:
                return key
            agreeing = agreeing_digests(row)
            known = by_fields(text, compared_with(FIELDS, agreeing[0]))
            key = next((one for fields in agreeing for one in known.get(fields, ()) if one not in taken), key)
            taken.add(key)
            return key

        return [*map(match, keys, self._texts, self._rows, strict=True)]

    def told_apart(self, keys: list[str]) -> list[str]:
        """Give a fingerprint of its own to each undated row that only reads like a stored report, as "No defects" may.

        Such a row contradicts that report's other columns, and its table is no new export of that report's table.
        """
        undated = {at: row for at, row in enumerate(self._rows) if not row.fields["date"]}
        own = {at: digest(keys[at] + json.dumps(row.columns, sort_keys=True)) for at, row in undated.items()}
        columns = col(Report.fingerprint), col(RemovedReport.fingerprint)
        met = {key for one in columns for (key,) in select_in(self._session, select(one), one, own.values())}
        apart = {at for at, row in undated.items() if own[at] in met or self._is_lookalike(row, keys[at])}
        return [own[at] if at in apart else key for at, key in enumerate(keys)]

    def _is_lookalike(self, row: Incoming, key: str) -> bool:
        old = self._stored.get(key)
        if old is None or all(old.columns.get(name, value) == value for name, value in row.columns.items()):
            return False
        return not (self._is_mostly_known or old.batch_id in self._renewed)
