"""Turning errors into responses: `{"detail": "the cause"}` for programs, and a page for people."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.messages import say
from api.pages.refusals import form_again
from api.pages.rendering import error_page
from curation import InputError, TermtideError
from curation.errors import without_text

_MOST_PROBLEMS = 5


@dataclass(frozen=True, slots=True)
class Problem:
    detail: str


def explain_errors(app: FastAPI) -> None:
    app.exception_handler(HTTPException)(_http_error)
    app.exception_handler(TermtideError)(_termtide_error)
    app.exception_handler(RequestValidationError)(_validation_error)


class UnhandledErrors:
    """Middleware that answers unhandled errors. uvicorn would log the error's text, which may quote a report."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self._reported = app, ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        begun = scope["type"] != "http"

        async def noting_start(message: Message) -> None:
            nonlocal begun
            begun = True
            await send(message)

        try:
            await self.app(scope, receive, noting_start)
        except Exception as error:  # noqa: BLE001
            if isinstance(error, OperationalError):
                cause, answer = f"The database failed a request: {error.orig}".splitlines()[0], unavailable()
            else:
                cause, answer = without_text(error), HTTPException(500, "Termtide failed. The service's log has more.")
            if cause != self._reported:
                say(cause)
            self._reported = cause
            if not begun:
                await refused(Request(scope), answer)(scope, receive, send)


def unavailable() -> HTTPException:
    return HTTPException(503, "The database does not answer, or cannot be written to.")


def refused(request: Request, error: HTTPException) -> Response:
    """Return the error as JSON for a route, or else as a page."""
    cause = error.detail.encode(errors="replace").decode()
    if _is_route(request):
        return JSONResponse({"detail": cause}, error.status_code, error.headers)
    page = error_page(request, error.status_code, cause)
    page.headers.update(error.headers or {})
    return page


def _is_route(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/metrics", "/health")))


def _is_for_person(request: Request) -> bool:
    """Tell whether a person will read the answer. A page's form for a download goes straight to a route."""
    return not _is_route(request) or (request.method == "GET" and "text/html" in request.headers.get("Accept", ""))


async def _http_error(request: Request, error: HTTPException) -> Response:
    again = await form_again(request, error.status_code, error.detail) if _is_for_person(request) else None
    return again or refused(request, error)


async def _termtide_error(request: Request, error: TermtideError) -> Response:
    return await _http_error(request, HTTPException(422 if isinstance(error, InputError) else 409, str(error)))


async def _validation_error(request: Request, error: RequestValidationError) -> Response:
    """Name the invalid fields. FastAPI's own response repeats the input, which may be secret or not valid in JSON."""

    def field(place: Sequence[str | int]) -> str:
        if _is_for_person(request) and place[0] in ("body", "query") and place[1:]:
            return f"--{place[1]}".replace("_", "-")
        return ".".join(map(str, place))

    problems = (f"{field(one['loc'])}: {one['msg']}." for one in error.errors()[:_MOST_PROBLEMS])
    return await _http_error(request, HTTPException(422, " ".join(problems)))
