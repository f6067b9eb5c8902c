"""Routes for batches and reports."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from api.http.uploads import StartedIngest, TheUpload
from api.jobs.client import Job
from api.web.filters import BatchName, PagingQuery, ReportChoice, ReportQuery
from api.web.parameters import IN_TURN, Strict, Text, TheJobs, TheWorkspace, found
from curation.browsing.report_lists import as_table
from curation.browsing.results import BatchSummary, FoundReport, Overview, WholeReport
from curation.errors import InputError
from curation.files.spreadsheets import XLSX, as_csv, as_xlsx
from curation.reports.batches import batch_id, report_ids
from curation.reports.language import checked_language
from curation.results import Page
from curation.services.intake import Preview

router = APIRouter(tags=["reports"])


class LanguageCorrection(Strict):
    language: Text = Field(description="A code or a name, such as `fr`.")
    batch: BatchName = None
    reports: list[Text] = Field([], description="Or the ids of reports.")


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


@router.post("/languages", status_code=202, dependencies=[IN_TURN])
def set_language(workspace: TheWorkspace, jobs: TheJobs, correction: LanguageCorrection) -> Job:
    """Start a job that corrects the language of a batch or of some reports, and analyses them again. Decisions stay."""
    if (correction.batch is None) == (not correction.reports):
        raise InputError("Name either a batch or some reports.")
    with workspace.database.read() as session:
        batch_id(session, correction.batch)
        report_ids(session, correction.reports)
    language = checked_language(correction.language)
    return jobs.study("language", language=language, batch=correction.batch, reports=correction.reports)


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
