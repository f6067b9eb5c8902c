"""Digests that identify a report without quoting it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import product
from typing import Any

from curation.reports.incoming import FIELDS, Incoming
from curation.text.masking import BLOCK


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
            yield digest(json.dumps([report.name, report.text.split()]))
        else:
            content = json.dumps([report.file_name, report.fields, report.text.split()])
            repeats[key := (report.source, digest(content))] += 1
            yield digest(f"{content}{repeats[key]}")


def text_digest(report: Incoming) -> str:
    """Return a digest of the report's text as it came, which no erasure changes."""
    return digest(json.dumps(report.original.text.split()))


def field_digests(fields: Mapping[str, Any]) -> list[str]:
    """Return the digests of a title, a date and a site. That of an empty or a blacked out one is empty."""
    return [digest(value) if value and BLOCK not in value else "" for value in map(fields.get, FIELDS)]


def agreeing_digests(report: Incoming) -> list[tuple[str, ...]]:
    """Return the `field_digests` that do not contradict the report, the closest first, as `compared_with` it."""
    return list(product(*((one, "") if one else ("",) for one in field_digests(report.original.fields))))


def compared_with(digests: Iterable[str], own: Iterable[str]) -> tuple[str, ...]:
    """Return the `field_digests`, less those of the fields that a report with its `own` does not have."""
    return tuple(one if given else "" for one, given in zip(digests, own, strict=True))
