"""The admins' page for backups, removals, erasures and rebuilding."""

from fastapi import APIRouter, Depends, Request, Response

from api.http.maintenance import Erasure, Removal, start_erasure, start_rebuild, start_removal
from api.jobs.records import ERASURE, REBUILD, REMOVAL
from api.pages.rendering import go_to, page
from api.web.parameters import ADMIN_ONLY, IN_TURN, FormText, Text, TheCaller, TheJobs, TheWorkspace

router = APIRouter(prefix="/data", dependencies=[ADMIN_ONLY])


@router.get("")
def data_page(request: Request, workspace: TheWorkspace, jobs: TheJobs) -> Response:
    batches, erasures = workspace.browse.batch_names(), workspace.keeping.erasures()
    running = jobs.open_studies(REMOVAL, ERASURE, REBUILD)
    return page(request, "data", batch_names=batches, erasures=erasures, settings=workspace.settings, jobs=running)


@router.get("/removal")
def removal_page(request: Request, workspace: TheWorkspace, batch: Text = "", report: Text = "") -> Response:
    batch, report = batch.strip(), report.strip()
    selected = workspace.keeping.select(batch or None, [report])
    return page(request, "removal", batch=batch, report=report, selected=selected)


@router.post("/removal", dependencies=[IN_TURN])
def removal_form(
    workspace: TheWorkspace, jobs: TheJobs, batch: FormText = "", report: FormText = "", confirmed: FormText = ""
) -> Response:
    removal = Removal(batch=batch or None, reports=[report] if report else [], confirmed=confirmed or None)
    start_removal(workspace, jobs, removal)
    return go_to("/jobs")


@router.post("/erasure/check")
def erasure_page(request: Request, workspace: TheWorkspace, wordings: FormText = "") -> Response:
    """Ask before erasing. It is posted, since an address ends up in logs and in the browser's history."""
    lines = _lines(wordings)
    return page(request, "erasure", wordings=lines, mentions=workspace.keeping.count_mentions(lines))


@router.post("/erasure", dependencies=[IN_TURN])
def erasure_form(jobs: TheJobs, caller: TheCaller, wordings: FormText = "") -> Response:
    start_erasure(jobs, caller, Erasure(wordings=_lines(wordings)))
    return go_to("/jobs")


@router.get("/rebuild")
def rebuild_page(request: Request, workspace: TheWorkspace) -> Response:
    return page(request, "rebuild", reports=workspace.browse.overview().reports)


@router.post("/rebuild", dependencies=[IN_TURN, Depends(start_rebuild)])
def rebuild_form() -> Response:
    return go_to("/jobs")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
