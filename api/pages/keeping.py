"""The admins' page for backups, removals and rebuilding."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from api.http.keeping import Removal, start_rebuild, start_removal
from api.http.parameters import ADMIN_ONLY, IN_TURN, Text, TheJobs, TheWorkspace
from api.jobs.records import REBUILD, REMOVAL
from api.pages.rendering import go_to, page

router = APIRouter(prefix="/data", dependencies=[ADMIN_ONLY])


@router.get("")
def data_page(request: Request, workspace: TheWorkspace, jobs: TheJobs) -> Response:
    batches, settings = workspace.browse.batch_names(), workspace.settings
    return page(request, "data", batch_names=batches, settings=settings, jobs=jobs.open_studies(REMOVAL, REBUILD))


@router.get("/removal")
def removal_page(request: Request, workspace: TheWorkspace, batch: Text = "", report: Text = "") -> Response:
    selected = workspace.keeping.select(batch or None, [report])
    return page(request, "removal", batch=batch, report=report, selected=selected)


@router.post("/removal", dependencies=[IN_TURN])
def removal_form(
    workspace: TheWorkspace,
    jobs: TheJobs,
    batch: Annotated[Text, Form()] = "",
    report: Annotated[Text, Form()] = "",
    confirmed: Annotated[Text | None, Form()] = None,
) -> Response:
    start_removal(
        workspace, jobs, Removal(batch=batch or None, reports=[report] if report else [], confirmed=confirmed)
    )
    return go_to("/jobs")


@router.get("/rebuild")
def rebuild_page(request: Request, workspace: TheWorkspace) -> Response:
    return page(request, "rebuild", reports=workspace.browse.overview().reports)


@router.post("/rebuild", dependencies=[IN_TURN])
def rebuild_form(jobs: TheJobs) -> Response:
    start_rebuild(jobs)
    return go_to("/jobs")
