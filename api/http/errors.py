"""Errors as answers: `{"detail": "the cause"}` for programs, and a page for people."""

from dataclasses import dataclass

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from api.pages.rendering import error_page
from curation import InputError, TermtideError

_PROBLEMS_NAMED = 5


@dataclass(frozen=True, slots=True)
class Problem:
    detail: str


def explain_errors(app: FastAPI) -> None:
    app.exception_handler(HTTPException)(refused)
    app.exception_handler(TermtideError)(_unusable)
    app.exception_handler(RequestValidationError)(_invalid)


def refused(request: Request, error: HTTPException) -> Response:
    cause = error.detail.encode(errors="replace").decode()
    if request.scope["path"].startswith(("/api/", "/metrics", "/health")):
        return JSONResponse({"detail": cause}, error.status_code, error.headers)
    page = error_page(request, error.status_code, cause)
    page.headers.update(error.headers or {})
    return page


def _unusable(request: Request, error: TermtideError) -> Response:
    return refused(request, HTTPException(422 if isinstance(error, InputError) else 409, str(error)))


def _invalid(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, which may be a secret, or text that JSON cannot hold."""
    problems = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}." for one in error.errors()[:_PROBLEMS_NAMED])
    return refused(request, HTTPException(422, " ".join(problems)))
