"""Telling apart the rows that have no id, no date and a stock phrase for a text, such as "No defects found"."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from sqlmodel import Session, col, func, select

from curation.reports.fingerprints import digest
from curation.reports.incoming import Incoming
from models.bulk import select_in
from models.reports import RemovedReport
from models.tables import Report


def tell_apart(session: Session, reports: Sequence[Incoming], keys: Sequence[str]) -> list[str]:
    """Return the fingerprints, with one of its own for each row that only reads like a stored report.

    Such a row contradicts that report's other columns, and its table is no new export of that report's table.
    """
    rows = {at: one for at, one in enumerate(reports) if not (one.has_id or one.file_name or one.fields["date"])}
    own = {at: digest(keys[at] + json.dumps(row.columns, sort_keys=True)) for at, row in rows.items()}
    columns = col(Report.fingerprint), col(RemovedReport.fingerprint)
    met_before = {key for column in columns for (key,) in select_in(session, select(column), column, own.values())}
    query = select(Report.fingerprint, Report.batch_id, Report.columns)
    stored = {one.fingerprint: one for one in select_in(session, query, columns[0], keys if rows else [])}
    texts, known, shared = defaultdict(set), defaultdict(set), defaultdict(set)
    for report, key in zip(reports, keys, strict=True):
        texts[report.source].add(report.text)
        if key in stored:
            known[report.source].add(report.text)
            shared[report.source, stored[key].batch_id].add(report.text)

    @cache
    def is_new_export(source: str, batch_id: int) -> bool:
        """Tell whether most of the table's texts are known, or it has most of the batch's."""
        in_batch = select(func.count(col(Report.text).distinct())).where(Report.batch_id == batch_id)
        is_mostly_known = 2 * len(known[source]) > len(texts[source])
        return is_mostly_known or 2 * len(shared[source, batch_id]) > session.exec(in_batch).one()

    def is_lookalike(at: int) -> bool:
        row, old = rows[at], stored.get(keys[at])
        if old is None or all(old.columns.get(name, value) == value for name, value in row.columns.items()):
            return False
        return not is_new_export(row.source, old.batch_id)

    return [
        own[at] if at in rows and (own[at] in met_before or is_lookalike(at)) else key for at, key in enumerate(keys)
    ]
