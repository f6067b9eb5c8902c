"""Webhooks, by which Label Studio tells of new answers. It tries each call only once, so polling goes on regardless."""

import secrets
import time
from collections.abc import Sequence

from label_studio_sdk.core.api_error import ApiError

from curation import Workspace
from labeling.connection import Studio, detail_of, unless_missing
from labeling.projects import stored_token
from models.label_studio import ReviewProject
from models.tables import Fact

ROUTE = "/api/webhooks/label-studio"
HEADER = "X-Termtide-Secret"
SECRET = "webhook-secret"
RECHECK_SECONDS = 3600
_LAST_TRY = "label-studio-webhooks"
_ACTIONS = ["ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED"]


def register_webhooks(workspace: Workspace, studio: Studio, projects: Sequence[ReviewProject]) -> list[str]:
    """Make the projects' webhooks match `webhook_url`, and return a note if that is refused.

    They are checked at once when something has changed, and otherwise hourly.
    """
    settings = workspace.settings
    url = settings.webhook_url and settings.webhook_url.removesuffix(ROUTE) + ROUTE
    wanted = url and [url, settings.label_studio_address_checks, *(str(project.created_at) for project in projects)]
    with workspace.database.read() as session:
        tried, when = fact.value if (fact := session.get(Fact, _LAST_TRY)) else (None, 0)
    if tried == wanted and (not url or time.time() < when + RECHECK_SECONDS):
        return []
    notes, headers = [], {HEADER: stored_token(workspace, SECRET, secrets.token_hex(24))}
    try:
        for project in projects:
            _register(studio, project, url, headers)
    except ApiError as error:
        notes.append(
            f"Label Studio refuses the webhook to {url} ({detail_of(error) or error.status_code}). Answers still "
            f"arrive by polling, every {settings.sync_seconds:g} s. Unset webhook_url, or see docs/label-studio.md."
        )
    with workspace.database.write() as session:
        session.merge(Fact(name=_LAST_TRY, value=[wanted, time.time()]))
    return notes


def _register(studio: Studio, project: ReviewProject, url: str | None, headers: dict[str, str]) -> None:
    ours = [hook for hook in studio.sdk.webhooks.list(project=str(project.id)) if HEADER in (hook.headers or {})]
    if [(hook.url, hook.headers, hook.is_active) for hook in ours] == [(url, headers, True)]:
        return
    for hook in ours:
        with unless_missing():
            studio.sdk.webhooks.delete(hook.id)
    if url:
        # Without the payload, which would carry report text.
        what = {"actions": _ACTIONS, "send_for_all_actions": False, "send_payload": False}
        studio.sdk.webhooks.create(project=project.id, url=url, headers=headers, **what)
