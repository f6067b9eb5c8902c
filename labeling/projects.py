"""A workspace's projects: finding them, and making them again when they are lost."""

import hashlib
import json
import secrets
from http import HTTPStatus
from itertools import count
from typing import Any, NamedTuple

from label_studio_sdk.core.api_error import ApiError
from sqlmodel import col, delete, select

from curation import Workspace
from curation.terms.lookup import term_languages
from curation.text.languages import ENGLISH, language_name
from labeling.connection import PAGE, Json, Studio, moment, unless_missing
from labeling.ownership import IfTaken, Owner, find_other_owner, refusal, remember_owner
from labeling.screens.candidates import label_config
from models.label_studio import ReviewProject, ReviewTask
from models.tables import Batch, Fact
from models.vocabulary import Kind, Screen

# Each task has one prediction, changed in place: a submission fails if the one that it started from was deleted.
MODEL_VERSION = "termtide"
TITLE_LENGTH = 50
MARK = "label-studio-mark"
COLORS = {Screen.TERM: "#1F8A8A", Screen.QUICK: "#5B6FD6", Screen.TOPIC: "#D9822B", Screen.FILING: "#9468C4"}


class Queue(NamedTuple):
    """What one project is for. Terms have a queue for each language, since few reviewers read them all."""

    screen: Screen
    language: str = ENGLISH

    @property
    def name(self) -> str:
        """Such as "quick term" or "French quick term"."""
        return str(self.screen) if self.language == ENGLISH else f"{language_name(self.language)} {self.screen}"


def queues_in_use(workspace: Workspace) -> list[Queue]:
    """Return the queues that are on or have a project. One that was switched off may still get answers."""
    with workspace.database.read() as session:
        queues = {Queue(project.screen, project.language) for project in session.exec(select(ReviewProject))}
        languages = term_languages(session)
    room = {Screen.QUICK: workspace.settings.quick_queue, Screen.FILING: workspace.settings.filing_queue}
    for screen in (screen for screen in Screen if room.get(screen, 1)):
        queues.update(Queue(screen, one) for one in (languages if screen.kind is Kind.TERM else [ENGLISH]))
    return sorted(
        queues, key=lambda queue: (list(Screen).index(queue.screen), queue.language != ENGLISH, queue.language)
    )


def open_projects(
    workspace: Workspace, studio: Studio, if_taken: IfTaken = IfTaken.REFUSE
) -> dict[Queue, ReviewProject]:
    """Return the project of each queue in use, made or set up where need be, and marked as this workspace's."""
    here, found = Owner.of(workspace), {queue: _find(workspace, studio, queue) for queue in queues_in_use(workspace)}
    if rival := find_other_owner(
        workspace, studio, here, [Owner.named_in(one.description) for one in found.values() if one]
    ):
        if if_taken is IfTaken.REFUSE:
            raise refusal(rival)
        if if_taken is IfTaken.NEW_PROJECTS:
            _leave_projects(workspace)
            return open_projects(workspace, studio)
    projects = {
        queue: _set_up(workspace, studio, queue, one or _create(workspace, studio, queue, here), here)
        for queue, one in found.items()
    }
    remember_owner(workspace, here)
    return projects


def _set_up(workspace: Workspace, studio: Studio, queue: Queue, found: Any, here: Owner) -> ReviewProject:
    if Owner.named_in(found.description) != here:
        studio.sdk.projects.update(found.id, description=here.sign(found.description))
    with workspace.database.read() as session:
        project = session.get(ReviewProject, queue._asdict())
    if not (project and _is_same(project, found)):
        created_at = moment(found.created_at)
        project = ReviewProject(**queue._asdict(), id=found.id, created_at=created_at, read_until=created_at)
    # The user's own changes to a project stay, until a setting or a release changes ours.
    setup = _setup(workspace, queue.screen)
    digest = hashlib.sha256(json.dumps(setup).encode()).hexdigest()
    if project.setup != digest:
        _apply(studio, found.id, setup)
        with workspace.database.write() as session:
            if not project.setup:
                session.exec(delete(ReviewTask).where(project.has_task))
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


def _apply(studio: Studio, project: int, setup: Json) -> None:
    """Give a project our screen and settings. It keeps its screen if answers use a field that someone added to it."""
    try:
        studio.sdk.projects.update(project, **setup)
    except ApiError as error:
        if error.status_code != HTTPStatus.BAD_REQUEST:
            raise
        studio.sdk.projects.update(project, **{name: one for name, one in setup.items() if name != "label_config"})


def _is_same(project: ReviewProject, found: Any) -> bool:
    return (project.id, project.created_at) == (found.id, moment(found.created_at))


def _find(workspace: Workspace, studio: Studio, queue: Queue) -> Any:
    """Return the project that was last used for this queue, or else one with its mark, or None."""
    with workspace.database.read() as session:
        project = session.get(ReviewProject, queue._asdict())
    with unless_missing():
        if project and _is_same(project, found := studio.sdk.projects.get(project.id)):
            return found
    mark = _mark(workspace, queue)
    for number in count(1):
        page = studio.sdk.projects.list(page=number, page_size=PAGE, ordering="id", include="id,description")
        for found in page.items or []:
            if mark in (found.description or ""):
                return studio.sdk.projects.get(found.id)
        if not page.response.next:
            break
    return None


def _create(workspace: Workspace, studio: Studio, queue: Queue, here: Owner) -> Any:
    screen = queue.screen
    what = "a random sample of reports" if screen is Screen.FILING else f"{screen.kind} candidates, best first"
    created = studio.sdk.projects.create(
        title=f"{queue.name.capitalize()}s: {workspace.folder.resolve().name}"[:TITLE_LENGTH],
        description=here.sign(f"Choose Label All Tasks to review {what}. ({_mark(workspace, queue)})"),
        color=COLORS[screen],
        model_version=MODEL_VERSION,
        **_setup(workspace, screen),
    )
    return studio.sdk.projects.get(created.id)


def _mark(workspace: Workspace, queue: Queue) -> str:
    """Return what a project is recognised by. It comes from the first batch, which even the earliest backup has."""
    with workspace.database.read() as session:
        began = session.exec(select(Batch.created_at).order_by(col(Batch.id))).first()
    token = hashlib.sha256(began.isoformat().encode()).hexdigest()[:12] if began else secrets.token_hex(6)
    return f"termtide:{stored_token(workspace, MARK, token)}:{queue.name}s"


def _leave_projects(workspace: Workspace) -> None:
    """Forget the projects and their mark, without touching them."""
    with workspace.database.write() as session:
        session.exec(delete(ReviewTask))
        session.exec(delete(ReviewProject))
        session.merge(Fact(name=MARK, value=secrets.token_hex(6)))


def stored_token(workspace: Workspace, name: str, new: str) -> str:
    """Return the token of this name, which is `new` the first time.

    It is stored before Label Studio is told, so that what was made there just before a crash is recognised.
    """
    with workspace.database.write() as session:
        fact = session.get(Fact, name) or Fact(name=name, value=new)
        session.add(fact)
        return str(fact.value)
