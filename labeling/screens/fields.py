"""The pieces that every screen's tasks and predictions are made of."""

import re
from collections.abc import Sequence

from curation.results import TermCandidate, TopicCandidate
from labeling.connection import Json
from models.vocabulary import Verdict

type Candidate = TermCandidate | TopicCandidate


def suggested(candidate: Candidate) -> Verdict:
    if not candidate.recommended:
        return Verdict.REJECT
    return Verdict.MERGE if isinstance(candidate, TopicCandidate) and candidate.resembles else Verdict.ACCEPT


def field(name: str, control: str, **value: list[str]) -> Json:
    return {"id": name, "from_name": name, "to_name": "subject", "type": control, "value": value}


def advice(id_: str, lines: list[str]) -> Json:
    """Return the read-only field with the suggestion. An annotation inherits it, and so tells what was shown."""
    return field("suggestion", "textarea", text=lines) | {"id": id_, "readonly": True}


def wording(terms: Sequence[TermCandidate]) -> Json:
    """Return a hidden field with the terms as shown. An answer brings it along, even if they are gone by then."""
    lines = "\n".join(f"{term.id} {term.citation_form}" for term in terms)
    return field("wording", "textarea", text=[lines]) | {"readonly": True}


def terms_in_wording(texts: list[str]) -> dict[str, str]:
    """Return each term of a `wording` field by its id."""
    return dict(re.findall(r"^(\S+) (.+)$", "".join(texts), re.MULTILINE))


def choice(stored: str, html: str) -> Json:
    # Label Studio reads `$x` in a value as a variable, but not in `alias` or `html`.
    return {"value": stored.replace("$", ""), "alias": stored, "html": html}
