"""Authentication. Every request passes here before its body is read, so a route is closed unless this file opens it."""

import hmac

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from api.access import tokens
from api.access.callers import Caller
from api.web.errors import refused
from labeling import webhooks
from models.database import Database
from models.tables import Fact
from models.vocabulary import Role

HEALTH, SIGN_IN, SIGN_OUT = "/health", "/sign-in", "/sign-out"
_SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}
_LARGEST_SIGN_IN = 16 * 1024


class Gate:
    """Middleware that requires a reader for reading and a curator for all else. Admins' routes add `ADMIN_ONLY`."""

    def __init__(self, app: ASGIApp, database: Database) -> None:
        self.app, self.database = app, database

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        if scope["type"] == "http" and scope["path"] != HEALTH:
            request = Request(scope)
            try:
                request.state.caller = await run_in_threadpool(self._authorise, request)
            except HTTPException as refusal:
                app = refused(request, refusal)
            if scope["path"] == SIGN_IN:
                app = RequestBodyLimitMiddleware(app, _LARGEST_SIGN_IN)
        return await app(scope, receive, send)

    def _authorise(self, request: Request) -> Caller | None:
        route = request.method, request.scope["path"]
        if route == ("POST", webhooks.ROUTE):
            self._check_secret(request.headers.get(webhooks.HEADER, ""))
            return None
        if route == ("POST", SIGN_IN):
            _check_origin(request)
            return None
        caller = request.state.caller = self._authenticate(request)
        if request.method not in _SAFE_METHODS and route != ("POST", SIGN_OUT):
            check_role(caller, Role.CURATOR)
        return caller

    def _authenticate(self, request: Request) -> Caller:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if caller := tokens.caller_by_token(self.database, secret):
                return caller
            raise unknown("The token is unknown, revoked or expired.")
        if (cookie := request.cookies.get(cookie_name(request))) and (
            caller := tokens.caller_by_cookie(self.database, cookie)
        ):
            if request.method not in _SAFE_METHODS:
                _check_origin(request)
            return caller
        raise unknown("Sign in, or send a token in the header `Authorization: Bearer TOKEN`.")

    def _check_secret(self, given: str) -> None:
        with self.database.read() as session:
            secret = session.get(Fact, webhooks.SECRET)
        if not (secret and secret.value and hmac.compare_digest(given.encode(), secret.value.encode())):
            raise HTTPException(401, f"The header {webhooks.HEADER} is missing or wrong.")


def check_role(caller: Caller, needed: Role) -> None:
    """Refuse a caller who lacks the role, with 403."""
    if not caller.role.covers(needed):
        raise HTTPException(403, f"This takes the role {needed}, and you are here as {caller.role}.")


def unknown(cause: str) -> HTTPException:
    """Return the 401 error for a caller who is not signed in."""
    return HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


def cookie_name(request: Request) -> str:
    """Return a cookie name with the port in it. Cookies ignore ports, and a machine may serve two workspaces."""
    port = request.headers.get("Host", "").rpartition(":")[2]
    return f"termtide-{port}" if port.isascii() and port.isdigit() else "termtide"


def _check_origin(request: Request) -> None:
    """Refuse a request that does not come from one of our own pages.

    SameSite is not enough: any other port of this machine, Label Studio's too, is the same site. Browsers send
    Sec-Fetch-Site only to HTTPS and loopback addresses, and Origin with every POST.
    """
    if site := request.headers.get("Sec-Fetch-Site"):
        ours = site == "same-origin"
    else:
        ours = request.headers.get("Origin", "").partition("://")[2] == request.headers.get("Host")
    if not ours:
        raise HTTPException(403, "This request did not come from one of Termtide's own pages.")
