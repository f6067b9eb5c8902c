"""What every queue does with its waiting tasks: order them, suggest answers, spare the open, add and remove."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import col, select

from curation import Workspace
from labeling.annotations import fields_of, values_of
from labeling.connection import UNANSWERED, Json, Studio, all_of, unless_missing, where
from labeling.projects import MODEL_VERSION
from models.bulk import chunks
from models.columns import now
from models.label_studio import ReviewProject, ReviewTask
from models.tables import Fact
from models.vocabulary import Screen

# Label Studio takes scores from 0 to 1.
PLACES = 1_000_000
# Label Studio does not tell who has a task open, but it is one that has been among the first FRONT of the queue.
# When such tasks fall out of the best, the latest SPARE of them stay on, at the back.
FRONT = 5
SPARE = 10
# On SQLite, a long import collides with the reviewers' submissions.
IMPORT_SIZE = 50


@dataclass(frozen=True)
class Pushed:
    """Counts of candidates."""

    waiting: int
    added: int
    removed: int


def waiting_tasks(workspace: Workspace, screen: Screen) -> list[ReviewTask]:
    """Ours, as the last `pull` saw them, in queue order."""
    with workspace.database.read() as session:
        tasks = session.exec(select(ReviewTask).where(ReviewTask.screen == screen, col(ReviewTask.waiting))).all()
    return sorted((task for task in tasks if task.candidates), key=lambda task: (task.priority or 1, task.id))


def has_rested(workspace: Workspace, task: ReviewTask) -> bool:
    """A task skipped long enough ago is to be replaced, since its reviewer would never get it again."""
    return task.skipped_at is not None and task.skipped_at <= now() - timedelta(days=workspace.settings.skip_days)


def one_per_candidate(workspace: Workspace, waiting: list[ReviewTask]) -> dict[str, ReviewTask]:
    tasks: dict[str, ReviewTask] = {}
    for task in waiting:
        if not has_rested(workspace, task):
            tasks.setdefault(task.candidates[0], task)
    return tasks


def maybe_open(workspace: Workspace, screen: Screen, tasks: dict[str, ReviewTask]) -> list[str]:
    """The waiting candidates that have been at the front, latest first."""
    name, waiting = f"label-studio-{screen}s-at-front", [id_ for id_, task in tasks.items() if not task.skipped_at]
    with workspace.database.read() as session:
        before = fact.value if (fact := session.get(Fact, name)) else []
    latest = list(dict.fromkeys([*waiting[:FRONT], *(candidate for candidate in before if candidate in waiting)]))
    if latest != before:
        with workspace.database.write() as session:
            session.merge(Fact(name=name, value=latest))
    return latest


def held(workspace: Workspace, screen: Screen) -> set[str]:
    """The candidates that this screen cannot give up to another: those that may be open, and the skipped."""
    tasks = one_per_candidate(workspace, waiting_tasks(workspace, screen))
    return {*maybe_open(workspace, screen, tasks)[:SPARE], *(id_ for id_, task in tasks.items() if task.skipped_at)}


def priorities(current: Sequence[float | None]) -> list[float]:
    """Rising scores that keep the current ones where the order allows, since each change costs a request."""
    places = [0]
    for priority in current:
        places.append(max(places[-1] + 1, round((priority or 0) * PLACES)))
    return [place / PLACES for place in (places[1:] if places[-1] <= PLACES else range(1, len(places)))]


def prediction(result: list[Json], priority: float) -> Json:
    return {"model_version": MODEL_VERSION, "score": priority, "result": result}


def is_current(task: ReviewTask, wanted: Json) -> bool:
    return (task.priority, task.suggestion) == (wanted["score"], " ".join(values_of(fields_of(wanted), "suggestion")))


def predict(studio: Studio, task: ReviewTask, wanted: Json) -> None:
    if is_current(task, wanted):
        return
    with unless_missing():
        if task.prediction_id:
            studio.sdk.predictions.update(task.prediction_id, task=task.id, **wanted)
        else:
            studio.sdk.predictions.create(task=task.id, **wanted)


def add(studio: Studio, project: ReviewProject, tasks: list[Json]) -> None:
    """Nothing is noted here. The next pull finds them, just as it would after a crash."""
    for some in chunks(tasks, IMPORT_SIZE):
        studio.sdk.projects.import_tasks(project.id, request=some)


def remove(studio: Studio, project: ReviewProject, tasks: list[ReviewTask]) -> None:
    """Call it after importing, or the new tasks would take over the ids of these."""
    if tasks:
        # The server spares any that was answered or skipped since we read it.
        untouched = where("updated_at", "less_or_equal", max(task.updated_at for task in tasks))
        studio.sdk.actions.create(
            id="delete_tasks",
            project=project.id,
            filters=all_of(UNANSWERED, untouched),
            selected_items={"all": False, "included": [task.id for task in tasks]},
        )
