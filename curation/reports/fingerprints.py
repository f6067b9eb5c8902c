"""Digests that identify a report without quoting it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import PurePath

from curation.reports.incoming import Incoming
from curation.text.masking import BLOCK
from models.reports import ReportVersion
from models.tables import Report


def digest(identity: str) -> str:
    """Return a hash of the text, as 32 hexadecimal digits."""
    return sha256(identity.encode()).hexdigest()[:32]


def fingerprints(reports: Iterable[Incoming]) -> Iterator[str]:
    """Yield each report's fingerprint, in which white space makes no difference.

    A report with an id is that id and its text. One without is its content, and which repeat of that it is in its file.
    """
    repeats: Counter[tuple[str, str]] = Counter()
    for report in reports:
        if report.has_id:
            yield _with_id(report.name, report.text)
        else:
            content = json.dumps([report.file_name, report.fields, report.text.split()])
            repeats[key := (report.source, digest(content))] += 1
            yield digest(f"{content}{repeats[key]}")


def has_own_id(name: str, version: Report | ReportVersion) -> bool:
    """Tell whether this version came with the report's id, or the id was made up from a file's name.

    An erasure changes a text under its fingerprint. The id then counts as its own, unless it has its file's name.
    """
    if BLOCK in name + version.text:
        return PurePath(version.source).stem not in name
    return version.fingerprint == _with_id(name, version.text)


def content_digest(title: str | None, date: str | None, site: str | None, text: str) -> str:
    """Return a digest of what a report says, whatever its id and its file."""
    return digest(json.dumps([title, date, site, text.split()]))


def _with_id(id_: str, text: str) -> str:
    return digest(json.dumps([id_, text.split()]))
