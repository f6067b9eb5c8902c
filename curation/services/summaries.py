"""Summaries of reports and topics, and answers to questions. Each is made when first asked for, and stored."""

from collections.abc import Sequence

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.host import reproducible
from curation.messages import Progress, silently
from curation.results import Page
from curation.settings import Settings
from curation.summaries.requests import Question, Request, Summary, TopicSummary, chosen_reports, tidied
from curation.summaries.storing import summaries_of
from curation.summaries.topics import stored_summary, summarise_topic
from curation.text.analysers import check_models
from curation.topics.lookup import current_topic
from models.bulk import among
from models.database import Database
from models.summaries import ReportSummary
from models.tables import Report

# Below about this, the reading model finds "no answer" likelier than its best one.
_LEAST_CONFIDENCE = 0.1


@reproducible
class Summaries:
    """Making and reading summaries and answers, as `Workspace.gists` gives them."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def make(
        self,
        question: str | None = None,
        *,
        reports: Sequence[str] = (),
        batch: str | None = None,
        topic: str | None = None,
        generated: bool = False,
        limit: int | None = None,
        progress: Progress = silently,
    ) -> list[Summary]:
        """Return each report's answer to the question, or without one its summary, making any that are not stored.

        A topic's reports come most typical first. The default models that write or answer pass by what is not English.
        """
        ids = self.check(question, reports=reports, batch=batch, topic=topic)
        request = Request.of(self._settings, question, generated)
        with self._database.read() as session:
            request.check(session, ids)
            ids = request.readable(session, ids)[:limit]
        made = summaries_of(self._database, ids, request, self._settings.pinned_encoder, progress)
        with self._database.read() as session:
            return _described(session, made)

    def check(
        self, question: str | None, *, reports: Sequence[str] = (), batch: str | None = None, topic: str | None = None
    ) -> list[int]:
        """Validate the arguments of `make` without running a model, and return the reports' database ids."""
        if question is not None:
            tidied(question)
        with self._database.read() as session:
            if (ids := chosen_reports(session, reports, batch, topic)) is None:
                raise InputError("Name some reports, a batch or a topic.")
        return ids

    def stored(
        self,
        *,
        question: str | None = None,
        summaries: bool = False,
        report: str | None = None,
        batch: str | None = None,
        topic: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Page[Summary]:
        """Return a page of the stored summaries and answers, newest first. It loads no model."""
        conditions = [ReportSummary.question == ""] * summaries
        conditions += [ReportSummary.question == tidied(question)] if question else []
        with self._database.read() as session:
            if (ids := chosen_reports(session, [report] if report else [], batch, topic)) is not None:
                conditions.append(among(session, col(ReportSummary.report_id), ids))
            query = select(ReportSummary).where(*conditions).order_by(col(ReportSummary.id).desc())
            total = session.exec(select(func.count()).select_from(ReportSummary).where(*conditions)).one()
            return Page(_described(session, session.exec(query.offset(offset).limit(limit)).all()), offset, total)

    def questions(self, topic: str | None = None) -> list[Question]:
        """Return the questions that were asked of any report, or of the topic's reports, latest first."""
        query = select(ReportSummary.question, func.count()).where(ReportSummary.question != "")
        with self._database.read() as session:
            if (ids := chosen_reports(session, [], None, topic)) is not None:
                query = query.where(among(session, col(ReportSummary.report_id), ids))
            query = query.group_by(col(ReportSummary.question)).order_by(func.max(ReportSummary.id).desc())
            return [Question(*row) for row in session.exec(query)]

    def summarise_topic(self, topic: str, *, generated: bool = False, progress: Progress = silently) -> TopicSummary:
        """Return a topic's summary, making a new one if none is stored or it is outdated."""
        request = Request.of(self._settings, None, generated)
        with self._database.read() as session:
            found = current_topic(session, topic)
            if (summary := stored_summary(session, found, request)) and not summary.outdated:
                return summary
            check_models(session, self._settings)
        summarise_topic(self._database, found, request, self._settings.pinned_encoder, progress)
        with self._database.read() as session:
            if (summary := stored_summary(session, found, request)) is None:
                raise InputError(f"The topic {topic} has no report to summarise.")
        return summary

    def topic_summaries(self, topic: str) -> list[TopicSummary]:
        """Return a topic's stored summaries: the extractive one, then the generated one."""
        requests = [Request.of(self._settings, None, generated) for generated in (False, True)]
        with self._database.read() as session:
            found = current_topic(session, topic)
            return [summary for request in requests if (summary := stored_summary(session, found, request))]


def _described(session: Session, made: Sequence[ReportSummary]) -> list[Summary]:
    wanted = among(session, col(Report.id), {summary.report_id for summary in made})
    rows = session.exec(select(Report.id, Report.name, Report.title).where(wanted))
    reports = {id_: (name, title) for id_, name, title in rows}
    return [
        Summary(
            report_id=reports[summary.report_id][0],
            title=reports[summary.report_id][1],
            question=summary.question or None,
            text=None if _is_guess(summary) else summary.text,
            guess=summary.text if _is_guess(summary) else None,
            **summary.model_dump(include={"generated", "model", "evidence", "confidence", "created_at"}),
        )
        for summary in made
        if summary.report_id in reports
    ]


def _is_guess(summary: ReportSummary) -> bool:
    return summary.confidence is not None and summary.confidence < _LEAST_CONFIDENCE
