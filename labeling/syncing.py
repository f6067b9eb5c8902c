"""One round with Label Studio: its decisions in, our best candidates out."""

from dataclasses import dataclass

from curation import Workspace
from labeling.connection import Studio
from labeling.decisions import Pulled, pull
from labeling.projects import open_project, review_url
from labeling.queue import Pushed, push
from labeling.webhooks import register_webhooks
from models.label_studio import ReviewProject
from models.vocabulary import Kind


@dataclass(frozen=True)
class Synced:
    kind: Kind
    project: int
    url: str
    pulled: Pulled
    pushed: Pushed


def sync(workspace: Workspace, studio: Studio) -> list[Synced]:
    """Safe to repeat, to interrupt at any point, and to call from several processes."""
    with workspace.database.lock("label-studio"), studio.explaining():
        projects = [open_project(workspace, studio, kind) for kind in Kind]
        synced = [_sync(workspace, studio, project) for project in projects]
        synced[0].pulled.notes += register_webhooks(workspace, studio, projects)
        return synced


def _sync(workspace: Workspace, studio: Studio, project: ReviewProject) -> Synced:
    pulled, url = pull(workspace, studio, project), review_url(workspace, studio, project)
    return Synced(project.kind, project.id, url, pulled, push(workspace, studio, project))
