"""Finding the stored report that an incoming one revises."""

import re
from collections import defaultdict
from collections.abc import Set
from itertools import pairwise

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.reports.incoming import Incoming
from curation.reports.options import NO_COLUMN, ReadingOptions
from models.bulk import select_in
from models.reports import ReportVersion
from models.tables import Report

NO_IDS = "If that column holds no ids of reports, use --id-column none"
# Shares of the pairs of neighbouring words: of both texts, and of the shorter one, which a fuller account may contain.
_RELATED, _CONTAINED = 1 / 3, 0.75
# Words that a revision may reword while it also moves the report to another date or site: one misspelling.
_MOST_REWORDED = 1


def find_revised(
    session: Session, reports: dict[str, Incoming], unchanged: Set[str], options: ReadingOptions
) -> dict[str, Report]:
    """Return the stored report that each of `reports` revises, if any. Both are by fingerprint, as is `unchanged`.

    A file's name is no id, since next week's report may well have it too. So a document revises only on request.
    """
    revised = _with_same_id(session, reports, options.revise)
    refilled = [key for key, report in reports.items() if key in unchanged and not report.has_id]
    revised |= {
        old.fingerprint: old for (old,) in select_in(session, select(Report), col(Report.fingerprint), refilled)
    }
    if options.revise and (options.id_column or "").lower() != NO_COLUMN:
        spoken_for = {*unchanged, *(old.fingerprint for old in revised.values())}
        revised |= _with_same_path(session, reports, spoken_for)
    return revised


def _with_same_id(session: Session, reports: dict[str, Incoming], is_confirmed: bool) -> dict[str, Report]:
    by_id = {report.name: fingerprint for fingerprint, report in reports.items() if report.has_id}
    revised = {by_id[old.name]: old for (old,) in select_in(session, select(Report), col(Report.name), by_id)}
    if not is_confirmed:
        column = col(ReportVersion.fingerprint)
        unseen = revised.keys() - {key for (key,) in select_in(session, select(column), column, revised)}
        _check_related([(revised[key], new) for key, new in reports.items() if key in unseen])
    return revised


def _check_related(revisions: list[tuple[Report, Incoming]]) -> None:
    """Refuse revisions that look like other reports, as when an export numbers its rows from 1 each time."""
    for old, new in revisions:
        if not old.has_id:
            raise InputError(
                f"{new.place}: the id {new.name!r} is taken by a report from {old.source}, which had no ids. "
                "To revise that one, use --revise."
            )
    if unrelated := [new for old, new in revisions if _is_another(old, new)]:
        others = f" So {'does' if len(unrelated) == 2 else 'do'} {len(unrelated) - 1:,} more." * (len(unrelated) > 1)
        raise InputError(
            f"{unrelated[0].place}: the id {unrelated[0].name!r} belongs to a stored report with a wholly different "
            f"text, or with other wording and another date or site.{others} {NO_IDS}. "
            "To revise what is stored, use --revise."
        )


def _is_another(old: Report, new: Incoming) -> bool:
    """Tell whether a row looks like another report than the stored one.

    Reports on one form share most of their words. So with another date or site, one text must only add to the other.
    """
    pairs = (old.date, new.fields.get("date")), (old.site, new.fields.get("site"))
    is_moved = any(before and after and before != after for before, after in pairs)
    first, second = set(_words(old.text)), set(_words(new.text))
    is_reworded = min(len(first - second), len(second - first)) > _MOST_REWORDED
    return (is_moved and is_reworded) or not _are_related(old.text, new.text)


def _with_same_path(session: Session, reports: dict[str, Incoming], spoken_for: Set[str]) -> dict[str, Report]:
    """Pair documents with related ones of their path: the most alike first, and of equals the newest."""
    by_path = defaultdict(list)
    for fingerprint, report in reports.items():
        if report.file_name:
            by_path[report.source].append(fingerprint)
    stored = {old.id: old for (old,) in select_in(session, select(Report), col(Report.source), by_path)}
    pairs = [
        (_similarity(old.text, reports[fingerprint].text), old.id, fingerprint)
        for old in stored.values()
        if old.fingerprint not in spoken_for
        for fingerprint in by_path[old.source]
        if _are_related(old.text, reports[fingerprint].text)
    ]
    revised: dict[str, Report] = {}
    for _, id_, fingerprint in sorted(pairs, reverse=True):
        if id_ in stored and fingerprint not in revised:
            revised[fingerprint] = stored.pop(id_)
    return revised


def _are_related(one: str, other: str) -> bool:
    shorter, longer = sorted(map(_word_pairs, (one, other)), key=len)
    return len(shorter & longer) >= _CONTAINED * len(shorter) or _similarity(one, other) >= _RELATED


def _similarity(one: str, other: str) -> float:
    """Return the Dice coefficient of two texts' pairs of neighbouring words."""
    first, second = _word_pairs(one), _word_pairs(other)
    return 2 * len(first & second) / (len(first) + len(second))


def _word_pairs(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(pairwise(words)) or {tuple(words)}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
