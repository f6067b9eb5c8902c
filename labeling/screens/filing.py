"""The screen on which a reviewer checks where the model filed a report."""

from collections.abc import Sequence
from html import escape

from curation.topics.steering.results import Relative, UncertainFiling
from labeling.connection import Json
from labeling.screens import edition, quote
from labeling.screens.fields import advice, choice, field


def task_data(filing: UncertainFiling, topics: Sequence[Relative], row: int | None) -> Json:
    """`row` is the report's number in the database, which a revised text does not keep."""
    suggested = [one.topic_id for one in filing.topics]
    # The suggested come first, where Label Studio still has keys to give out.
    offered = sorted(topics, key=lambda topic: topic.id not in suggested)
    return {
        "candidate": filing.id,
        "edition": " ".join([str(row), edition(topics), *suggested]),
        "suggested": suggested,
        "subject": filing.title or filing.id,
        "facts": f"Report {filing.id}",
        "evidence": quote(filing.id, escape(filing.text).replace("\n", "<br>")),
        "targets": [choice(topic.id, escape(topic.name)) for topic in offered],
    }


def report_row(task_edition: str) -> str:
    return task_edition.partition(" ")[0]


def prefilled(filing: UncertainFiling) -> list[Json]:
    """Return a prediction's result. An answer inherits `suggested`, which may have changed in the task by then."""
    said = ", ".join(f"{one.name} ({one.confidence:.0%})" for one in filing.topics)
    ids = [one.topic_id for one in filing.topics]
    suggested = field("suggested", "textarea", text=[" ".join(ids)]) | {"readonly": True}
    return [field("topics", "choices", choices=ids), advice(filing.id, [f"Suggested: {said}"]), suggested]
