"""One round with Label Studio: its decisions in, our best candidates out."""

from dataclasses import dataclass

from curation import Workspace
from labeling import retractions
from labeling.connection import Studio
from labeling.decisions import take_decisions
from labeling.filings import push_filings, take_filings
from labeling.offers import Offers
from labeling.projects import open_project, review_url, screens_in_use
from labeling.pulling import Pulled, pull
from labeling.queue import push
from labeling.sheets import push_sheets
from labeling.tasks import Pushed
from labeling.webhooks import register_webhooks
from models.label_studio import ReviewProject
from models.vocabulary import Kind, Screen


@dataclass(frozen=True)
class Synced:
    screen: Screen
    project: int
    url: str
    pulled: Pulled
    pushed: Pushed


def sync(workspace: Workspace, studio: Studio) -> list[Synced]:
    """Safe to repeat, to interrupt at any point, and to call from several processes."""
    with workspace.database.lock("label-studio"), studio.explaining():
        projects = {screen: open_project(workspace, studio, screen) for screen in screens_in_use(workspace)}
        pulled = {
            screen: pull(workspace, studio, project, take_filings if screen is Screen.FILING else take_decisions)
            for screen, project in projects.items()
        }
        asked = retractions.outbox(workspace)
        for project in projects.values():
            retractions.retract(workspace, studio, project, asked)
        pushed = _push(workspace, studio, projects)
        retractions.close(workspace, asked)
        pulled[Screen.TERM].notes += register_webhooks(workspace, studio, list(projects.values()))
        return [
            Synced(screen, project.id, review_url(workspace, studio, project), pulled[screen], pushed[screen])
            for screen, project in projects.items()
        ]


def _push(workspace: Workspace, studio: Studio, projects: dict[Screen, ReviewProject]) -> dict[Screen, Pushed]:
    terms, pushed, on_sheets = Offers(workspace, Kind.TERM), {}, set[str]()
    if Screen.QUICK in projects:
        pushed[Screen.QUICK], on_sheets = push_sheets(terms, studio, projects[Screen.QUICK])
    pushed[Screen.TERM] = push(terms, studio, projects[Screen.TERM], on_sheets)
    pushed[Screen.TOPIC] = push(Offers(workspace, Kind.TOPIC), studio, projects[Screen.TOPIC])
    if Screen.FILING in projects:
        pushed[Screen.FILING] = push_filings(workspace, studio, projects[Screen.FILING])
    return pushed
