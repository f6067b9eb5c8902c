"""Finding which stored report an incoming one revises, and which it only resembles.

Rows without an id or a date may share a stock phrase, such as "No defects found", and still be different reports.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence, Set
from functools import cache
from itertools import pairwise

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.reports.fingerprints import digest, has_own_id
from curation.reports.incoming import Incoming
from curation.reports.options import NO_COLUMN, ReadingOptions
from models.bulk import select_in
from models.reports import RemovedReport
from models.tables import Report

NO_IDS = "If that column holds no ids of reports, use --id-column none"
# Shares of the pairs of neighbouring words: of both texts, and of the shorter one, which a fuller account may contain.
_RELATED, _CONTAINED = 0.15, 0.75


def find_revised(
    session: Session, reports: dict[str, Incoming], unchanged: Set[str], options: ReadingOptions
) -> dict[str, Report]:
    """Return the stored report that each of `reports` revises, if any. Both are by fingerprint, as is `unchanged`.

    A file's name is no id, since next week's report may well have it too. So a document revises only on request.
    """
    revised = _with_same_id(session, reports, options.revise)
    if options.revise and (options.id_column or "").lower() != NO_COLUMN:
        spoken_for = {*unchanged, *(old.fingerprint for old in revised.values())}
        revised |= _with_same_path(session, reports, spoken_for)
    return revised


def _with_same_id(session: Session, reports: dict[str, Incoming], is_confirmed: bool) -> dict[str, Report]:
    by_id = {report.name: fingerprint for fingerprint, report in reports.items() if report.has_id}
    revised = {by_id[old.name]: old for (old,) in select_in(session, select(Report), col(Report.name), by_id)}
    if not is_confirmed:
        _check_related([(revised[key], new) for key, new in reports.items() if key in revised])
    return revised


def _check_related(revisions: list[tuple[Report, Incoming]]) -> None:
    """Refuse revisions that look like other reports, as when an export numbers its rows from 1 each time."""
    for old, new in revisions:
        if not has_own_id(old.name, old):
            raise InputError(
                f"{new.place}: the id {new.name!r} is taken by a report from {old.source}, which had no ids. "
                "To revise that one, use --revise."
            )
    if unrelated := [new for old, new in revisions if not _are_related(old.text, new.text)]:
        others = f" So {'does' if len(unrelated) == 2 else 'do'} {len(unrelated) - 1:,} more." * (len(unrelated) > 1)
        raise InputError(
            f"{unrelated[0].place}: the id {unrelated[0].name!r} belongs to a stored report with a wholly different "
            f"text.{others} {NO_IDS}. To revise what is stored, use --revise."
        )


def _with_same_path(session: Session, reports: dict[str, Incoming], spoken_for: Set[str]) -> dict[str, Report]:
    """Pair documents with stored ones of their path: the most alike first, and of equals the newest."""
    by_path = defaultdict(list)
    for fingerprint, report in reports.items():
        if report.file_name:
            by_path[report.source].append(fingerprint)
    stored = {old.id: old for (old,) in select_in(session, select(Report), col(Report.source), by_path)}
    pairs = [
        (_likeness(old.text, reports[fingerprint].text), old.id, fingerprint)
        for old in stored.values()
        if old.fingerprint not in spoken_for
        for fingerprint in by_path[old.source]
    ]
    revised: dict[str, Report] = {}
    for _, id_, fingerprint in sorted(pairs, reverse=True):
        if id_ in stored and fingerprint not in revised:
            revised[fingerprint] = stored.pop(id_)
    return revised


def _are_related(one: str, other: str) -> bool:
    shorter, longer = sorted(map(_word_pairs, (one, other)), key=len)
    return len(shorter & longer) >= _CONTAINED * len(shorter) or _likeness(one, other) >= _RELATED


def _likeness(one: str, other: str) -> float:
    """Return the Dice coefficient of two texts' pairs of neighbouring words."""
    first, second = _word_pairs(one), _word_pairs(other)
    return 2 * len(first & second) / (len(first) + len(second))


def _word_pairs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(pairwise(words)) or {tuple(words)}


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
