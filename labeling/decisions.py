"""Bringing Label Studio's annotations into the workspace, each exactly once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlmodel import col, delete, or_, select

from curation import Answer, Workspace
from curation.errors import InputError
from curation.keeping.terms import bring_back
from labeling.annotations import (
    answer_sources,
    candidates_of,
    fields_of,
    is_human,
    read_answers,
    source_of,
    values_of,
    via,
)
from labeling.connection import UNANSWERED, Json, Studio, moment, unless_missing, where
from labeling.projects import MODEL_VERSION
from labeling.screens import sheet
from models.bulk import chunks
from models.columns import now
from models.label_studio import ReviewProject, ReviewTask
from models.tables import Decision
from models.vocabulary import Kind, Screen, Verdict

# A change can be committed, or reached by our paging, well after the time that it carries.
OVERLAP = timedelta(minutes=2)
RECEIPTS = "termtide_read"


@dataclass
class Pulled:
    decisions: int = 0
    notes: list[str] = field(default_factory=list)


def _take_decisions(workspace: Workspace, screen: Screen, tasks: list[Json], pulled: Pulled) -> None:
    answers: list[Answer] = []
    for task in tasks:
        answers += (news := list(_news(workspace, screen, task, pulled)))
        if news and screen.kind is Kind.TERM:
            _bring_back(workspace, screen, task, news)
    _record(workspace, sorted(answers, key=lambda answer: answer.decided_at or now()), pulled)


def pull(
    workspace: Workspace,
    studio: Studio,
    project: ReviewProject,
    take: Callable[[Workspace, Screen, list[Json], Pulled], None] = _take_decisions,
) -> Pulled:
    """Has what changed recorded by `take`, and only then remembers having seen it."""
    pulled = Pulled()
    changed, newest = _changed_tasks(workspace, studio, project)
    for ids in chunks(changed, 100):
        tasks = list(studio.tasks(project.id, ids=ids))
        ours = [task for task in tasks if candidates_of(project.screen, task)]
        for task in ours:
            _leave_receipts(studio, task)
        take(workspace, project.screen, ours, pulled)
        with workspace.database.write() as session:
            session.exec(
                delete(ReviewTask).where(col(ReviewTask.screen) == project.screen, col(ReviewTask.id).in_(ids))
            )
            session.add_all(_as_seen(project.screen, task) for task in tasks)
    if newest > project.read_until:
        project.read_until = newest
        with workspace.database.write() as session:
            session.merge(project)
    return pulled


def _changed_tasks(workspace: Workspace, studio: Studio, project: ReviewProject) -> tuple[list[int], datetime]:
    """Lists only recent and waiting tasks, so a poll costs the same however many were answered."""
    since = project.read_until - OVERLAP
    listed = {
        task["id"]: moment(task["updated_at"])
        for conditions in (
            [UNANSWERED],
            [where("updated_at", "greater", since), where("total_annotations", "greater", 0)],
        )
        for task in studio.tasks(project.id, *conditions, fields="task_only", include="id,updated_at")
    }
    with workspace.database.read() as session:
        of_interest = or_(col(ReviewTask.waiting), col(ReviewTask.updated_at) > since)
        rows = session.exec(select(ReviewTask).where(ReviewTask.screen == project.screen, of_interest))
        seen = {row.id: row.updated_at for row in rows}
    changed = sorted(task for task in listed.keys() | seen.keys() if listed.get(task) != seen.get(task))
    return changed, max([project.read_until, *listed.values()])


def _leave_receipts(studio: Studio, task: Json) -> None:
    """Notes on the task which annotations it has had, before any of them is recorded.

    A deleted annotation leaves its receipt behind. One lost with a restore from backup takes its receipt along.
    """
    present = {source_of(annotation) for annotation in filter(is_human, task["annotations"])}
    if not present <= _receipts(task):
        with unless_missing():
            meta = (task["meta"] or {}) | {RECEIPTS: sorted(present | _receipts(task))}
            studio.sdk.tasks.update(task["id"], meta=meta)


def _receipts(task: Json) -> set[str]:
    return set((task["meta"] or {}).get(RECEIPTS, []))


def deleted_annotations(task: Json) -> list[str]:
    # An annotation whose author's login was deleted has no editor either, but it was not taken back.
    return sorted(_receipts(task) - set(map(source_of, task["annotations"])))


def _news(workspace: Workspace, screen: Screen, task: Json, pulled: Pulled) -> Iterator[Answer]:
    for annotation in filter(is_human, task["annotations"]):
        stored = _latest_decisions(workspace, answer_sources(screen, task, source_of(annotation)))
        # A restored backup can bring back what was since edited or deleted.
        known = {source for source, row in stored.items() if moment(annotation["updated_at"]) <= row.decided_at}
        try:
            yield from (answer for answer in read_answers(screen, task, annotation) if answer.source not in known)
        except InputError as error:
            pulled.notes.append(unusable(source_of(annotation), error))
    for receipt in deleted_annotations(task):
        candidates = answer_sources(screen, task, receipt)
        for source, decision in _latest_decisions(workspace, candidates).items():
            yield Answer(
                kind=screen.kind,
                candidate=candidates[source],
                verdict=Verdict.WITHDRAW,
                reviewer=decision.reviewer,
                via=via(screen),
                source=source,
                decided_at=max(moment(task["updated_at"]), decision.decided_at),
            )


def _bring_back(workspace: Workspace, screen: Screen, task: Json, answers: list[Answer]) -> None:
    """A term goes with its last report, but an answer that was given before then must still count."""
    data, judged = task["data"], {answer.candidate for answer in answers if answer.verdict is not Verdict.SKIP}
    shown = sheet.terms_in(data) if screen is Screen.QUICK else {data["candidate"]: str(data.get("subject"))}
    bring_back(workspace.database, {id_: text for id_, text in shown.items() if id_ in judged})


def _latest_decisions(workspace: Workspace, sources: Iterable[str]) -> dict[str, Decision]:
    with workspace.database.read() as session:
        rows = session.exec(select(Decision).where(col(Decision.source).in_(list(sources))).order_by(col(Decision.id)))
        return {row.source: row for row in rows}


def _record(workspace: Workspace, answers: list[Answer], pulled: Pulled) -> None:
    if not answers:
        return
    try:
        recorded = workspace.record(answers)
    except InputError as error:
        if len(answers) == 1:
            pulled.notes.append(unusable(answers[0].source, error))
        else:
            for answer in answers:
                _record(workspace, [answer], pulled)
    else:
        pulled.decisions += recorded.new
        pulled.notes += [f"Reviewers disagree about {candidate}." for candidate in recorded.disputed]


def unusable(source: str | None, error: InputError) -> str:
    return f"The annotation {source} was not recorded. {error}"


def _as_seen(screen: Screen, task: Json) -> ReviewTask:
    skips = [moment(annotation["created_at"]) for annotation in task["annotations"] if annotation["was_cancelled"]]
    prediction: Json = next((p for p in task["predictions"] if p["model_version"] == MODEL_VERSION), {})
    return ReviewTask(
        screen=screen,
        id=task["id"],
        candidates=candidates_of(screen, task),
        created_at=moment(task["created_at"]),
        updated_at=moment(task["updated_at"]),
        waiting=len(skips) == len(task["annotations"]),
        skipped_at=max(skips, default=None),
        edition=str(task["data"].get("edition")),
        prediction_id=prediction.get("id"),
        priority=prediction.get("score"),
        suggestion=" ".join(values_of(fields_of(prediction), "suggestion")),
    )
