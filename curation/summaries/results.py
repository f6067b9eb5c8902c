"""Summaries and answers, as users see them."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Gist:
    """A report's summary, or its answer to the `question`, in which case `text` is None if the model found none.

    `generated` text was written by the `model` and may say what the report does not. Other text is quoted from the
    report, and a quoted answer has the sentence around it as `evidence`. Words that the model is unsure of are no
    answer: they are its `guess`, which has `evidence` and a `confidence` too.
    """

    report_id: str
    title: str | None
    question: str | None
    text: str | None
    guess: str | None
    generated: bool
    model: str
    evidence: str | None
    confidence: float | None
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a topic's summary, and the report that it comes from."""

    report_id: str
    text: str


@dataclass(frozen=True, slots=True)
class TopicSummary:
    """A topic's summary, with a line from each of a few typical reports.

    It is `outdated` once other reports are the topic's most typical, or the settings name another model.
    """

    topic_id: str
    generated: bool
    model: str
    outdated: bool
    lines: list[Line]


@dataclass(frozen=True, slots=True)
class Question:
    """A question that has been asked. `reports` counts those that it was asked of, whether or not they answer it."""

    question: str
    reports: int
