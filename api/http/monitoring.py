"""/health and /metrics."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.jobs.client import JobKind, Jobs, JobStatus
from api.jobs.hung_workers import hung_workers
from api.web.errors import Problem, unavailable
from api.web.gate import HEALTH
from api.web.parameters import TheWorkspace
from curation import Workspace
from curation.terms.query import STATUSES
from models.tables import Fact

router = APIRouter(tags=["monitoring"])
_JOBS_COUNTED = 200
_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


@dataclass(frozen=True, slots=True)
class Health:
    status: str


@router.get(HEALTH, responses={503: {"model": Problem}}, openapi_extra={"security": []})
def health(workspace: TheWorkspace) -> Health:
    """Check that the service can read its database and that no worker has hung. It needs no token."""
    try:
        with workspace.database.read() as session:
            session.exec(select(Fact.name).limit(1)).all()
        hung = hung_workers(workspace)
    except SQLAlchemyError as error:
        raise unavailable() from error
    if hung:
        raise HTTPException(503, " ".join(f"{worker.name} has hung." for worker in hung))
    return Health("ok")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """Get the service's metrics, in Prometheus's text format."""
    return Response(generate_latest(request.app.state.metrics), media_type=_TEXT_FORMAT)


class _Gauges(Collector):
    """Counts that are read from the database at each scrape, so they include what other processes did."""

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        self.workspace, self.jobs = workspace, jobs

    def collect(self) -> Iterator[GaugeMetricFamily]:
        overview, untrained = self.workspace.browse.overview(), self.workspace.models.untrained_decisions()
        yield GaugeMetricFamily("termtide_reports", "Stored reports.", overview.reports)
        yield GaugeMetricFamily("termtide_untrained_decisions", "Decisions since the last retraining.", untrained)
        trouble = self.jobs.label_studio_trouble()
        yield GaugeMetricFamily("termtide_label_studio_trouble", "1 while syncing fails.", trouble is not None)
        yield GaugeMetricFamily("termtide_hung_workers", "Workers that have hung.", len(hung_workers(self.workspace)))
        candidates = GaugeMetricFamily("termtide_candidates", "Term and topic candidates.", labels=["kind", "status"])
        for tally, status in product([overview.terms, overview.topics], STATUSES):
            candidates.add_metric([tally.kind, status], getattr(tally, status))
        yield candidates
        jobs = GaugeMetricFamily("termtide_jobs", "The latest jobs.", labels=["kind", "status"])
        counts = Counter((job.kind, job.status) for job in self.jobs.list(_JOBS_COUNTED))
        for labels in product(JobKind, JobStatus):
            jobs.add_metric(labels, counts[labels])
        yield jobs


def new_registry(workspace: Workspace, jobs: Jobs) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Gauges(workspace, jobs))
    ProcessCollector(registry=registry)
    return registry


class RequestTimer:
    """Middleware that times requests by the route's name, since a path may hold a report's id."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self.app = app
        self.seconds = Histogram("termtide_request_seconds", "Time to answer.", ["route", "status"], registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self.app(scope, receive, noting_status)
        finally:
            route = getattr(scope.get("route"), "name", "none")
            self.seconds.labels(route, status).observe(time.perf_counter() - started)
