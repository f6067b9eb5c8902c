"""Finding erased wording in the termbase's entries, and taking it out."""

import json
from collections.abc import Iterator
from typing import Any

from curation.termbase.entries import Entry, unpack
from curation.text.masking import Mask

_CHOICES = {"language", "status", "type", "part_of_speech", "element", "category"}


def texts_in(packed: str | None) -> Iterator[str]:
    """Yield all the free text of a packed entry."""
    return _texts(json.loads(packed or "{}"))


def masked_entry(packed: str, mask: Mask) -> Entry:
    """Return the entry with the erased wording masked. A term that contains it is dropped altogether."""
    fields = json.loads(packed)
    fields["terms"] = [term for term in fields["terms"] if not mask.finds(term["text"])]
    return unpack(json.dumps(_masked(fields, mask)))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [one for name, one in value.items() if name not in _CHOICES]
    if isinstance(value, list):
        yield from (text for one in value for text in _texts(one))
    elif isinstance(value, str):
        yield value


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, dict):
        return {name: one if name in _CHOICES else _masked(one, mask) for name, one in value.items()}
    return [_masked(one, mask) for one in value] if isinstance(value, list) else mask.json(value)
