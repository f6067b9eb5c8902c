"""Term candidates as a workbook, to be filled in and read back as a table of decisions."""

import secrets
from collections.abc import Sequence

from curation.files.spreadsheets import Column, as_xlsx
from curation.results import TermCandidate
from curation.review.decision_files import CHOICES, WORKBOOK
from models.vocabulary import Kind

CONTEXTS = 2
_FACTS = ["long_forms", "abbreviations", "variants", "status", "usage", "recommended", "score", "count", "reports"]
_LOOKS = {
    "id": Column(22),
    "term": Column(32),
    "decision": Column(12, CHOICES[Kind.TERM]),
    "corrected": Column(20),
    **{f"context {number}": Column(70) for number in range(1, CONTEXTS + 1)},
}


def review_sheet(terms: Sequence[TermCandidate]) -> bytes:
    """Return a workbook of the terms, with an id of its own.

    No decision is filled in, or a row that nobody read would come back as the reviewer's own opinion.
    """
    workbook_id = f"w{secrets.token_hex(6)}"
    rows = (
        [term.id, term.term, None, None, *[*term.contexts, *[None] * CONTEXTS][:CONTEXTS]]
        + [getattr(term, fact) for fact in _FACTS]
        + [workbook_id]
        for term in terms
    )
    return as_xlsx([*_LOOKS, *_FACTS, WORKBOOK], rows, _LOOKS, cut=True)
