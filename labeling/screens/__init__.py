"""What a reviewer sees: the label configs beside this file, and the task data and suggestions that fill them."""

import hashlib
import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from curation.results import TermCandidate, TopicCandidate
from labeling.connection import Json
from models.vocabulary import Kind, Verdict

Candidate = TermCandidate | TopicCandidate


def label_config(kind: Kind) -> str:
    folder = files(__package__)
    style = (folder / "screen.css").read_text("utf-8")
    return (folder / f"{kind}.xml").read_text("utf-8").replace("<Style/>", f"<Style>\n{style}</Style>")


def task_data(candidate: Candidate, targets: Sequence[TopicCandidate]) -> Json:
    """`targets` are the topics that a topic can be merged into."""
    shown = _term(candidate) if isinstance(candidate, TermCandidate) else _topic(candidate, targets)
    return shown | {"candidate": candidate.id, "edition": edition(targets)}


def edition(targets: Sequence[TopicCandidate]) -> str:
    return hashlib.sha256(json.dumps(sorted((t.id, t.name) for t in targets)).encode()).hexdigest()[:12]


def suggestion(candidate: Candidate) -> str:
    return f"Suggested: {_suggested(candidate)} (score {candidate.score:.2f})"


def prefilled(candidate: Candidate) -> list[Json]:
    """A prediction's result. The suggestion's wording is in it, so that one request keeps it and the choice in step."""
    result = [
        _field("verdict", "choices", choices=[_suggested(candidate)]),
        # An annotation inherits this id, and so names the candidate that its reviewer saw.
        _field("suggestion", "textarea", text=[suggestion(candidate)]) | {"id": candidate.id, "readonly": True},
    ]
    if isinstance(candidate, TopicCandidate) and candidate.keywords:
        result.append(_field("keywords", "choices", choices=candidate.keywords))
    return result


def _suggested(candidate: Candidate) -> str:
    return (Verdict.ACCEPT if candidate.recommended else Verdict.REJECT).value


def _field(name: str, control: str, **value: list[str]) -> Json:
    return {"id": name, "from_name": name, "to_name": "subject", "type": control, "value": value}


def _term(term: TermCandidate) -> Json:
    facts = f"{_counted(term.count, 'time')} in {_counted(term.reports, 'report')}"
    if others := [variant for variant in term.variants if variant != term.term]:
        facts += f" · also written {', '.join(others)}"
    contexts = (
        _quote(c.report_id, f"{escape(c.before)}<mark>{escape(c.term)}</mark>{escape(c.after)}") for c in term.contexts
    )
    return {"subject": term.term, "facts": facts, "evidence": "".join(contexts) or "<p></p>"}


def _topic(topic: TopicCandidate, targets: Sequence[TopicCandidate]) -> Json:
    words = _words(topic)
    # The likeliest targets come first, where Label Studio still has keys to give out.
    targets = sorted(targets, key=lambda target: (-len(words & _words(target)), target.name))
    examples = (
        _quote(e.report_id, (f"<b>{escape(e.title)}</b><br>" if e.title else "") + escape(e.excerpt))
        for e in topic.examples
    )
    return {
        "subject": topic.name,
        "facts": _counted(len(topic.report_ids), "report"),
        "evidence": "".join(examples) or "<p></p>",
        "keywords": [_choice(keyword, keyword) for keyword in topic.keywords],
        "targets": [_choice(target.id, target.name) for target in targets],
    }


def _words(topic: TopicCandidate) -> set[str]:
    return set(" ".join([topic.name, *topic.keywords]).casefold().split())


def _choice(stored: str, shown: str) -> Json:
    # Label Studio reads `$x` in a value as a variable, but not in `alias` or `html`.
    return {"value": stored.replace("$", ""), "alias": stored, "html": escape(shown)}


def _quote(report: str, html: str) -> str:
    return f'<div class="tt-quote"><span class="tt-report">{escape(report)}</span><p>{html}</p></div>'


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
