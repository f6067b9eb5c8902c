"""Storing summaries and answers, so that each is made only once, and reading them as a corpus for topic discovery."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from curation.messages import Progress
from curation.reports.rules import ignored_in
from curation.settings import Settings
from curation.summaries.requests import Request
from curation.text.analysers import analyser_for
from curation.text.corpus import Corpus
from models.bulk import among
from models.database import Database
from models.summaries import ReportSummary
from models.tables import Report
from models.vocabulary import TopicInput

_ANSWERS = {TopicInput.ANSWER, TopicInput.GENERATED_ANSWER}
_GENERATED = {TopicInput.GENERATED_SUMMARY, TopicInput.GENERATED_ANSWER}


def summaries_of(
    database: Database, report_ids: Sequence[int], request: Request, encoder: str, progress: Progress
) -> list[ReportSummary]:
    """Return the reports' summaries or answers in the same order, making those that are missing.

    Each is stored as soon as it is made, so an interruption loses nothing. One that the model cannot read has none.
    """
    with database.read() as session:
        report_ids = request.readable(session, report_ids)
        found = _stored(session, report_ids, request)
    missing = [id_ for id_ in report_ids if id_ not in found]
    for done, id_ in enumerate(missing):
        progress("Answering" if request.question else "Summarising", done, len(missing))
        from curation.summaries.making import make_summary

        with database.read() as session:
            if (report := session.get(Report, id_)) is None:
                continue
            ignored = ignored_in(session)
        summary = make_summary(report, request, encoder, ignored)
        with database.write() as session:
            # Meanwhile the report may have been removed, or another process may have been quicker.
            if session.get(Report, id_) and not _stored(session, [id_], request):
                session.add(summary)
            found |= _stored(session, [id_], request)
    return [found[id_] for id_ in report_ids if id_ in found]


def _stored(session: Session, report_ids: Sequence[int], request: Request) -> dict[int, ReportSummary]:
    query = select(ReportSummary).where(among(session, col(ReportSummary.report_id), report_ids), *request.conditions)
    return {summary.report_id: summary for summary in session.exec(query)}


def summary_corpus(
    database: Database, settings: Settings, report_ids: Sequence[int], progress: Progress
) -> Corpus | None:
    """Return the reports' summaries or answers as an analysed corpus, or None if `topic_input` is the text.

    A report that gives no answer, or that the model cannot read, has a quoted summary, so that none drops out.
    """
    if settings.topic_input is TopicInput.TEXT:
        return None
    question = settings.topic_question if settings.topic_input in _ANSWERS else None
    texts: dict[int, str] = {}
    wanted = Request.of(settings, question, settings.topic_input in _GENERATED)
    for request in (wanted, Request.of(settings, None, generated=False)):
        left = [id_ for id_ in report_ids if id_ not in texts]
        made = summaries_of(database, left, request, settings.pinned_encoder, progress)
        texts |= {summary.report_id: summary.text for summary in made if summary.text}
    with database.read() as session:
        query = select(Report.id, Report.language).where(among(session, col(Report.id), texts))
        reports = [
            Report(id=id_, text=texts[id_], language=language, batch_id=0, name="", fingerprint="", source="")
            for id_, language in sorted(session.exec(query))
        ]
    passages = analyser_for(settings).analyse(reports)
    for number, passage in enumerate(passages):
        passage.id = number
    return Corpus(passages)
