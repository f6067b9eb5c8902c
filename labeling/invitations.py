"""Giving each reviewer a Label Studio login of their own, and taking it away."""

import secrets
from http import HTTPStatus
from typing import Any

import httpx
from label_studio_sdk.core.api_error import ApiError

from curation import Workspace
from labeling.connection import LabelStudioError, Studio, detail_of
from labeling.projects import public_url
from labeling.reaching import Say, connected
from labeling.server import FOLDER
from labeling.syncing import sync


def invite(workspace: Workspace, email: str, say: Say = lambda _: None) -> str:
    """Create a login, and return the lines to pass on to its owner. A login that exists is left alone."""
    email = email.strip().lower()
    with connected(workspace, say) as (studio, lasting):
        known = lasting or workspace.settings.label_studio_public_url
        place = f"Label Studio, at {public_url(workspace, studio) if known else 'the address that `serve` prints'}"
        if _login(studio, email):
            return f"{place}, has a login for {email} already. Its password stays."
        password = secrets.token_urlsafe(12)
        _sign_up(studio, email, password)
    return f"{place}\n  Email:    {email}\n  Password: {password}"


def dismiss(workspace: Workspace, email: str, say: Say = lambda _: None) -> str | None:
    """Delete that person's login, if they have one, and return what became of it. Their decisions stay."""
    email = email.strip().lower()
    if not (workspace.settings.label_studio_url or (workspace.folder / FOLDER).exists()):
        return None
    with connected(workspace, say) as (studio, _):
        if not (login := _login(studio, email)):
            return None
        if login.id == studio.sdk.users.whoami().id:
            return f"The Label Studio login of {email} stays, since Termtide syncs through it."
        # Their annotations are about to lose their author.
        for project in sync(workspace, studio):
            for note in project.pulled.notes:
                say(note)
        # Any member can read the sign-up link, and could come back by it.
        studio.sdk.organizations.reset_token()
        try:
            # Ending the membership would not do: the person could still log in and read tasks.
            studio.sdk.users.delete(login.id)
        except ApiError as error:
            if error.status_code != HTTPStatus.FORBIDDEN:
                raise
            raise LabelStudioError(f"Label Studio keeps the login of {email}: {detail_of(error)}.") from error
    return f"The Label Studio login of {email} is deleted."


def _login(studio: Studio, email: str) -> Any:
    return next((user for user in studio.sdk.users.list() if (user.email or "").lower() == email), None)


def _sign_up(studio: Studio, email: str, password: str) -> None:
    """Create a login through the sign-up form.

    The API makes only users without a password, and handing out the sign-up link would admit anyone under any name.
    """
    page, link = f"{studio.url}/user/signup/", {"token": studio.sdk.organizations.invites.get_invite_link().token}
    # A cookie of our own making passes Django's check, and works where the server's is for HTTPS alone.
    csrf = secrets.token_hex(16)
    httpx.post(
        page,
        params=link,
        data={"email": email, "password": password, "csrfmiddlewaretoken": csrf},
        headers={"Cookie": f"csrftoken={csrf}", "Referer": page},
        trust_env=studio.http.trust_env,
        timeout=studio.http.timeout,
    )
    if not _login(studio, email):
        raise LabelStudioError(
            f"Label Studio at {studio.url} made no login for {email!r}. It takes only a valid email address that "
            "no former member had, and only while it offers its sign-up form."
        )
