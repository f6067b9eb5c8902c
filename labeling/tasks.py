"""What every queue does with its waiting tasks: order them, suggest answers, and add more."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import batched

from sqlmodel import col, select

from curation import Workspace
from curation.text.languages import ENGLISH
from labeling.annotations import fields_of, values_of
from labeling.connection import Json, Studio, unless_missing
from labeling.projects import MODEL_VERSION
from models.columns import now
from models.label_studio import ReviewProject, ReviewTask
from models.vocabulary import Screen

# Label Studio takes scores from 0 to 1.
PLACES = 1_000_000
# On SQLite, a long import collides with the reviewers' submissions.
IMPORT_SIZE = 50


@dataclass(frozen=True)
class Pushed:
    """How many candidates are waiting after a push, and how many it added and removed."""

    waiting: int
    added: int
    removed: int


def waiting_tasks(workspace: Workspace, screen: Screen, language: str = ENGLISH) -> list[ReviewTask]:
    """Return our own waiting tasks, as the last `pull` saw them, in queue order."""
    with workspace.database.read() as session:
        query = select(ReviewTask).where(ReviewTask.screen == screen, ReviewTask.language == language)
        tasks = session.exec(query.where(col(ReviewTask.waiting))).all()
    return sorted((task for task in tasks if task.candidates), key=lambda task: (task.priority or 1, task.id))


def is_skip_expired(workspace: Workspace, task: ReviewTask) -> bool:
    """Tell whether a task was skipped long enough ago to be replaced. Its reviewer would never get it again."""
    return task.skipped_at is not None and task.skipped_at <= now() - timedelta(days=workspace.settings.skip_days)


def one_per_candidate(workspace: Workspace, waiting: list[ReviewTask]) -> dict[str, ReviewTask]:
    tasks: dict[str, ReviewTask] = {}
    for task in waiting:
        if not is_skip_expired(workspace, task):
            tasks.setdefault(task.candidates[0], task)
    return tasks


def priorities(current: Sequence[float | None]) -> list[float]:
    """Return rising scores that keep the current ones where the order allows, since each change costs a request."""
    places = [0]
    for priority in current:
        places.append(max(places[-1] + 1, round((priority or 0) * PLACES)))
    return [place / PLACES for place in (places[1:] if places[-1] <= PLACES else range(1, len(places)))]


def prediction(result: list[Json], priority: float) -> Json:
    return {"model_version": MODEL_VERSION, "score": priority, "result": result}


def is_current(task: ReviewTask, wanted: Json) -> bool:
    return (task.priority, task.suggestion) == (wanted["score"], " ".join(values_of(fields_of(wanted), "suggestion")))


def predict(studio: Studio, wanted: Sequence[tuple[ReviewTask, Json]]) -> None:
    """Give each task its prediction."""
    changes = [{"id": task.prediction_id, "task": task.id} | one for task, one in wanted if task.prediction_id]
    studio.update(predictions=changes)
    for task, one in wanted:
        if not task.prediction_id:
            with unless_missing():
                studio.sdk.predictions.create(task=task.id, **one)


def add(studio: Studio, project: ReviewProject, tasks: list[Json]) -> None:
    """Import tasks into the project. Nothing is stored here: the next pull finds them, as it would after a crash."""
    for some in batched(tasks, IMPORT_SIZE):
        studio.sdk.projects.import_tasks(project.id, request=list(some))
