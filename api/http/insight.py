"""Routes for trends, and for studies of the topics."""

from dataclasses import astuple, fields
from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import Field

from api.http.uploads import FilesField, TextColumnField, sent
from api.jobs import corpora
from api.jobs import insight as studies
from api.jobs.client import Job
from api.pages.trend_reports import trend_report_file
from api.web.filters import Filter, Paging
from api.web.parameters import IN_TURN, LARGEST_NUMBER, Number, Strict, Text, TheCaller, TheJobs, TheWorkspace, Via
from curation.browsing.results import FoundReport
from curation.files.spreadsheets import XLSX, as_xlsx
from curation.insight.findings import Studied
from curation.insight.questions import QUESTIONS, By, Which
from curation.insight.results import SUPPORT, Alarms, Breakdown, Cell, Comparison, FalseAlarms
from curation.results import Page
from curation.topics.steering.results import Change

router = APIRouter(prefix="/insight", tags=["insight"])


class GroupFilter(Filter):
    by: By = None
    topic: Text | None = Field(None, description="The id of one topic.")


class TrendReportFilter(GroupFilter):
    facet: Text | None = Field(None, description="Only this facet's topics. With `by=facet:OTHER`, a cross-table.")


class BreakdownFilter(TrendReportFilter):
    status: Which = None


class CountedFilter(GroupFilter, Paging):
    status: Which = None
    group: list[Text] = Field([], max_length=100, description="A period or value. May be given several times.")
    unfiled: bool = Field(False, description="Only reports that are in no topic.")
    ungrouped: bool = Field(False, description="Only reports that are in no group.")


class ComparisonFilter(Filter):
    by: Text = Field("site", description="The column that holds the categories.")
    status: Which = None


class RisingFilter(Filter):
    by: Literal["month", "quarter", "year", "batch"] | None = Field(None, description="Default: what suits the dates.")
    support: int = Field(SUPPORT, ge=1, le=LARGEST_NUMBER, description="The fewest reports that can be a change.")


class ShuffleFilter(RisingFilter):
    shuffles: int = Field(100, ge=1, le=200)


class Acceptance(Strict):
    mergers: list[int] | None = Field(None, max_length=10_000, description="Their numbers. Default: all.")


@router.get("/groupings")
def list_groupings(workspace: TheWorkspace) -> list[str]:
    """List the values that `by` can have."""
    return workspace.insight.groupings()


@router.get("/breakdown")
def get_breakdown(workspace: TheWorkspace, asked: Annotated[BreakdownFilter, Query()]) -> Breakdown:
    """Count topics over time or by any column, with their shares. Confirmed accounts of one event count once."""
    return workspace.insight.breakdown(**dict(asked))


@router.get("/breakdown.xlsx", response_class=Response, responses={200: {"content": {XLSX: {}}}})
def download_breakdown(workspace: TheWorkspace, asked: Annotated[BreakdownFilter, Query()]) -> Response:
    """The same as a workbook, with a row for each topic and group."""
    rows = map(astuple, workspace.insight.breakdown(**dict(asked)).cells)
    sheet = as_xlsx([field.name for field in fields(Cell)], rows, cut=True)
    return Response(sheet, media_type=XLSX, headers={"Content-Disposition": 'attachment; filename="trends.xlsx"'})


@router.get("/report.html", response_class=HTMLResponse)
def download_trend_report(workspace: TheWorkspace, asked: Annotated[TrendReportFilter, Query()]) -> HTMLResponse:
    """Charts, the table and how it was counted, as one file that needs no server to be read."""
    content = trend_report_file(workspace, workspace.insight.report(**dict(asked)))
    return HTMLResponse(content, headers={"Content-Disposition": 'attachment; filename="trends.html"'})


@router.get("/reports")
def list_counted_reports(workspace: TheWorkspace, asked: Annotated[CountedFilter, Query()]) -> Page[FoundReport]:
    """List the reports behind a count, newest first."""
    return workspace.insight.counted(**dict(asked))


@router.get("/comparison")
def get_comparison(workspace: TheWorkspace, asked: Annotated[ComparisonFilter, Query()]) -> Comparison:
    """Compare topics with the categories that the reports came with."""
    return workspace.insight.comparison(**dict(asked))


@router.get("/rising")
def get_rising(workspace: TheWorkspace, asked: Annotated[RisingFilter, Query()]) -> Alarms:
    """List the accepted topics whose share rose above their own baseline, the latest period first."""
    return workspace.insight.rising(**dict(asked))


@router.get("/false-alarms")
def get_false_alarms(workspace: TheWorkspace, asked: Annotated[ShuffleFilter, Query()]) -> FalseAlarms:
    """Get how often a topic is flagged as rising when the reports' dates are shuffled."""
    return workspace.insight.false_alarms(**dict(asked))


@router.post("/proposals/{proposal_id}/accept", dependencies=[IN_TURN])
def accept_proposal(
    workspace: TheWorkspace,
    jobs: TheJobs,
    caller: TheCaller,
    via: Via,
    proposal_id: Number,
    chosen: Acceptance | None = None,
) -> Change:
    """Make the merges of the reduction with that `id`, as one change that can be undone."""
    change = workspace.insight.accept(proposal_id, chosen.mergers if chosen else None, caller.email, via)
    jobs.decided()
    return change


def start_reference(workspace: TheWorkspace, files: FilesField, text_column: TextColumnField = "") -> Job:
    return corpora.ask_with_corpus(workspace, corpora.REFERENCE, list(map(sent, files)), text_column)


@router.post("/reference", status_code=202, dependencies=[IN_TURN])
def upload_coherence_reference(job: Annotated[Job, Depends(start_reference)]) -> Job:
    """Start a job that replaces the reference corpus for coherence, and measures the topics against it."""
    return job


def _add_study(kind: Any) -> None:
    def read(workspace: TheWorkspace, question: Annotated[kind, Query()]) -> Any:
        if (studied := workspace.insight.stored(question)) is None:
            raise HTTPException(404, "That has not been worked out yet. POST to this address, and wait for the job.")
        return studied

    def start(workspace: TheWorkspace, question: Annotated[kind, Query()]) -> Job:
        """Start the job that computes what GET returns at this address. It changes no topic."""
        return studies.ask(workspace, question)

    path, answer = f"/{kind.kind}", cast(Any, Studied)[kind.answer]
    router.get(path, name=f"get_{kind.kind}", description=kind.__doc__, response_model=answer)(read)
    router.post(path, name=f"study_{kind.kind}", status_code=202, dependencies=[IN_TURN])(start)


for question_kind in QUESTIONS:
    _add_study(question_kind)
