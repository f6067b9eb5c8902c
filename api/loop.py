"""What `serve` keeps doing. Each step is a plain function that is safe to repeat."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import NoReturn

from curation import Workspace
from curation.errors import TermtideError
from curation.results import ModelVersion
from labeling.connection import Studio
from labeling.server import LocalServer
from labeling.syncing import Synced, sync
from models.columns import now
from models.vocabulary import Kind

Say = Callable[[str], None]


def sync_and_tell(workspace: Workspace, studio: Studio, say: Say) -> list[Synced]:
    """Says nothing when nothing changed."""
    projects = sync(workspace, studio)
    for project in projects:
        pulled, pushed = project.pulled, project.pushed
        if pulled.decisions or pushed.added or pushed.removed:
            say(
                f"{project.screen.capitalize()}s: {pulled.decisions} recorded, {pushed.added} added, "
                f"{pushed.removed} removed, {pushed.waiting} waiting."
            )
        for note in pulled.notes:
            say(note)
    return projects


def retrain_if_due(workspace: Workspace) -> list[ModelVersion]:
    """Due after enough new decisions, or after any once the newest model has served long enough."""
    settings, untrained = workspace.settings, workspace.untrained_decisions()
    if not untrained:
        return []
    recently = now() - timedelta(seconds=settings.retrain_seconds)
    fresh = any(model.created_at > recently for model in map(workspace.model, Kind) if model)
    return [] if fresh and untrained < settings.retrain_after else workspace.retrain()


def keep_curating(workspace: Workspace, studio: Studio, server: LocalServer | None, say: Say) -> NoReturn:
    """A step that fails is reported once and tried again in each round, and the other steps go on."""

    def syncing() -> None:
        if server:
            server.keep_running()
        sync_and_tell(workspace, studio, say)

    def retraining() -> None:
        for model in retrain_if_due(workspace):
            say(model.description)

    troubles: dict[str, str] = {}
    while True:
        time.sleep(workspace.settings.sync_seconds)
        for name, step in {"Syncing": syncing, "Retraining": retraining}.items():
            try:
                step()
            except TermtideError as error:
                if troubles.get(name) != str(error):
                    say(f"{name} failed and will be tried again. {error}")
                troubles[name] = str(error)
            else:
                if troubles.pop(name, None):
                    say(f"{name} works again.")
