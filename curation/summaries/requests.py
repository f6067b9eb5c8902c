"""Requests for summaries and answers, and choosing the reports that they apply to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.reports.batches import batch_id, report_ids
from curation.settings import LONGEST_QUESTION, Settings
from curation.topics.listing import members_of
from curation.topics.lookup import current_topic
from models.gists import ReportGist
from models.tables import Report


@dataclass(frozen=True, slots=True)
class Request:
    """A request for an answer to `question`, or for a summary if that is empty.

    Text that is not `generated` is taken from the report word for word.
    """

    question: str
    generated: bool
    model: str

    @classmethod
    def of(cls, settings: Settings, question: str | None, generated: bool) -> Self:
        """Build a request, with the model that the settings name for its kind."""
        if question is None:
            return cls("", generated, settings.summary_model if generated else settings.encoder)
        return cls(tidied(question), generated, settings.generation_model if generated else settings.answer_model)

    @property
    def conditions(self) -> list[Any]:
        """Return the SQL conditions that match this request's stored results."""
        gist = ReportGist
        return [gist.question == self.question, gist.generated == self.generated, gist.model == self.model]


def tidied(question: str) -> str:
    """Return a question with its spacing normalised. Refuse one that is too long, unprintable or without words."""
    question = " ".join(question.split())
    if not any(map(str.isalnum, question)) or not question.isprintable():
        raise InputError(f"{question!r} is no question. Ask one such as 'What is the safety issue?'")
    if len(question) > LONGEST_QUESTION:
        raise InputError(f"The question has {len(question):,} characters, and may have {LONGEST_QUESTION}.")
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
