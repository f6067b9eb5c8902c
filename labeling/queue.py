"""Keeping the best pending candidates waiting in Label Studio, in review order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import col, select

from curation import Workspace
from curation.results import TopicCandidate
from labeling.connection import UNANSWERED, Json, Studio, all_of, unless_missing, where
from labeling.projects import MODEL_VERSION
from labeling.screens import Candidate, edition, prefilled, suggestion, task_data
from models.bulk import chunks
from models.columns import now
from models.label_studio import ReviewProject, ReviewTask
from models.tables import Fact
from models.vocabulary import Kind, Status

# Label Studio does not tell who has a task open, but it is one that has been among the first FRONT of the queue.
# When such tasks fall out of the best, the latest SPARE of them stay on, at the back.
FRONT = 5
SPARE = 10
# On SQLite, a long import collides with the reviewers' submissions.
IMPORT_SIZE = 50
# Label Studio takes scores from 0 to 1.
PLACES = 1_000_000


@dataclass(frozen=True)
class Pushed:
    waiting: int
    added: int
    removed: int


def push(workspace: Workspace, studio: Studio, project: ReviewProject) -> Pushed:
    """Works from what the last `pull` saw, so call that first."""
    kind = project.kind
    with workspace.database.read() as session:
        ours = (ReviewTask.kind == kind, col(ReviewTask.waiting), col(ReviewTask.candidate).is_not(None))
        waiting = session.exec(select(ReviewTask).where(*ours)).all()
    tasks = _one_per_candidate(waiting, rested=now() - timedelta(days=workspace.settings.skip_days))
    queue = _choose(workspace, kind, tasks)
    kept = [tasks.get(candidate.id) for candidate in queue]
    ranked = zip(queue, kept, priorities([task.priority if task else None for task in kept]), strict=True)
    new: dict[str, float] = {}
    for candidate, task, priority in ranked:
        if not task:
            new[candidate.id] = priority
        elif (task.priority, task.suggestion) != (priority, suggestion(candidate)):
            _predict(studio, task, _prediction(candidate, priority))

    targets = workspace.topics(status=Status.ACCEPTED) if kind is Kind.TOPIC else []
    _import(workspace, studio, project, new, targets)
    _renew(workspace, studio, kind, [task for task in kept if task], targets)
    # After importing, or the new tasks would take over the ids of these.
    staying = {task.id for task in kept if task}
    leaving = [task for task in waiting if task.id not in staying]
    _remove(studio, project, leaving)
    return Pushed(waiting=sum(not (task and task.skipped_at) for task in kept), added=len(new), removed=len(leaving))


def priorities(current: Sequence[float | None]) -> list[float]:
    """Rising scores that keep the current ones where the order allows, since each change costs a request."""
    places = [0]
    for priority in current:
        places.append(max(places[-1] + 1, round((priority or 0) * PLACES)))
    return [place / PLACES for place in (places[1:] if places[-1] <= PLACES else range(1, len(places)))]


def _one_per_candidate(waiting: Sequence[ReviewTask], rested: datetime) -> dict[str, ReviewTask]:
    """In queue order. A task skipped before `rested` is to be replaced, since its reviewer would never get it again."""
    tasks: dict[str, ReviewTask] = {}
    for task in sorted(waiting, key=lambda task: (task.priority or 1, task.id)):
        if not task.skipped_at or task.skipped_at > rested:
            tasks.setdefault(str(task.candidate), task)
    return tasks


def _choose(workspace: Workspace, kind: Kind, tasks: dict[str, ReviewTask]) -> list[Candidate]:
    """Skipped tasks stay for the other reviewers, but take up no room."""
    room = workspace.settings.term_queue if kind is Kind.TERM else workspace.settings.topic_queue
    skipped = {candidate for candidate, task in tasks.items() if task.skipped_at}
    best: dict[str, Candidate] = {}
    for candidate in _pending(workspace, kind, limit=room + len(skipped)):
        if room:
            best[candidate.id] = candidate
            room -= candidate.id not in skipped
    others = _pending(workspace, kind, ids=[candidate for candidate in tasks if candidate not in best])
    fallen = {candidate.id: candidate for candidate in others}
    unskipped = [candidate for candidate in tasks if candidate not in skipped]
    spared = [fallen[candidate] for candidate in _maybe_open(workspace, kind, unskipped) if candidate in fallen]
    return [*best.values(), *spared[:SPARE], *(fallen[candidate] for candidate in sorted(skipped & fallen.keys()))]


def _maybe_open(workspace: Workspace, kind: Kind, waiting: list[str]) -> list[str]:
    """The waiting candidates that have been at the front, latest first."""
    name = f"label-studio-{kind}s-at-front"
    with workspace.database.read() as session:
        before = fact.value if (fact := session.get(Fact, name)) else []
    latest = list(dict.fromkeys([*waiting[:FRONT], *(candidate for candidate in before if candidate in waiting)]))
    if latest != before:
        with workspace.database.write() as session:
            session.merge(Fact(name=name, value=latest))
    return latest


def _pending(
    workspace: Workspace, kind: Kind, *, limit: int | None = None, ids: list[str] | None = None, quotes: int = 0
) -> Sequence[Candidate]:
    if ids == []:
        return []
    if kind is Kind.TERM:
        return workspace.terms(status=Status.PENDING, limit=limit, ids=ids, contexts=quotes)
    return workspace.topics(status=Status.PENDING, limit=limit, ids=ids, examples=quotes)


def _prediction(candidate: Candidate, priority: float) -> Json:
    return {"model_version": MODEL_VERSION, "score": priority, "result": prefilled(candidate)}


def _predict(studio: Studio, task: ReviewTask, prediction: Json) -> None:
    with unless_missing():
        if task.prediction_id:
            studio.sdk.predictions.update(task.prediction_id, task=task.id, **prediction)
        else:
            studio.sdk.predictions.create(task=task.id, **prediction)


def _import(
    workspace: Workspace, studio: Studio, project: ReviewProject, new: dict[str, float], targets: list[TopicCandidate]
) -> None:
    # Nothing is noted here. The next pull finds these tasks, just as it would after a crash.
    for ids in chunks(new, IMPORT_SIZE):
        tasks = [
            {"data": task_data(candidate, targets), "predictions": [_prediction(candidate, new[candidate.id])]}
            for candidate in _pending(workspace, project.kind, ids=ids, quotes=5)
        ]
        studio.sdk.projects.import_tasks(project.id, request=tasks)


def _renew(
    workspace: Workspace, studio: Studio, kind: Kind, tasks: list[ReviewTask], targets: list[TopicCandidate]
) -> None:
    current = edition(targets)
    outdated = {str(task.candidate): task.id for task in tasks if task.edition != current}
    for candidate in _pending(workspace, kind, ids=list(outdated), quotes=5):
        with unless_missing():
            studio.sdk.tasks.update(outdated[candidate.id], data=task_data(candidate, targets))


def _remove(studio: Studio, project: ReviewProject, tasks: list[ReviewTask]) -> None:
    if tasks:
        # The server spares any that was answered or skipped since we read it.
        untouched = where("updated_at", "less_or_equal", max(task.updated_at for task in tasks))
        studio.sdk.actions.create(
            id="delete_tasks",
            project=project.id,
            filters=all_of(UNANSWERED, untouched),
            selected_items={"all": False, "included": [task.id for task in tasks]},
        )
