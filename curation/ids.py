"""The ids that users see. Each starts with a letter, so that no spreadsheet takes it for a number."""

import re
from hashlib import blake2b

from models.vocabulary import Kind

_FORMS = {Kind.TERM: (re.compile(r"t([0-9a-f]{15})"), 16), Kind.TOPIC: (re.compile(r"topic-([0-9]{1,9})"), 10)}


def term_id(key: str, language: str = "en") -> int:
    """Return a term's id, a 60-bit hash of its folded form and language, the same in every workspace and process."""
    # No key has a tab.
    key = key if language == "en" else f"{language}\t{key}"
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest()) >> 4


def public_id(kind: Kind, number: int) -> str:
    """Return the id that users see for a term's or a topic's database id."""
    return f"t{number:015x}" if kind is Kind.TERM else f"topic-{number}"


def parse_id(kind: Kind, text: str) -> int | None:
    """Return the database id in a public id, or None if it is malformed."""
    pattern, base = _FORMS[kind]
    found = pattern.fullmatch(text.strip().lower())
    return int(found[1], base) if found else None
