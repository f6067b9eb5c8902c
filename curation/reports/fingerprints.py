"""Digests that identify a report without quoting it."""

import json
from hashlib import sha256

from models.tables import Report


def digest(identity: str) -> str:
    """Return a hash of the text, as 32 hexadecimal digits."""
    return sha256(identity.encode()).hexdigest()[:32]


def fingerprint_with_id(id_: str, text: str) -> str:
    """Return the fingerprint of a report that has an id of its own. White space makes no difference."""
    return digest(json.dumps([id_, text.split()]))


def has_own_id(report: Report) -> bool:
    """Tell whether the user gave the report's id, or it was made up from its file."""
    return report.fingerprint == fingerprint_with_id(report.name, report.text)


def content_digest(title: str | None, date: str | None, site: str | None, text: str) -> str:
    """Return a digest of what a report says, whatever its id and its file."""
    return digest(json.dumps([title, date, site, text.split()]))
