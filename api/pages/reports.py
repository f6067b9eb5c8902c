"""The pages of reports."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response

from api.http.reports import LanguageCorrection, set_language
from api.pages.rendering import go_to, page
from api.pages.summaries import tools_of_report
from api.web.filters import ReportTable
from api.web.parameters import IN_TURN, Text, TheJobs, TheWorkspace, found
from curation.browsing.report_lists import as_table
from curation.browsing.results import Mention, WholeReport
from curation.reports.conditions import OWN
from curation.results import FiledReport
from models.vocabulary import Shown

router = APIRouter()


@router.get("/reports")
def reports_page(request: Request, workspace: TheWorkspace, asked: Annotated[ReportTable, Query()]) -> Response:
    browse, filters = workspace.browse, asked.model_dump(exclude={"column"})
    left_out: dict[str, Any] = {**filters, "show": Shown.EXCLUDED, "limit": 0}
    reports, own = browse.reports(**filters), browse.columns()
    shown = browse.columns(asked.column) if asked.column else []
    return page(
        request,
        "reports",
        asked=asked,
        reports=reports,
        excluded=browse.reports(**left_out).total,
        table=shown and as_table(reports.items, ["date", "site", "topic", *shown]),
        columns={name: OWN + name if hasattr(FiledReport, name) else name for name in own},
        site_names=browse.site_names(),
        languages=browse.languages(),
        term=asked.term and workspace.browse.term(asked.term, contexts=0),
        topic=asked.topic and workspace.topic(asked.topic, examples=0),
        batch_names=workspace.browse.batch_names(),
    )


@router.post("/languages", dependencies=[IN_TURN])
def language_form(
    workspace: TheWorkspace, jobs: TheJobs, correction: Annotated[LanguageCorrection, Form()]
) -> Response:
    set_language(workspace, jobs, correction)
    return go_to("/")


@router.get("/reports/{report_id:path}")
def report_page(request: Request, workspace: TheWorkspace, jobs: TheJobs, report_id: Text) -> Response:
    seen = workspace.steering.latest_change()
    report = found(workspace.browse.report(report_id), "report", report_id)
    title_ends = len(report.title or "")
    title, text = _pieces(report, 0, title_ends), _pieces(report, title_ends and title_ends + 2, len(report.content))
    tools = tools_of_report(workspace, jobs, report.id)
    recurring = [read(report=report.id).items for read in (workspace.recurrences.groups, workspace.recurrences.flags)]
    topics = workspace.steering.accepted()
    return page(
        request,
        "report",
        report=report,
        topics=topics,
        seen=seen,
        recurrences=recurring,
        tools=tools,
        title=list(title),
        text=list(text),
    )


def _pieces(report: WholeReport, start: int, end: int) -> Iterator[tuple[str, Mention | None]]:
    """Yield a stretch of the report's content, cut where terms begin and end."""
    for mention in report.mentions:
        if start <= mention.start and mention.end <= end:
            yield report.content[start : mention.start], None
            yield report.content[mention.start : mention.end], mention
            start = mention.end
    yield report.content[start:end], None
