"""The least certain filings out to reviewers, and their answers in as experts' filings."""

from sqlmodel import Session, col, select

from curation import Workspace
from curation.errors import InputError
from curation.ids import public_id
from curation.reports.batches import stored_ids
from curation.topics.members import homes
from curation.topics.steering.changes import Author, undo
from curation.topics.steering.filing import file_reports
from curation.topics.steering.results import UncertainFiling
from labeling.annotations import VIA, email_of, fields_of, is_human, source_of, stamp, values_of
from labeling.connection import Json, Studio, unless_missing
from labeling.pulling import Pulled, deleted_annotations, unusable
from labeling.retractions import GONE
from labeling.screens.filing import prefilled, report_row, task_data
from labeling.tasks import (
    SPARE,
    Pushed,
    add,
    maybe_open,
    one_per_candidate,
    predict,
    prediction,
    priorities,
    remove,
    waiting_tasks,
)
from models.label_studio import ReviewProject, ReviewTask
from models.steering import TopicChange
from models.vocabulary import Kind, Screen

# How far down the list a task that may be open is still found, and kept.
_LOOKED_BEYOND = 200


def push_filings(workspace: Workspace, studio: Studio, project: ReviewProject) -> Pushed:
    """Works from what the last `pull` saw. A skipped task stays for the other reviewers, and takes up no room."""
    waiting, room = waiting_tasks(workspace, Screen.FILING), workspace.settings.filing_queue
    tasks = one_per_candidate(workspace, waiting)
    skipped = {report for report, task in tasks.items() if task.skipped_at}
    spared = skipped | set(maybe_open(workspace, Screen.FILING, tasks)[:SPARE])
    queue: list[UncertainFiling] = []
    for filing in workspace.steering.uncertain(limit=room + len(tasks) + _LOOKED_BEYOND) if room else []:
        if room or filing.id in spared:
            queue.append(filing)
            room -= room > 0 and filing.id not in skipped
    topics, new = workspace.steering.accepted(), []
    with workspace.database.read() as session:
        rows = stored_ids(session, (filing.id for filing in queue))
    places = priorities([task.priority if (task := tasks.get(filing.id)) else None for filing in queue])
    for filing, place in zip(queue, places, strict=True):
        wanted, data = prediction(prefilled(filing), place), task_data(filing, topics, rows.get(filing.id))
        if (task := tasks.get(filing.id)) is None:
            new.append({"data": data, "predictions": [wanted]})
            continue
        if task.edition != data["edition"]:
            with unless_missing():
                studio.sdk.tasks.update(task.id, data=data)
        predict(studio, task, wanted)
    add(studio, project, new)
    staying = {tasks[filing.id].id for filing in queue if filing.id in tasks}
    leaving = [task for task in waiting if task.id not in staying]
    remove(studio, project, leaving)
    _retract(workspace, studio)
    return Pushed(waiting=sum(filing.id not in skipped for filing in queue), added=len(new), removed=len(leaving))


def _retract(workspace: Workspace, studio: Studio) -> None:
    """Takes the text of a removed or revised report out of its answered task."""
    answered = select(ReviewTask).where(ReviewTask.screen == Screen.FILING, ~col(ReviewTask.waiting))
    with workspace.database.read() as session:
        tasks = [task for task in session.exec(answered.where(ReviewTask.edition != GONE)) if task.candidates]
        rows = stored_ids(session, (task.candidates[0] for task in tasks))
    for id_ in (task.id for task in tasks if str(rows.get(task.candidates[0])) != report_row(task.edition)):
        with unless_missing():
            data = studio.sdk.tasks.get(id_).data | {"edition": GONE, "subject": GONE, "evidence": "<p></p>"}
            studio.sdk.tasks.update(id_, data=data)


def take_filings(workspace: Workspace, _: Screen, tasks: list[Json], pulled: Pulled) -> None:
    """An edit replaces what the annotation said before, and a deletion takes it back."""
    for task in tasks:
        answers = {source_of(one): one for one in filter(is_human, task["annotations"])}
        for source, annotation in [*dict.fromkeys(deleted_annotations(task)).items(), *answers.items()]:
            try:
                with workspace.database.write() as session:
                    pulled.decisions += _take(session, task, source, annotation)
            except InputError as error:
                pulled.notes.append(unusable(source, error))


def _take(session: Session, task: Json, source: str, annotation: Json | None) -> bool:
    own = select(TopicChange).where(col(TopicChange.source).startswith(f"{source}@", autoescape=True))
    earlier = session.exec(own.order_by(col(TopicChange.id))).all()
    version = f"{source}@{stamp(annotation['updated_at'])}" if annotation else ""
    # A restored backup can bring back what was since edited.
    if annotation and any((change.source or "") >= version for change in earlier):
        return False
    standing = [change for change in earlier if change.undone_by is None]
    for change in standing:
        undo(session, Author(change.reviewer, VIA), change.id)
    if annotation is None or annotation["was_cancelled"]:
        return bool(standing)
    report, fields = task["data"]["candidate"], fields_of(annotation)
    if fields.get("suggestion", {}).get("id", report) != report:
        raise InputError("It was made for another report, whose task had this id before.")
    # A topic may have been merged or retired since the reviewer saw it.
    now = {public_id(Kind.TOPIC, id_): public_id(Kind.TOPIC, home) for id_, home in homes(session).items()}
    ticked = [now[topic] for topic in values_of(fields, "topics") if topic in now]
    unticked = [now[topic] for topic in task["data"].get("suggested", []) if topic in now and now[topic] not in ticked]
    file_reports(session, Author(email_of(annotation), VIA), [report], ticked, unticked, version)
    return True
