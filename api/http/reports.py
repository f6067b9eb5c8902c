"""Routes for batches and reports."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from api.http.uploads import StartedIngest, TheUpload
from api.jobs.client import Job
from api.web.filters import PagingQuery, ReportChoice, ReportQuery
from api.web.parameters import IN_TURN, Text, TheWorkspace, found
from curation.browsing.report_lists import as_table
from curation.browsing.results import BatchSummary, FoundReport, Overview, WholeReport
from curation.files.spreadsheets import XLSX, as_csv, as_xlsx
from curation.results import Page
from curation.services.intake import Preview

router = APIRouter(tags=["reports"])


@router.get("/overview")
def get_overview(workspace: TheWorkspace) -> Overview:
    """Get the numbers of reports and candidates, and how the acceptance rate has moved."""
    return workspace.browse.overview()


@router.get("/batches")
def list_batches(workspace: TheWorkspace, asked: PagingQuery) -> Page[BatchSummary]:
    """List batches, newest first."""
    return workspace.browse.batches(**dict(asked))


@router.post("/batches", status_code=202, dependencies=[IN_TURN])
def upload_batch(job: StartedIngest, response: Response) -> Job:
    """Start a job that ingests the files. A fault in a file becomes that job's error."""
    response.headers["Location"] = f"/api/jobs/{job.id}"
    return job


@router.post("/batches/preview")
def preview_batch(
    workspace: TheWorkspace,
    uploaded: TheUpload,
    limit: Annotated[int, Query(ge=0, le=1000, description="How many of the reports to give.")] = 10,
) -> Preview:
    """Show how the files would be read, and what would become of their reports. Nothing is stored."""
    return uploaded.preview(workspace, limit)


@router.get("/reports")
def list_reports(workspace: TheWorkspace, asked: ReportQuery) -> Page[FoundReport]:
    """List reports, newest first. A topic's reports come most typical first."""
    return workspace.browse.reports(**dict(asked))


@router.get("/reports.xlsx", response_class=Response, responses={200: {"content": {XLSX: {}}}})
def get_reports_workbook(workspace: TheWorkspace, asked: Annotated[ReportChoice, Query()]) -> Response:
    """Download all the reports that match the filters, with their topics and other columns, as a workbook."""
    sheet = as_xlsx(*as_table(workspace.reports(**dict(asked))), cut=True)
    return Response(sheet, media_type=XLSX, headers={"Content-Disposition": 'attachment; filename="reports.xlsx"'})


@router.get("/reports.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def get_reports_csv(workspace: TheWorkspace, asked: Annotated[ReportChoice, Query()]) -> Response:
    """Download the same table as CSV."""
    table = as_csv(*as_table(workspace.reports(**dict(asked))))
    return Response(table, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="reports.csv"'})


@router.get("/reports/{report_id:path}")
def get_report(workspace: TheWorkspace, report_id: Text) -> WholeReport:
    """Get a report, with its topics and the places of its accepted, disputed and likely terms."""
    return found(workspace.browse.report(report_id), "report", report_id)
