"""Finding the tasks of a project that changed, and noting what was seen of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from itertools import batched

from sqlmodel import Session, col, delete, or_, select

from curation import Workspace
from curation.errors import InputError
from labeling.annotations import (
    candidates_of,
    fields_of,
    is_human,
    source_of,
    values_of,
)
from labeling.connection import UNANSWERED, Json, Studio, moment, where
from labeling.copies import as_given
from labeling.projects import MODEL_VERSION
from models.label_studio import ReviewProject, ReviewTask
from models.vocabulary import Screen

# A change can be committed, or reached by our paging, well after the time that it carries.
OVERLAP = timedelta(minutes=2)
RECEIPTS = "termtide_read"


@dataclass
class Pulled:
    decisions: int = 0
    notes: list[str] = field(default_factory=list)


def pull(
    workspace: Workspace,
    studio: Studio,
    project: ReviewProject,
    take: Callable[[Workspace, Screen, list[Json], Pulled], None],
    pulled: Pulled,
) -> None:
    """Have the tasks that changed recorded by `take`, which adds to `pulled`, and only then note them as seen."""
    changed, newest = _changed_tasks(workspace, studio, project)
    for ids in batched(changed, 100):
        tasks = list(studio.tasks(project.id, ids=list(ids)))
        for task in tasks:
            task["annotations"] = list(map(as_given, task["annotations"]))
        ours = [task for task in tasks if candidates_of(project.screen, task)]
        _leave_receipts(studio, ours)
        _add_authors(studio, ours)
        take(workspace, project.screen, ours, pulled)
        with workspace.database.write() as session:
            forget_tasks(session, project, ids)
            session.add_all(_as_row(project, task) for task in tasks)
    if newest > project.read_until:
        project.read_until = newest
        with workspace.database.write() as session:
            session.merge(project)


def forget_tasks(session: Session, project: ReviewProject, ids: Iterable[int]) -> None:
    """Delete what was noted of these tasks."""
    session.exec(delete(ReviewTask).where(col(ReviewTask.screen) == project.screen, col(ReviewTask.id).in_(list(ids))))


def _changed_tasks(workspace: Workspace, studio: Studio, project: ReviewProject) -> tuple[list[int], datetime]:
    """Return the ids of the tasks that differ from our notes, and the time of the latest change.

    It lists only recent and waiting tasks, so a poll costs the same however many were answered or archived.
    """
    since = project.read_until - OVERLAP
    recent = where("updated_at", "greater", since)
    listed = {
        task["id"]: (moment(task["updated_at"]), is_waiting)
        for is_waiting, conditions in (
            (True, [UNANSWERED, where("is_labeled", "equal", False)]),
            (False, [recent, UNANSWERED, where("is_labeled", "equal", True)]),
            (False, [recent, where("total_annotations", "greater", 0)]),
        )
        for task in studio.tasks(project.id, *conditions, fields="task_only", include="id,updated_at")
    }
    with workspace.database.read() as session:
        of_interest = or_(col(ReviewTask.waiting), col(ReviewTask.updated_at) > since)
        rows = session.exec(select(ReviewTask).where(project.has_task, of_interest))
        seen = {row.id: (row.updated_at, row.waiting) for row in rows}
    changed = sorted(task for task in listed.keys() | seen.keys() if listed.get(task) != seen.get(task))
    return changed, max([project.read_until, *(updated_at for updated_at, _ in listed.values())])


def _add_authors(studio: Studio, tasks: list[Json]) -> None:
    """Add the `author` who last wrote each annotation, and the `clock_offset` of each task that has had any."""
    offset, email_of = cache(studio.clock_offset), cache(studio.email_of)
    for task in tasks:
        if task["annotations"] or _receipts(task):
            task["clock_offset"] = offset()
        for annotation in filter(is_human, task["annotations"]):
            # Written "First Last email, id". Unlike the list of users, it still has those who have left.
            creator, _, id_ = str(annotation["created_username"]).rpartition(", ")
            editor = annotation["updated_by"]
            annotation["author"] = creator.rpartition(" ")[2] if id_ == str(editor) else email_of(editor)


def _leave_receipts(studio: Studio, tasks: list[Json]) -> None:
    """Note on each task which annotations it has had, before any of them is recorded.

    A deleted annotation leaves its receipt behind. One lost with a restore from backup takes its receipt along.
    """
    changes = []
    for task in tasks:
        present = {source_of(annotation) for annotation in filter(is_human, task["annotations"])}
        if not present <= _receipts(task):
            meta = (task["meta"] or {}) | {RECEIPTS: sorted(present | _receipts(task))}
            changes.append({"id": task["id"], "meta": meta})
    studio.update(tasks=changes)


def _receipts(task: Json) -> set[str]:
    return set((task["meta"] or {}).get(RECEIPTS, []))


def deleted_annotations(task: Json) -> list[str]:
    """Return the sources of the annotations that the task once had and no longer has."""
    # An annotation whose author's login was deleted has no editor either, but it was not taken back.
    return sorted(_receipts(task) - set(map(source_of, task["annotations"])))


def unusable(source: str | None, error: InputError) -> str:
    """Return the note about an annotation that could not be recorded."""
    return f"The annotation {source} was not recorded. {error}"


def _as_row(project: ReviewProject, task: Json) -> ReviewTask:
    skips = [moment(annotation["created_at"]) for annotation in task["annotations"] if annotation["was_cancelled"]]
    prediction: Json = next((p for p in task["predictions"] if p["model_version"] == MODEL_VERSION), {})
    unanswered = len(skips) == len(task["annotations"])
    return ReviewTask(
        screen=project.screen,
        language=project.language,
        id=task["id"],
        candidates=candidates_of(project.screen, task),
        created_at=moment(task["created_at"]),
        updated_at=moment(task["updated_at"]),
        waiting=unanswered and not task["is_labeled"],
        archived=unanswered and task["is_labeled"],
        skipped_at=max(skips, default=None),
        edition=str(task["data"].get("edition")),
        prediction_id=prediction.get("id"),
        priority=prediction.get("score"),
        suggestion=" ".join(values_of(fields_of(prediction), "suggestion")),
    )
