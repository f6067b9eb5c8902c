"""One sync with Label Studio: pulling its answers, and pushing our best candidates."""

from collections.abc import Callable
from dataclasses import dataclass

from curation import Workspace
from labeling import retractions
from labeling.archive import delete_expired
from labeling.connection import Json, Studio
from labeling.decisions import take_decisions
from labeling.filings import push_filings, take_filings
from labeling.offers import Offers
from labeling.ownership import IfTaken
from labeling.projects import Queue, open_projects, review_url
from labeling.pulling import Pulled, pull
from labeling.queue import push
from labeling.sheets import push_sheets
from labeling.tasks import Pushed
from labeling.webhooks import register_webhooks
from models.label_studio import ReviewProject
from models.vocabulary import Screen


@dataclass(frozen=True)
class Synced:
    queue: Queue
    project: int
    url: str
    pulled: Pulled
    pushed: Pushed


def sync(
    workspace: Workspace,
    studio: Studio,
    if_taken: IfTaken = IfTaken.REFUSE,
    after_pull: Callable[[], None] = lambda: None,
) -> list[Synced]:
    """Record new answers and top up the queues. Safe to repeat, to interrupt, and to call from several processes."""
    with workspace.database.lock("label-studio"), studio.translating_errors():
        projects = open_projects(workspace, studio, if_taken)
        pulled = {queue: Pulled() for queue in projects}
        for queue, project in projects.items():
            pull(workspace, studio, project, _take, pulled[queue])
        after_pull()
        if asked := retractions.outbox(workspace):
            for queue, project in projects.items():
                retractions.retract(workspace, studio, project, asked)
                pull(workspace, studio, project, _take, pulled[queue])
        pushed = _push(workspace, studio, projects)
        for project in projects.values():
            delete_expired(workspace, studio, project)
        if asked:
            retractions.close(workspace, asked)
        next(iter(pulled.values())).notes += register_webhooks(workspace, studio, list(projects.values()))
        return [
            Synced(queue, project.id, review_url(workspace, studio, project), pulled[queue], pushed[queue])
            for queue, project in projects.items()
        ]


def _take(workspace: Workspace, screen: Screen, tasks: list[Json], pulled: Pulled) -> None:
    (take_filings if screen is Screen.FILING else take_decisions)(workspace, screen, tasks, pulled)
    retractions.note_erased_wording(workspace, screen, tasks)


def _push(workspace: Workspace, studio: Studio, projects: dict[Queue, ReviewProject]) -> dict[Queue, Pushed]:
    pushed = {}
    for queue, project in projects.items():
        if queue.screen is Screen.FILING:
            pushed[queue] = push_filings(workspace, studio, project)
        elif queue.screen is not Screen.QUICK:
            offers, on_sheets = Offers(workspace, queue.screen.kind, queue.language), set[str]()
            if queue.screen is Screen.TERM and (quick := Queue(Screen.QUICK, queue.language)) in projects:
                pushed[quick], on_sheets = push_sheets(offers, studio, projects[quick])
            pushed[queue] = push(offers, studio, project, on_sheets)
    return pushed
