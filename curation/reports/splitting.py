"""Dividing reports into batches by their dates or by count."""

from collections import defaultdict

from curation.errors import InputError
from curation.reports.incoming import Incoming
from models.bulk import chunks

_MOST_BATCHES = 1000
_UNDATED = "undated"


def split(reports: dict[str, Incoming], by: str | None) -> dict[str, dict[str, Incoming]]:
    """Each batch's reports under the ending of its name, oldest first."""
    if not by or not reports:
        return {"": reports} if reports else {}
    parts: dict[str, dict[str, Incoming]] = defaultdict(dict)
    if by.isdigit():
        parts.update((f"-{number}", dict(some)) for number, some in enumerate(chunks(reports.items(), int(by)), 1))
    else:
        for fingerprint, report in reports.items():
            parts[f"-{_period(report.fields.get('date'), by)}"][fingerprint] = report
        if list(parts) == [f"-{_UNDATED}"]:
            raise InputError(f"No report has a date to split by {by}. Name its column with --date-column.")
        # The undated come first, so that the newest batch is the latest period.
        parts = dict(sorted(parts.items(), key=lambda part: part[0].replace(_UNDATED, "")))
    if len(parts) > _MOST_BATCHES:
        raise InputError(f"--split {by} would make {len(parts):,} batches. The limit is {_MOST_BATCHES:,}.")
    return dict(parts)


def _period(date: str | None, by: str) -> str:
    if not date:
        return _UNDATED
    if by == "year" or len(date) == len("YYYY"):
        return date[:4]
    return date[:7] if by == "month" else f"{date[:4]}-Q{(int(date[5:7]) + 2) // 3}"
