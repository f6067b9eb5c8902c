"""Which incoming reports are new, which are known, and which revise a stored one."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.reports.fingerprints import digest, fingerprint_with_id, has_own_id
from curation.reports.incoming import Incoming, Reading
from curation.reports.options import NO_COLUMN
from models.bulk import select_in
from models.tables import Report

# In characters. PostgreSQL indexes no value of more than about 2,700 bytes.
LONGEST_NAME = 500
# Shares of the pairs of neighbouring words that two texts have in common.
_UNRELATED, _MOSTLY_THE_SAME = 0.15, 0.75
_TOO_MANY_UNRELATED = 3
_NO_IDS = "If that column holds no ids of reports, use --id-column none"


@dataclass(frozen=True, slots=True)
class Changes:
    """`reports` are the new and the revised, by fingerprint. `replaced` has the stored id of each revised one."""

    reports: dict[str, Incoming]
    replaced: dict[str, int]
    known: int


def find_changes(session: Session, reading: Reading) -> Changes:
    unique = _by_fingerprint(reading.reports)
    query = select(Report.fingerprint, Report.title, Report.date, Report.site)
    stored = {row.fingerprint: row for row in select_in(session, query, col(Report.fingerprint), unique)}
    reports = {
        fingerprint: report
        for fingerprint, report in unique.items()
        if fingerprint not in stored
        or any(value not in {None, getattr(stored[fingerprint], field)} for field, value in report.fields.items())
    }
    takes_files = (reading.options.id_column or "").lower() != NO_COLUMN
    # Of two with one name, the report with an id comes last, and so is the one that is kept here.
    ordered = sorted(reports.items(), key=lambda item: item[1].has_id)
    named = {one.name: key for key, one in ordered if one.has_id or (one.file_name and takes_files)}
    replaced, unrelated = {}, []
    for (old,) in select_in(session, select(Report), col(Report.name), named):
        new = reports[fingerprint := named[old.name]]
        likeness = 1 if reading.options.revise else _likeness(old.text, new.text)
        if not new.has_id:
            # Next week's report may well have the file name of this week's.
            if old.source == new.source and old.fingerprint not in unique and likeness >= _MOSTLY_THE_SAME:
                replaced[fingerprint] = old.id
        elif not has_own_id(old) and not reading.options.revise:
            raise InputError(
                f"{new.place}: the id {new.name!r} is taken by a report from {old.source}, which had no ids. "
                "To replace that one, use --revise."
            )
        else:
            replaced[fingerprint] = old.id
            unrelated += [new] * (likeness < _UNRELATED)
    _check_ids(unrelated, len(replaced))
    return Changes(reports, replaced, len(reading.reports) - len(reports))


def _check_ids(unrelated: list[Incoming], revised: int) -> None:
    """Ids that start from 1 in every export would replace each month's reports with the next month's."""
    if any(one.id_is_guessed for one in unrelated) or len(unrelated) >= max(_TOO_MANY_UNRELATED, revised / 2):
        others = f" So do {len(unrelated) - 1:,} more." * (len(unrelated) > 1)
        raise InputError(
            f"{unrelated[0].place}: the id {unrelated[0].name!r} belongs to a stored report with a wholly different "
            f"text.{others} {_NO_IDS}. To replace what is stored, use --revise."
        )


def _likeness(one: str, other: str) -> float:
    first, second = (set(pairwise(["", *text.lower().split(), ""])) for text in (one, other))
    return 2 * len(first & second) / (len(first) + len(second))


def _by_fingerprint(reports: list[Incoming]) -> dict[str, Incoming]:
    """A report with an id is that id and its text. One without is its content, and which repeat of that it is."""
    unique: dict[str, Incoming] = {}
    first_with: dict[str, tuple[str, str]] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for report in reports:
        if len(report.name) > LONGEST_NAME:
            raise InputError(f"{report.place}: the id is longer than {LONGEST_NAME} characters.")
        if report.has_id:
            fingerprint = fingerprint_with_id(report.name, report.text)
            first, place = first_with.setdefault(report.name, (fingerprint, report.place))
            if first != fingerprint:
                raise InputError(
                    f"{report.place}: the id {report.name!r} is used for another text at {place}. {_NO_IDS}."
                )
        else:
            content = json.dumps([report.file_name, report.fields, report.text.split()])
            repeats[report.source, digest(content)] += 1
            fingerprint = digest(f"{content}{repeats[report.source, digest(content)]}")
        unique.setdefault(fingerprint, report)
    return unique
