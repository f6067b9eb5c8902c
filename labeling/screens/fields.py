"""The pieces that every screen's tasks and predictions are made of."""

from curation.results import TermCandidate, TopicCandidate
from labeling.connection import Json
from models.vocabulary import Verdict

type Candidate = TermCandidate | TopicCandidate


def suggested(candidate: Candidate) -> Verdict:
    return Verdict.ACCEPT if candidate.recommended else Verdict.REJECT


def field(name: str, control: str, **value: list[str]) -> Json:
    return {"id": name, "from_name": name, "to_name": "subject", "type": control, "value": value}


def advice(id_: str, lines: list[str]) -> Json:
    """An annotation inherits this field, and so tells what its reviewer was shown."""
    return field("suggestion", "textarea", text=lines) | {"id": id_, "readonly": True}


def choice(stored: str, html: str) -> Json:
    # Label Studio reads `$x` in a value as a variable, but not in `alias` or `html`.
    return {"value": stored.replace("$", ""), "alias": stored, "html": html}
