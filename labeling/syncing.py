"""One sync with Label Studio: pulling its answers, and pushing our best candidates."""

from dataclasses import dataclass

from curation import Workspace
from labeling import retractions
from labeling.archive import delete_expired
from labeling.connection import Json, Studio
from labeling.decisions import take_decisions
from labeling.filings import push_filings, take_filings
from labeling.offers import Offers
from labeling.ownership import IfTaken
from labeling.projects import open_projects, review_url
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


def sync(workspace: Workspace, studio: Studio, if_taken: IfTaken = IfTaken.REFUSE) -> list[Synced]:
    """Record new answers and top up the queues. Safe to repeat, to interrupt, and to call from several processes."""
    with workspace.database.lock("label-studio"), studio.translating_errors():
        projects = open_projects(workspace, studio, if_taken)
        pulled = {screen: Pulled() for screen in projects}
        for screen, project in projects.items():
            pull(workspace, studio, project, _take, pulled[screen])
        if asked := retractions.outbox(workspace):
            for screen, project in projects.items():
                retractions.retract(workspace, studio, project, asked)
                pull(workspace, studio, project, _take, pulled[screen])
        pushed = _push(workspace, studio, projects)
        for project in projects.values():
            delete_expired(workspace, studio, project)
        if asked:
            retractions.close(workspace, asked)
        pulled[Screen.TERM].notes += register_webhooks(workspace, studio, list(projects.values()))
        return [
            Synced(screen, project.id, review_url(workspace, studio, project), pulled[screen], pushed[screen])
            for screen, project in projects.items()
        ]


def _take(workspace: Workspace, screen: Screen, tasks: list[Json], pulled: Pulled) -> None:
    (take_filings if screen is Screen.FILING else take_decisions)(workspace, screen, tasks, pulled)
    retractions.note_erased_wording(workspace, screen, tasks)


def _push(workspace: Workspace, studio: Studio, projects: dict[Screen, ReviewProject]) -> dict[Screen, Pushed]:
    terms, pushed, on_sheets = Offers(workspace, Kind.TERM), {}, set[str]()
    if Screen.QUICK in projects:
        pushed[Screen.QUICK], on_sheets = push_sheets(terms, studio, projects[Screen.QUICK])
    pushed[Screen.TERM] = push(terms, studio, projects[Screen.TERM], on_sheets)
    pushed[Screen.TOPIC] = push(Offers(workspace, Kind.TOPIC), studio, projects[Screen.TOPIC])
    if Screen.FILING in projects:
        pushed[Screen.FILING] = push_filings(workspace, studio, projects[Screen.FILING])
    return pushed
