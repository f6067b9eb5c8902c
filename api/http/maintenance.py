"""Routes for backups, removals, erasures and rebuilding. A backup is restored on the command line."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import FileResponse
from pydantic import Field

from api.jobs.client import Job
from api.jobs.records import ERASURE, REBUILD, REMOVAL
from api.web.filters import BatchName
from api.web.parameters import ADMIN_ONLY, IN_TURN, Strict, Text, TheCaller, TheJobs, TheWorkspace
from curation import InputError
from curation.pipeline.erase import PastErasure
from curation.text.masking import digests_of
from models.columns import now

router = APIRouter(tags=["keeping"], dependencies=[ADMIN_ONLY])
_SQLITE = "application/vnd.sqlite3"


class Removal(Strict):
    batch: BatchName = None
    reports: list[Text] = Field([], description="Or the ids of reports.")
    confirmed: Text | None = Field(None, description="The digest from the confirmation page, if one was shown.")


class Erasure(Strict):
    wordings: list[Text] = Field(description="Each form on its own, such as a full name and the surname.")


def _scratch(workspace: TheWorkspace) -> Iterator[Path]:
    """Yield a folder that lasts until the response is sent. It is in the workspace, which has room and is private."""
    with TemporaryDirectory(dir=workspace.folder, prefix=".backup-") as folder:
        yield Path(folder)


@router.get("/backup", response_class=FileResponse, responses={200: {"content": {_SQLITE: {}}}})
def download_backup(workspace: TheWorkspace, scratch: Annotated[Path, Depends(_scratch)]) -> FileResponse:
    """Download the whole workspace as one file, for `termtide restore`. Admins only."""
    name = f"termtide-{now():%Y%m%d-%H%M%S}.sqlite"
    return FileResponse(workspace.keeping.back_up(scratch / name), media_type=_SQLITE, filename=name)


@router.post("/removals", status_code=202, dependencies=[IN_TURN])
def start_removal(workspace: TheWorkspace, jobs: TheJobs, removal: Removal) -> Job:
    """Start a job that removes a batch or some reports for good, with all that was derived from them.

    Decisions stay. Admins only.
    """
    if (removal.batch is None) == (not removal.reports):
        raise InputError("Name either a batch or some reports.")
    selected = workspace.keeping.select(removal.batch, removal.reports, removal.confirmed)
    return jobs.study(REMOVAL, batch=removal.batch, reports=removal.reports, confirmed=selected.digest)


@router.post("/erasures", status_code=202, dependencies=[IN_TURN])
def start_erasure(jobs: TheJobs, caller: TheCaller, erasure: Erasure) -> Job:
    """Start a job that blacks out wording for good. Admins only.

    It covers reports, decisions, topics, the termbase and Label Studio.
    """
    return jobs.study(ERASURE, digests=digests_of(erasure.wordings), by=caller.email)


@router.get("/erasures")
def list_erasures(workspace: TheWorkspace) -> list[PastErasure]:
    """List who erased something and when, newest first. Admins only."""
    return workspace.keeping.erasures()


@router.post("/rebuild", status_code=202, dependencies=[IN_TURN])
def start_rebuild(jobs: TheJobs) -> Job:
    """Start a job that analyses all reports again, with the models that the service was started with.

    Admins only.
    """
    return jobs.study(REBUILD)
