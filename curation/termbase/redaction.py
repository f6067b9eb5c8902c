"""Taking erased wording out of the termbase, and out of its history."""

import json
from typing import Any

from sqlmodel import Session, col, select

from curation.keeping.masking import Mask
from curation.termbase import store
from curation.termbase.entries import unpack
from models.termbase import Revision

_CHOICES = {"language", "status", "type", "part_of_speech", "element", "category"}


def mask_entries(session: Session, mask: Mask) -> None:
    """Mask the wording in every revision. A term that has it goes whole, as does a concept that is left with none."""
    query = select(Revision.concept_id, Revision.change_id, Revision.entry, Revision.automatic)
    changes = []
    for concept_id, change_id, packed, automatic in session.exec(query.where(col(Revision.entry).is_not(None))):
        if mask.finds(fields := json.loads(packed or "")):
            fields["terms"] = [term for term in fields["terms"] if not mask.finds(term["text"])]
            entry = unpack(json.dumps(_masked(fields, mask)))
            draft = store.drafted(entry) if entry.terms else store.Draft()
            changes.append((concept_id, change_id, draft._replace(automatic=automatic)))
    for change in changes:
        store.overwrite(session, *change)


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, dict):
        return {name: one if name in _CHOICES else _masked(one, mask) for name, one in value.items()}
    return [_masked(one, mask) for one in value] if isinstance(value, list) else mask.json(value)
