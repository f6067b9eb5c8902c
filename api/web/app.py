"""Putting the service's routes together."""

import asyncio
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.http import monitoring
from api.http.resubmissions import Resubmissions
from api.http.routes import ROUTES
from api.jobs.client import Jobs
from api.pages.rendering import CONTENT_SECURITY_POLICY
from api.pages.routes import PAGES
from api.web.errors import Problem, UnhandledErrors, explain_errors
from api.web.gate import Gate
from curation import Workspace
from labeling import webhooks

_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser would hide the Origin of our own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(workspace: Workspace, jobs: Jobs) -> FastAPI:
    app = _Service(
        title="Termtide",
        version=version("termtide"),
        openapi_url="/api/openapi.json",
        # FastAPI's pages for the schema load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Problem, "description": "Refused. `detail` names the cause."}},
        # Traces would carry what users search for.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.workspace, app.state.jobs, app.state.writing = workspace, jobs, asyncio.Lock()
    app.state.metrics = monitoring.new_registry(workspace, jobs)
    app.include_router(monitoring.router)
    for router in ROUTES:
        app.include_router(router, prefix="/api")
    for router in PAGES:
        app.include_router(router, include_in_schema=False)
    explain_errors(app)
    # The middleware that is added last sees a request first.
    app.add_middleware(Resubmissions)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=workspace.settings.upload_megabytes * 2**20)
    app.add_middleware(Gate, database=workspace.database)
    app.add_middleware(UnhandledErrors)
    app.add_middleware(monitoring.RequestTimer, registry=app.state.metrics)
    app.add_middleware(_with_headers)
    return app


class _Service(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add the security schemes. `Gate` is middleware, so FastAPI cannot tell what it asks for."""
        schema = super().openapi()
        schema["security"] = [{"token": []}]
        schema["components"]["securitySchemes"] = {
            "token": {"type": "http", "scheme": "bearer"},
            "webhook": {"type": "apiKey", "in": "header", "name": webhooks.HEADER},
        }
        return schema


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def adding_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, adding_headers)

    return answer
