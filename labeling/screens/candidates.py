"""The screens of a term and of a topic: their label configs, task data and suggestions."""

import hashlib
import json
import re
from collections.abc import Container, Sequence
from html import escape
from importlib.resources import files

from curation.learning.referrals import Referral
from curation.messages import counted
from curation.results import TermCandidate, TopicCandidate
from curation.topics.listing import spread
from curation.topics.steering.results import Relative
from labeling.connection import Json
from labeling.screens.fields import Candidate, advice, choice, field, suggested, wording
from models.vocabulary import Screen, Verdict

# A topic's screen quotes this many of its reports, each with a tick.
REPORTS_SHOWN = 20
RECHECK = "A second look, without a suggestion."
_REFERRALS = {Referral.UNSURE: "A reviewer was unsure on the quick screen.", Referral.REOPENED: "It was reopened."}


def label_config(screen: Screen) -> str:
    folder = files(__package__)
    sheets = ["screen.css", "quick.css"] if screen is Screen.QUICK else ["screen.css"]
    style = "".join((folder / name).read_text("utf-8") for name in sheets)
    return (folder / f"{screen.name.lower()}.xml").read_text("utf-8").replace("<Style/>", f"<Style>\n{style}</Style>")


def task_data(candidate: Candidate, targets: Sequence[TopicCandidate]) -> Json:
    """Return what the screen shows. `targets` are the topics that a topic can be merged into."""
    shown = _term(candidate) if isinstance(candidate, TermCandidate) else _topic(candidate, targets)
    return shown | {"candidate": candidate.id, "edition": edition_of(candidate, targets)}


def edition(targets: Sequence[TopicCandidate] | Sequence[Relative]) -> str:
    return _digest(sorted((t.id, t.name) for t in targets))


def edition_of(candidate: Candidate, targets: Sequence[TopicCandidate]) -> str:
    """Return a digest that changes when the screen must be sent again, as after a batch or a list of abbreviations."""
    if isinstance(candidate, TermCandidate):
        return _digest([_facts(candidate), candidate.citation_form, candidate.together_with])
    return _digest([edition(targets), candidate.resembles, _shown(candidate)])


def report_alias(report: str) -> str:
    """Return what a report is called in an annotation, which must not keep an id that may be removed or erased."""
    return _digest(report)


def _shown(topic: TopicCandidate) -> list[str]:
    return [report_alias(report) for report in spread(topic.report_ids, REPORTS_SHOWN)]


def ticks(shown: list[str], unticked: Container[str] = ()) -> list[Json]:
    """Return a prediction's fields that tick a topic's reports. A hidden one lets an answer tell what was unticked."""
    ticked = [field("reports", "choices", choices=[alias for alias in shown if alias not in unticked])]
    return [*ticked, field("shown", "textarea", text=[" ".join(shown)]) | {"readonly": True}] if shown else []


def _digest(shown: object) -> str:
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:12]


def prefilled(candidate: Candidate, targets: Sequence[TopicCandidate], referral: Referral | None = None) -> list[Json]:
    """Return a prediction's result. It has the suggestion's text too, so that one request keeps both in step."""
    forms = candidate.together_with if isinstance(candidate, TermCandidate) else []
    together = [field("together", "choices", choices=forms)] if forms else []
    if referral is Referral.RECHECK:
        return [advice(candidate.id, [RECHECK]), *together]
    verdict = suggested(candidate)
    lines = [f"Suggested: {verdict} (score {candidate.score:.2f})", *([_REFERRALS[referral]] if referral else [])]
    result = [field("verdict", "choices", choices=[verdict.value]), advice(candidate.id, ["\n".join(lines)])]
    if isinstance(candidate, TermCandidate):
        return [*result, wording([candidate]), *together]
    if candidate.keywords:
        result.append(field("keywords", "choices", choices=candidate.keywords))
    if resembled := [target.id for target in targets if target.name == candidate.resembles]:
        result.append(field("target", "choices", choices=resembled[:1]))
    return result + ticks(_shown(candidate))


def explained(reasons: list[str]) -> list[Json]:
    """Return a prediction's field with the reasons for a term's score, so that they change with the score."""
    return [field("reasons", "textarea", text=["\n".join(reasons)]) | {"readonly": True}] if reasons else []


def suggested_in(lines: list[str]) -> Verdict | None:
    found = re.match(r"Suggested: (accept|reject|merge)\b", " ".join(lines))
    return Verdict(found[1]) if found else None


def _facts(term: TermCandidate) -> str:
    facts = f"{counted(term.count, 'time')} in {counted(term.reports, 'report')}"
    if term.long_forms:
        facts += f" · short for {' or '.join(term.long_forms)}"
    if term.abbreviations:
        facts += f" · abbreviated {', '.join(term.abbreviations)}"
    if others := [variant for variant in term.variants if variant != term.citation_form]:
        facts += f" · also written {', '.join(others)}"
    return facts


def _term(term: TermCandidate) -> Json:
    contexts = (
        quote(c.report_id, f"{escape(c.before)}<mark>{escape(c.term)}</mark>{escape(c.after)}") for c in term.contexts
    )
    return {
        "subject": term.citation_form,
        "facts": _facts(term),
        "together": [choice(form, escape(form)) for form in term.together_with],
        "evidence": "".join(contexts) or "<p></p>",
    }


def _topic(topic: TopicCandidate, targets: Sequence[TopicCandidate]) -> Json:
    words = _words(topic)
    # The likeliest targets come first, where Label Studio still has keys to give out.
    targets = sorted(targets, key=lambda one: (one.name != topic.resembles, -len(words & _words(one)), one.name))
    quotes = {
        e.report_id: quote(e.report_id, (f"<b>{escape(e.title)}</b><br>" if e.title else "") + escape(e.excerpt))
        for e in topic.examples
    }
    return {
        "subject": topic.name,
        "facts": counted(len(topic.report_ids), "report"),
        "reports": [choice(report_alias(report), html) for report, html in quotes.items()],
        "keywords": [choice(keyword, escape(keyword)) for keyword in topic.keywords],
        "targets": [choice(target.id, escape(target.name)) for target in targets],
    }


def _words(topic: TopicCandidate) -> set[str]:
    return set(" ".join([topic.name, *topic.keywords]).casefold().split())


def quote(report: str, html: str) -> str:
    return f'<div class="tt-quote"><span class="tt-report">{escape(report)}</span><p>{html}</p></div>'
