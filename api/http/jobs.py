"""Routes that start jobs and give their status."""

from typing import Annotated

from fastapi import APIRouter, Depends

from api.jobs.client import Job
from api.web.filters import PagingQuery
from api.web.gate import check_role
from api.web.parameters import IN_TURN, Text, TheCaller, TheJobs, found
from labeling import webhooks

router = APIRouter(tags=["jobs"])


@router.get("/jobs")
def list_jobs(jobs: TheJobs, asked: PagingQuery) -> list[Job]:
    """List jobs, newest first."""
    return jobs.list(asked.limit, asked.offset)


@router.get("/jobs/{job_id}")
def get_job(jobs: TheJobs, job_id: Text) -> Job:
    """Get a job's status, progress and result."""
    return found(jobs.get(job_id), "job", job_id)


def _permitted(caller: TheCaller, job: Annotated[Job, Depends(get_job)]) -> Job:
    check_role(caller, job.role)
    return job


PermittedJob = Annotated[Job, Depends(_permitted)]


@router.post("/jobs/{job_id}/retry", status_code=202, dependencies=[IN_TURN])
def retry_job(jobs: TheJobs, job: PermittedJob) -> Job:
    """Run a failed job again. It needs the job's `role`."""
    return jobs.retry(job.id)


@router.delete("/jobs/{job_id}", status_code=204, dependencies=[IN_TURN])
def discard_job(jobs: TheJobs, job: PermittedJob) -> None:
    """Delete a failed job, with its error and any uploaded files that it holds. It needs the job's `role`."""
    jobs.discard(job.id)


@router.post("/retrain", status_code=202, dependencies=[IN_TURN])
def retrain(jobs: TheJobs) -> Job:
    """Start a job that trains the models that have new decisions."""
    return jobs.retrain()


@router.post("/sync", status_code=202, dependencies=[IN_TURN])
def sync(jobs: TheJobs) -> Job:
    """Start a job that fetches decisions from Label Studio, and tops up its queues."""
    return jobs.sync()


@router.post(
    webhooks.ROUTE.removeprefix("/api"),
    status_code=204,
    dependencies=[IN_TURN],
    openapi_extra={"security": [{"webhook": []}]},
)
def label_studio_webhook(jobs: TheJobs) -> None:
    """Start a sync, when Label Studio tells of a new answer. The body is not read."""
    jobs.sync()
