"""One round with Label Studio: its decisions in, our best candidates out."""

from dataclasses import dataclass

from curation import Workspace
from labeling.connection import Studio
from labeling.decisions import Pulled, pull
from labeling.projects import open_project, review_url
from labeling.queue import Pushed, push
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
        return [_sync(workspace, studio, kind) for kind in Kind]


def _sync(workspace: Workspace, studio: Studio, kind: Kind) -> Synced:
    project = open_project(workspace, studio, kind)
    pulled = pull(workspace, studio, project)
    return Synced(kind, project.id, review_url(studio, project), pulled, push(workspace, studio, project))
