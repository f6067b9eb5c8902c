"""Signing in and out. Any page shows the form to someone who is not signed in."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from api.access import tokens
from api.pages.rendering import go_to, page
from api.web.gate import SIGN_IN, SIGN_OUT, cookie_name
from api.web.parameters import TheWorkspace

router = APIRouter()


@router.get(SIGN_IN)
def signed_in() -> Response:
    """Redirect to the overview. A wrong token leaves this address in the browser, and so in bookmarks."""
    return go_to("/")


@router.post(SIGN_IN)
def sign_in(
    request: Request, workspace: TheWorkspace, token: Annotated[str, Form()] = "", back: Annotated[str, Form()] = "/"
) -> Response:
    """Sign in with a token, or with the whole link that holds one."""
    if (cookie := tokens.log_in(workspace.database, token.rpartition("#")[2])) is None:
        return page(request, "sign-in", 401, cause="That token is unknown, revoked or expired.", back=back)
    response = go_to(back)
    # Origin tells of HTTPS even behind a proxy that does not.
    secure = request.headers.get("Origin", "").startswith("https:")
    seconds = int(tokens.LOGIN_LIFE.total_seconds())
    response.set_cookie(cookie_name(request), cookie, seconds, httponly=True, samesite="lax", secure=secure)
    return response


@router.post(SIGN_OUT)
def sign_out(request: Request, workspace: TheWorkspace) -> Response:
    tokens.log_out(workspace.database, request.cookies.get(cookie_name(request), ""))
    response = go_to("/")
    response.delete_cookie(cookie_name(request))
    return response
