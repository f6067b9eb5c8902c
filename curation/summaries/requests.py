"""Requests for summaries and answers, the reports that they apply to, and their results."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.messages import counted
from curation.reports.batches import batch_id, report_ids
from curation.settings import LONGEST_QUESTION, Settings
from curation.text.languages import ENGLISH
from curation.topics.listing import members_of
from curation.topics.lookup import current_topic
from models.bulk import among
from models.summaries import ReportSummary
from models.tables import Report

_ENGLISH_MODELS = {Settings.model_fields[f"{use}_model"].default for use in ("answer", "generation", "summary")}


@dataclass(frozen=True, slots=True)
class Request:
    """A request for an answer to `question`, or for a summary if that is empty.

    Text that is not `generated` is taken from the report word for word. The default models that write or answer know
    only English. One that the user has chosen is given every report.
    """

    question: str
    generated: bool
    model: str

    @classmethod
    def of(cls, settings: Settings, question: str | None, generated: bool) -> Self:
        """Build a request, with the model that the settings name for its kind."""
        if question is None:
            return cls("", generated, settings.summary_model if generated else settings.encoder_in_use)
        return cls(tidied(question), generated, settings.generation_model if generated else settings.answer_model)

    def readable(self, session: Session, report_ids: Sequence[int]) -> list[int]:
        """Return those of the reports that the model can read, in their order."""
        if self.model not in _ENGLISH_MODELS:
            return list(report_ids)
        english = select(Report.id).where(Report.language == ENGLISH, among(session, col(Report.id), report_ids))
        kept = set(session.exec(english))
        return [id_ for id_ in report_ids if id_ in kept]

    def check(self, session: Session, report_ids: Sequence[int]) -> None:
        """Warn of the reports that the model cannot read, and raise `InputError` if that is all of them."""
        if passed := len(report_ids) - len(self.readable(session, report_ids)):
            cause = f"{self.model} knows only English, so it passes by {counted(passed, 'report')} in other languages."
            if passed == len(report_ids):
                raise InputError(f"{cause} A quoted summary works in any language.")
            logging.getLogger(__name__).warning(cause)

    @property
    def conditions(self) -> list[Any]:
        """Return the SQL conditions that match this request's stored results."""
        summary = ReportSummary
        return [summary.question == self.question, summary.generated == self.generated, summary.model == self.model]


def tidied(question: str) -> str:
    """Return a question with its spacing normalised. Refuse one that is too long, unprintable or without words."""
    question = " ".join(question.split())
    if not any(map(str.isalnum, question)) or not question.isprintable():
        raise InputError(f"{question!r} is not a question. Ask one such as 'What is the safety issue?'")
    if len(question) > LONGEST_QUESTION:
        raise InputError(f"The question has {len(question):,} characters, and the limit is {LONGEST_QUESTION}.")
    return question


def chosen_reports(session: Session, reports: Sequence[str], batch: str | None, topic: str | None) -> list[int] | None:
    """Return the ids of the reports that pass all the filters, or None if no filter is given.

    A topic's reports come most typical first.
    """
    lists = []
    if topic:
        found = current_topic(session, topic)
        lists.append(members_of(session, [found])[found.id])
    if reports:
        lists.append(list(report_ids(session, reports).values()))
    if batch:
        query = select(Report.id).where(Report.batch_id == batch_id(session, batch)).order_by(col(Report.id))
        lists.append(list(session.exec(query)))
    others = [set(some) for some in lists[1:]]
    return [id_ for id_ in lists[0] if all(id_ in some for some in others)] if lists else None


@dataclass(frozen=True, slots=True)
class Summary:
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
