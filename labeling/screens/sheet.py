"""The quick screen's task: a sheet of terms, each with one line of context, a tick and a mark for 'unsure'."""

import re
from collections.abc import Sequence
from html import escape, unescape

from curation.results import TermCandidate
from labeling.connection import Json
from labeling.screens.fields import advice, choice, field, suggested, wording
from models.vocabulary import Verdict

# The keyboard's two top rows, in order.
KEYS = "1234567890qwertyuiop"
SIZE = len(KEYS)
UNSURE = "?"
# Sheets of an earlier edition are replaced.
EDITION = "2"
# A sheet without a tick is submitted only with this mark, so that no single keystroke rejects it unread.
NONE = "none"
_LEAD_IN = 50


def task_data(terms: Sequence[TermCandidate]) -> Json:
    rows = [
        (
            choice(term.id, _row(term)) | {"hotkey": key},
            choice(term.id + UNSURE, "unsure") | {"hotkey": f"shift+{key}"},
        )
        for term, key in zip(terms, KEYS, strict=False)
    ]
    return {
        "subject": ", ".join(term.citation_form for term in terms),
        "marks": [
            *(mark for row in rows for mark in row),
            choice(NONE, "Yes, reject all that are not ticked") | {"hotkey": "n"},
        ],
        "forms": {term.id: term.together_with for term in terms if term.together_with},
        "edition": EDITION,
        "candidates": [term.id for term in terms],
    }


def prefilled(terms: Sequence[TermCandidate]) -> list[Json]:
    """Return a prediction's result. The ticks change with the model, so its advice says which were shown."""
    result = [advice("sheet", [" ".join(f"{term.id}:{suggested(term)}" for term in terms)]), wording(terms)]
    if ticked := [term.id for term in terms if suggested(term) is Verdict.ACCEPT]:
        result.append(field("marks", "choices", choices=ticked))
    return result


def suggested_in(lines: list[str]) -> dict[str, Verdict]:
    return {id_: Verdict(verdict) for id_, verdict in re.findall(r"(\w+):(accept|reject)\b", " ".join(lines))}


def terms_in(data: Json) -> dict[str, str]:
    """Return the text of each term on a sheet, by its id."""
    rows = ((mark["alias"], re.match('<span class="tt-term">([^<]*)', mark["html"])) for mark in data["marks"])
    return {id_: unescape(found[1]) for id_, found in rows if found}


def _row(term: TermCandidate) -> str:
    line = ""
    for context in term.contexts[:1]:
        before = context.before
        if len(before) > _LEAD_IN:
            before = "…" + before[-_LEAD_IN:].split(" ", 1)[-1]
        line = f"{escape(before)}<mark>{escape(context.term)}</mark>{escape(context.after)}"
    others = "".join(f"<span> · {escape(form)}</span>" for form in term.together_with)
    return f'<span class="tt-term">{escape(term.citation_form)}{others}</span><span class="tt-line">{line}</span>'
