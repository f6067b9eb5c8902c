"""Routes for batches and reports."""

from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Response, UploadFile

from api.http.filters import PagingQuery, ReportQuery
from api.http.parameters import IN_TURN, Text, TheJobs, TheWorkspace, found
from api.jobs import Job
from curation.browsing.results import BatchSummary, FoundReport, Overview, Page, WholeReport

router = APIRouter(tags=["reports"])


@router.get("/overview")
def get_overview(workspace: TheWorkspace) -> Overview:
    """How many reports and candidates there are, and how the acceptance rate has moved."""
    return workspace.browse.overview()


@router.get("/batches")
def list_batches(workspace: TheWorkspace, asked: PagingQuery) -> Page[BatchSummary]:
    """Newest first."""
    return workspace.browse.batches(**dict(asked))


def start_ingest(
    jobs: TheJobs,
    files: Annotated[list[UploadFile], File(description="Of the kinds that `termtide ingest` reads.")],
    batch: Annotated[Text | None, Form(description="The batch's name. Default: that of the first file.")] = None,
    text_column: Annotated[Text, Form(description="The column that holds each report's text.")] = "text",
) -> Job:
    return jobs.ingest([(file.filename or "", file.file.read()) for file in files], batch, text_column)


StartedIngest = Annotated[Job, Depends(start_ingest)]


@router.post("/batches", status_code=202, dependencies=[IN_TURN])
def upload_batch(job: StartedIngest, response: Response) -> Job:
    """Answers at once, with the job that ingests the files. What is wrong with a file becomes that job's error."""
    response.headers["Location"] = f"/api/jobs/{job.id}"
    return job


@router.get("/reports")
def list_reports(workspace: TheWorkspace, asked: ReportQuery) -> Page[FoundReport]:
    """Newest first. A topic's reports come most typical first."""
    return workspace.browse.reports(**dict(asked))


@router.get("/reports/{report_id:path}")
def get_report(workspace: TheWorkspace, report_id: Text) -> WholeReport:
    """With its topics, and where its accepted, disputed and likely terms are."""
    return found(workspace.browse.report(report_id), "report", report_id)
