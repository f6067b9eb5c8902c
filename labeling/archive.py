"""Taking tasks out of a queue without deleting them, since Label Studio does not tell who has one open.

An archived task is marked as labelled. Nobody is served it, but it keeps its draft and still takes an answer.
"""

from collections.abc import Iterable
from datetime import timedelta
from itertools import batched

from sqlalchemy import ColumnElement
from sqlmodel import col, select

from curation import Workspace
from labeling.connection import UNANSWERED, Studio, all_of, moment, where
from labeling.pulling import forget_tasks
from models.columns import now
from models.label_studio import ReviewProject, ReviewTask

# Label Studio ends every login after this long, so no tab that showed the task can still submit.
KEPT = timedelta(days=14)


def archive(studio: Studio, ids: Iterable[int]) -> None:
    """Take these tasks out of their queue."""
    studio.update(tasks=[{"id": id_, "is_labeled": True} for id_ in ids])


def unarchive(
    workspace: Workspace, studio: Studio, project: ReviewProject, candidates: set[str]
) -> dict[str, ReviewTask]:
    """Put the archived tasks of these candidates back in their queue, and return them by candidate."""
    unskipped = _archived(workspace, project, col(ReviewTask.skipped_at).is_(None)) if candidates else []
    wanted = {task.candidates[0]: task for task in unskipped if task.candidates[0] in candidates}
    # Polls pass over archived tasks, so one may have been deleted unnoticed, and its id given to another.
    there = {
        task["id"]: moment(task["updated_at"])
        for ids in batched((task.id for task in wanted.values()), 100)
        for task in studio.tasks(project.id, ids=list(ids), fields="task_only", include="id,updated_at")
    }
    found = {candidate: task for candidate, task in wanted.items() if there.get(task.id) == task.updated_at}
    studio.update(tasks=[{"id": task.id, "is_labeled": False} for task in found.values()])
    return found


def delete_expired(workspace: Workspace, studio: Studio, project: ReviewProject) -> None:
    """Delete the tasks that were archived longer ago than `KEPT`. One with a draft is archived again."""
    for tasks in batched(_archived(workspace, project, col(ReviewTask.updated_at) < now() - KEPT), 100):
        ids = [task.id for task in tasks]
        # The server spares any that was touched since we read it.
        untouched = where("updated_at", "less_or_equal", max(task.updated_at for task in tasks))
        studio.sdk.actions.create(
            id="delete_tasks",
            project=project.id,
            filters=all_of(UNANSWERED, untouched, where("draft_exists", "equal", False)),
            selected_items={"all": False, "included": ids},
        )
        drafted = {task["id"] for task in studio.tasks(project.id, untouched, ids=ids, include="id")}
        archive(studio, drafted)
        with workspace.database.write() as session:
            forget_tasks(session, project, set(ids) - drafted)


def _archived(workspace: Workspace, project: ReviewProject, condition: ColumnElement[bool]) -> list[ReviewTask]:
    query = select(ReviewTask).where(project.has_task, col(ReviewTask.archived), condition)
    with workspace.database.read() as session:
        return [task for task in session.exec(query.order_by(col(ReviewTask.id))) if task.candidates]
