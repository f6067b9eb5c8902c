"""The audit in Label Studio: drawn reports out to reviewers, and their answers in as experts' filings."""

from dataclasses import replace

from sqlmodel import Session, col, select

from curation import Workspace
from curation.errors import InputError
from curation.topics.steering.changes import Author, undo
from curation.topics.steering.filing import check_report
from curation.topics.steering.results import Relative, UncertainFiling
from labeling.annotations import VIA, fields_of, is_human, source_of, stamp, values_of
from labeling.archive import archive, unarchive
from labeling.connection import Json, Studio, moment, unless_missing
from labeling.pulling import Pulled, deleted_annotations, unusable
from labeling.references import topic_ids, topic_references
from labeling.screens.filing import prefilled, task_data
from labeling.tasks import (
    Pushed,
    add,
    is_current,
    one_per_candidate,
    predict,
    prediction,
    priorities,
    waiting_tasks,
)
from models.bulk import select_in
from models.label_studio import ReviewProject
from models.reports import ReportVersion
from models.steering import TopicChange
from models.tables import Report
from models.vocabulary import Screen


def push_filings(workspace: Workspace, studio: Studio, project: ReviewProject) -> Pushed:
    """Works from what the last `pull` saw. A skipped task stays for the other reviewers, and takes up no room."""
    waiting, room = waiting_tasks(workspace, Screen.FILING), workspace.settings.filing_queue
    tasks = one_per_candidate(workspace, waiting)
    skipped = {report for report, task in tasks.items() if task.skipped_at}
    uncertain, topics = _by_reference(workspace, room + len(skipped) if room else 0)
    queue, new = [], []
    for filing in uncertain:
        if room or filing.id in skipped:
            queue.append(filing)
            room -= filing.id not in skipped
    with workspace.database.read() as session:
        query = select(Report.name, Report.fingerprint)
        fingerprints = dict(select_in(session, query, col(Report.name), [filing.id for filing in queue]))
    places = priorities([task.priority if (task := tasks.get(filing.id)) else None for filing in queue])
    absent = {filing.id for filing in queue} - tasks.keys()
    tasks |= unarchive(workspace, studio, project, absent)
    for filing, place in zip(queue, places, strict=True):
        fingerprint = fingerprints.get(filing.id, "")
        wanted, data = prediction(prefilled(filing, topics, fingerprint), place), task_data(filing, topics, fingerprint)
        if (task := tasks.get(filing.id)) is None:
            new.append({"data": data, "predictions": [wanted]})
            continue
        if task.edition != data["edition"] or not is_current(task, wanted):
            predict(studio, [(task, wanted)])
        if task.edition != data["edition"]:
            with unless_missing():
                studio.sdk.tasks.update(task.id, data=data)
    add(studio, project, new)
    staying = {tasks[filing.id].id for filing in queue if filing.id in tasks}
    leaving = [task.id for task in waiting if task.id not in staying]
    archive(studio, leaving)
    return Pushed(waiting=sum(filing.id not in skipped for filing in queue), added=len(absent), removed=len(leaving))


def _by_reference(workspace: Workspace, limit: int) -> tuple[list[UncertainFiling], list[Relative]]:
    """Return the reports to check and the accepted topics, with references for the topics' ids."""
    filings, topics = workspace.steering.uncertain(limit=limit) if limit else [], workspace.steering.accepted()
    references = topic_references(workspace)
    return [
        replace(filing, topics=[replace(one, topic_id=references[one.topic_id]) for one in filing.topics])
        for filing in filings
    ], [replace(topic, id=references[topic.id]) for topic in topics]


def take_filings(workspace: Workspace, _: Screen, tasks: list[Json], pulled: Pulled) -> None:
    """Record these tasks' annotations. An edit replaces what one said before, and a deletion takes it back."""
    ids = topic_ids(workspace)
    for task in tasks:
        answers = {source_of(one): one for one in filter(is_human, task["annotations"])}
        for source, annotation in [*dict.fromkeys(deleted_annotations(task)).items(), *answers.items()]:
            try:
                with workspace.database.write() as session:
                    pulled.decisions += _take(session, ids, task, source, annotation)
            except InputError as error:
                pulled.notes.append(unusable(source, error))


def _take(session: Session, ids: dict[str, str], task: Json, source: str, annotation: Json | None) -> bool:
    own = select(TopicChange).where(col(TopicChange.source).startswith(f"{source}@", autoescape=True))
    earlier = session.exec(own.order_by(col(TopicChange.id))).all()
    version = f"{source}@{stamp(annotation['updated_at'])}" if annotation else ""
    # A restored backup can bring back what was since edited.
    if annotation and any((change.source or "") >= version for change in earlier):
        return False
    standing = [change for change in earlier if change.undone_by is None]
    for change in standing:
        undo(session, Author(annotation["author"] if annotation else change.reviewer, VIA), change.id)
    if annotation is None or annotation["was_cancelled"]:
        return bool(standing)
    report, fields = task["data"]["candidate"], fields_of(annotation)
    # The screen cuts a field's id at a `#`.
    if fields.get("suggestion", {}).get("id", report) not in (report, report.partition("#")[0]):
        raise InputError("It was made for another report, whose task had this id before.")
    shown = "".join(values_of(fields, "shown")).split()
    if shown and not _is_version_of(session, report, shown[0]):
        raise InputError(f"The report {report!r} that it was made for is gone.")
    # Without `shown`, as from the first release, only the suggested topics are known to have been on the screen.
    offered = shown[1:] or task["data"].get("suggested", [])
    # A topic may be unknown to a restored backup.
    ticked, asked = ([ids[one] for one in some if one in ids] for some in (values_of(fields, "topics"), offered))
    given = moment(annotation["updated_at"]) - task["clock_offset"]
    author = Author(annotation["author"], VIA)
    check_report(session, author, report, ticked, [*asked, *ticked], source=version, made_at=given)
    return True


def _is_version_of(session: Session, name: str, fingerprint: str) -> bool:
    """Return whether the report with this id has, or once had, this fingerprint."""
    query = select(Report.fingerprint, ReportVersion.fingerprint).outerjoin(ReportVersion).where(Report.name == name)
    return any(fingerprint in row for row in session.exec(query))
