"""Storing summaries and answers, so that each is made only once."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from curation.messages import Progress
from curation.summaries.requests import Request
from models.bulk import among
from models.database import Database
from models.gists import ReportGist
from models.tables import Report


def summaries_of(
    database: Database, report_ids: Sequence[int], request: Request, encoder: str, progress: Progress
) -> list[ReportGist]:
    """Return the reports' summaries or answers in the same order, making those that are missing.

    Each is stored as soon as it is made, so an interruption loses nothing.
    """
    with database.read() as session:
        found = _stored(session, report_ids, request)
    missing = [id_ for id_ in report_ids if id_ not in found]
    for done, id_ in enumerate(missing):
        progress("Answering" if request.question else "Summarising", done, len(missing))
        from curation.summaries.making import make_summary

        with database.read() as session:
            if (report := session.get(Report, id_)) is None:
                continue
        gist = make_summary(report, request, encoder)
        with database.write() as session:
            # Meanwhile the report may have been removed, or another process may have been quicker.
            if session.get(Report, id_) and not _stored(session, [id_], request):
                session.add(gist)
            found |= _stored(session, [id_], request)
    return [found[id_] for id_ in report_ids if id_ in found]


def _stored(session: Session, report_ids: Sequence[int], request: Request) -> dict[int, ReportGist]:
    query = select(ReportGist).where(among(session, col(ReportGist.report_id), report_ids), *request.conditions)
    return {gist.report_id: gist for gist in session.exec(query)}
