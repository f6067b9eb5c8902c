"""The overview, and the pages of batches and jobs."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Request, Response

from api.http.jobs import PermittedJob
from api.http.uploads import StartedIngest, TheUpload
from api.pages.rendering import go_to, link, page
from api.web.filters import PagingQuery
from api.web.parameters import IN_TURN, TheCaller, TheJobs, TheWorkspace
from curation import InputError, Kind, Status
from curation.files.limits import MEGABYTE
from curation.reports.options import ROLES
from curation.results import Page, uncounted_page
from models.recurrence_choices import Standing

router = APIRouter()
_LATEST = 6
_PREVIEWED = 20
# As much as the form's script previews, and takes a few seconds.
_BYTES_READ_AT_ONCE = 20 * MEGABYTE


@router.get("/")
def overview_page(request: Request, workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller) -> Response:
    return page(
        request,
        "overview",
        overview=workspace.browse.overview(),
        forecast=workspace.browse.forecast(),
        batches=workspace.browse.batches(limit=_LATEST),
        models={kind: workspace.models.serving(kind) for kind in Kind},
        jobs=jobs.list(_LATEST),
        failures=[job for job in jobs.failures() if caller.role.covers(job.role)],
        recurrences=workspace.recurrences.groups(status=Standing.PENDING, limit=0).total,
        review_urls=jobs.review_urls(),
        languages=workspace.browse.term_languages(),
        trouble=jobs.label_studio_trouble(),
        upload_megabytes=workspace.settings.upload_megabytes,
    )


@router.get("/next/{queue}")
def next_page(workspace: TheWorkspace, queue: Literal["terms", "topics", "recurrences"]) -> Response:
    """Redirect to the head of a queue, or to its list if nothing waits."""
    pending: Page[Any]
    if queue == "recurrences":
        pending = workspace.recurrences.groups(status=Standing.PENDING, limit=1)
    else:
        listed = workspace.browse.terms if queue == "terms" else workspace.browse.topics
        pending = listed(status=Status.PENDING, limit=1)
    return go_to(link(f"/{queue}", pending.items[0].id) if pending.items else link(f"/{queue}", status="pending"))


@router.get("/batches")
def batches_page(request: Request, workspace: TheWorkspace, asked: PagingQuery) -> Response:
    return page(request, "batches", asked=asked, batches=workspace.browse.batches(**dict(asked)))


def _read_at_once(workspace: TheWorkspace, uploaded: TheUpload) -> None:
    """Refuse a faulty upload while its form is still filled in. Otherwise only its job would fail, later."""
    if sum(len(content) for _, content in uploaded.files) <= _BYTES_READ_AT_ONCE:
        uploaded.preview(workspace, 0)


@router.post("/batches", dependencies=[Depends(_read_at_once), IN_TURN])
def upload_form(_: StartedIngest) -> Response:
    return go_to("/")


@router.post("/batches/preview")
def preview_form(request: Request, workspace: TheWorkspace, uploaded: TheUpload) -> Response:
    roles = ("text", *ROLES)
    try:
        return page(request, "preview", preview=uploaded.preview(workspace, _PREVIEWED), roles=roles)
    except InputError as error:
        return page(request, "preview", 422, preview=None, error=error, roles=roles)


@router.get("/jobs")
def jobs_page(request: Request, jobs: TheJobs, asked: PagingQuery) -> Response:
    listed = jobs.list(asked.limit + 1, asked.offset)
    shown = uncounted_page(listed, asked.offset, asked.limit)
    return page(request, "jobs", asked=asked, jobs=shown, trouble=jobs.label_studio_trouble())


@router.post("/jobs/{job_id}/retry", dependencies=[IN_TURN])
def retry_form(jobs: TheJobs, job: PermittedJob, back: Annotated[str, Form()] = "/jobs") -> Response:
    jobs.retry(job.id)
    return go_to(back)


@router.post("/jobs/{job_id}/discard", dependencies=[IN_TURN])
def discard_form(jobs: TheJobs, job: PermittedJob, back: Annotated[str, Form()] = "/jobs") -> Response:
    jobs.discard(job.id)
    return go_to(back)


@router.post("/retrain", dependencies=[IN_TURN])
def retrain_form(jobs: TheJobs) -> Response:
    jobs.retrain()
    return go_to("/jobs")


@router.post("/sync", dependencies=[IN_TURN])
def sync_form(jobs: TheJobs) -> Response:
    jobs.sync()
    return go_to("/jobs")
