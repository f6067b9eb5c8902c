"""The screen on which a reviewer ticks the topics of a report that the audit drew."""

from collections.abc import Sequence
from html import escape

from curation.topics.steering.results import Relative, UncertainFiling
from labeling.connection import Json
from labeling.screens.candidates import edition, quote
from labeling.screens.fields import advice, choice, field


def task_data(filing: UncertainFiling, topics: Sequence[Relative], fingerprint: str) -> Json:
    """Return what the screen shows. The fingerprint tells the report from a revision, or from another with its id."""
    suggested = [one.topic_id for one in filing.topics]
    # The suggested come first, where Label Studio still has keys to give out.
    offered = sorted(topics, key=lambda topic: topic.id not in suggested)
    return {
        "candidate": filing.id,
        "edition": " ".join([fingerprint, edition(topics), *suggested]),
        "suggested": suggested,
        "subject": filing.title or filing.id,
        "facts": f"Report {filing.id}",
        "evidence": quote(filing.id, escape(filing.text).replace("\n", "<br>")),
        "targets": [choice(topic.id, escape(topic.name)) for topic in offered],
    }


def version_in(task_edition: str) -> str:
    """Return the fingerprint of the report that a task shows. A task of the first release has its row instead."""
    return task_edition.partition(" ")[0]


def prefilled(filing: UncertainFiling, topics: Sequence[Relative], fingerprint: str) -> list[Json]:
    """Return a prediction's result. An answer inherits `shown`, which has the topics that it says yes or no to.

    The task's own data may have changed by the time that the answer is read.
    """
    said = ", ".join(f"{one.name} ({one.confidence:.0%})" for one in filing.topics)
    ids = [one.topic_id for one in filing.topics]
    offered = " ".join([fingerprint, *(topic.id for topic in topics)])
    shown = field("shown", "textarea", text=[offered]) | {"readonly": True}
    ticked = [field("topics", "choices", choices=ids)] if ids else []
    return [*ticked, advice(filing.id, [f"Suggested: {said or 'no topic'}"]), shown]
