"""Remembering the values that reports' other columns once had, so that an older export does not put them back."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sqlmodel import Session, col, delete, select, tuple_

from curation.reports.fingerprints import digest
from models.bulk import chunks, insert_all, select_in
from models.reports import ReplacedValue
from models.tables import Report

_KEYS_AT_ONCE = 500


def value_digest(column: str, value: Any) -> str:
    """Return a digest of a column with its value, which is None if it is empty."""
    return digest(json.dumps([column, value], sort_keys=True))


def replaced_values(session: Session, fingerprints: Iterable[str]) -> defaultdict[str, set[str]]:
    """Return the digests of the values that each of these reports has had replaced."""
    query, found = select(Report.fingerprint, ReplacedValue.digest).join(ReplacedValue), defaultdict[str, set[str]](set)
    for fingerprint, one in select_in(session, query, col(Report.fingerprint), fingerprints):
        found[fingerprint].add(one)
    return found


def remember_replaced(session: Session, digests: Mapping[str, set[str]]) -> None:
    """Add to the replaced values of the stored reports with those fingerprints."""
    known = replaced_values(session, digests)
    reports = select_in(session, select(Report.id, Report.fingerprint), col(Report.fingerprint), digests)
    rows = ({"report_id": id_, "digest": one} for id_, key in reports for one in sorted(digests[key] - known[key]))
    insert_all(session, ReplacedValue, rows)


def forget_replaced(session: Session, values: Mapping[int, Mapping[str, Any]]) -> None:
    """Forget that the reports with these row ids ever had those values."""
    keys = ((id_, value_digest(*pair)) for id_, columns in values.items() for pair in columns.items())
    for some in chunks(keys, _KEYS_AT_ONCE):
        session.exec(
            delete(ReplacedValue).where(tuple_(col(ReplacedValue.report_id), col(ReplacedValue.digest)).in_(some))
        )
