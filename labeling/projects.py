"""A workspace's projects: finding them, and making them again when they are lost."""

import hashlib
import json
import secrets
from itertools import count
from typing import Any

from sqlmodel import col, delete, select

from curation import Workspace
from labeling.connection import PAGE, Json, Studio, moment, unless_missing
from labeling.screens import label_config
from models.label_studio import ReviewProject, ReviewTask
from models.tables import Fact
from models.vocabulary import Screen

# Each task has one prediction, changed in place: a submission fails if the one that it started from was deleted.
MODEL_VERSION = "termtide"
TITLE_LENGTH = 50
COLORS = {Screen.TERM: "#1F8A8A", Screen.QUICK: "#5B6FD6", Screen.TOPIC: "#D9822B", Screen.FILING: "#9468C4"}


def screens_in_use(workspace: Workspace) -> list[Screen]:
    """A screen that was switched off may still have answers, and edits to them."""
    with workspace.database.read() as session:
        existing = set(session.exec(select(ReviewProject.screen)))
    room = {Screen.QUICK: workspace.settings.quick_queue, Screen.FILING: workspace.settings.filing_queue}
    return [screen for screen in Screen if screen in existing or room.get(screen, 1)]


def open_project(workspace: Workspace, studio: Studio, screen: Screen) -> ReviewProject:
    with workspace.database.read() as session:
        project = session.get(ReviewProject, screen)
    setup = _setup(workspace, screen)
    found = project and _still_there(studio, project)
    if not (project and found):
        found = _find_or_create(workspace, studio, screen, setup)
        created_at = moment(found.created_at)
        project = ReviewProject(screen=screen, id=found.id, created_at=created_at, read_until=created_at)
    # The user's own changes to a project stay, until a setting or a release changes ours.
    digest = hashlib.sha256(json.dumps(setup).encode()).hexdigest()
    if project.setup != digest:
        studio.sdk.projects.update(found.id, **setup)
        with workspace.database.write() as session:
            if not project.setup:
                session.exec(delete(ReviewTask).where(col(ReviewTask.screen) == screen))
            project.setup = digest
            session.merge(project)
    # Deleting predictions in Label Studio clears this, which makes the order random. It takes only a version in use.
    if found.model_version != MODEL_VERSION and found.total_predictions_number:
        studio.sdk.projects.update(found.id, model_version=MODEL_VERSION)
    return project


def public_url(workspace: Workspace, studio: Studio) -> str:
    return workspace.settings.label_studio_public_url or studio.url


def review_url(workspace: Workspace, studio: Studio, project: ReviewProject) -> str:
    # Not straight into labelling: a browser that has never chosen Label All Tasks would be served by task id.
    return f"{public_url(workspace, studio)}/projects/{project.id}/data"


def _setup(workspace: Workspace, screen: Screen) -> Json:
    return {
        "label_config": label_config(screen),
        # Serves the lowest prediction score first, which is the only handle on the order.
        "sampling": "Uncertainty sampling",
        "skip_queue": "REQUEUE_FOR_OTHERS",
        "maximum_annotations": workspace.settings.reviewers_per_task,
        "show_collab_predictions": True,
        "enable_empty_annotation": False,
    }


def _still_there(studio: Studio, project: ReviewProject) -> Any:
    with unless_missing():
        found = studio.sdk.projects.get(project.id)
        if moment(found.created_at) == project.created_at:
            return found
    return None


def _find_or_create(workspace: Workspace, studio: Studio, screen: Screen, setup: Json) -> Any:
    mark = f"termtide:{lasting_token(workspace, 'label-studio-mark', 6)}:{screen}s"
    for number in count(1):
        page = studio.sdk.projects.list(page=number, page_size=PAGE, ordering="id", include="id,description")
        for found in page.items or []:
            if mark in (found.description or ""):
                return studio.sdk.projects.get(found.id)
        if not page.response.next:
            break
    what = "filings, least certain" if screen is Screen.FILING else f"{screen.kind} candidates, best"
    created = studio.sdk.projects.create(
        title=f"{screen.capitalize()}s: {workspace.folder.resolve().name}"[:TITLE_LENGTH],
        description=f"Choose Label All Tasks to review {what} first. ({mark})",
        color=COLORS[screen],
        model_version=MODEL_VERSION,
        **setup,
    )
    return studio.sdk.projects.get(created.id)


def lasting_token(workspace: Workspace, name: str, size: int) -> str:
    """Stored before Label Studio is told, so that what was made there just before a crash is recognised."""
    with workspace.database.write() as session:
        fact = session.get(Fact, name) or Fact(name=name, value=secrets.token_hex(size))
        session.add(fact)
        return str(fact.value)
