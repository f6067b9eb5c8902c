"""Studies of the topics as jobs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlmodel import col, delete

from api.jobs import records
from curation import Workspace
from curation.files.sources import Upload
from curation.insight.questions import QUESTIONS, Quality, Question
from curation.progress import Progress
from models.jobs import JobFile, JobKind

REFERENCE, GENERAL_LANGUAGE = "reference corpus", "general language"


def study_name(question: Question[Any] | type[Question[Any]]) -> str:
    return f"topic {question.kind}"


def ask(workspace: Workspace, question: Question[Any]) -> records.Job:
    """What is wrong with the question is said now, and not by a job that fails."""
    workspace.insight.stored(question)
    return records.ask_for_study(workspace.database, study_name(question), question.model_dump(mode="json"))


def ask_with_corpus(workspace: Workspace, study: str, uploads: Sequence[Upload], text_column: str) -> records.Job:
    with workspace.database.write() as session:
        record = records.add(session, JobKind.STUDY, study=study)
        record.arguments = {"job_id": record.id, "text_column": text_column}
        return records.attach(session, record, uploads)


def _study(kind: type[Question[Any]], workspace: Workspace, progress: Progress, **options: Any) -> str:
    progress("Studying the topics", 0, 0)
    workspace.insight.study(kind.of(**options))
    return "It is ready under Insight."


def _reference(workspace: Workspace, progress: Progress, job_id: str, text_column: str) -> str:
    progress("Reading the files", 0, 0)
    notes = []
    if uploads := records.attached(workspace.database, job_id):
        notes = workspace.insight.set_reference(uploads, text_column)
        _drop_files(workspace, job_id)
    return records.storable(" ".join([*notes, _study(Quality, workspace, progress, reference=True)]))


def _general_language(workspace: Workspace, progress: Progress, job_id: str, text_column: str) -> str:
    progress("Counting the words", 0, 0)
    if uploads := records.attached(workspace.database, job_id):
        workspace.set_reference(uploads, text_column)
        _drop_files(workspace, job_id)
    return "It serves from the next batch on."


def _drop_files(workspace: Workspace, job_id: str) -> None:
    with workspace.database.write() as session:
        session.exec(delete(JobFile).where(col(JobFile.job_id) == job_id))


TOPIC_STUDIES: dict[str, Callable[..., str]] = {
    REFERENCE: _reference,
    GENERAL_LANGUAGE: _general_language,
    **{study_name(kind): partial(_study, kind) for kind in QUESTIONS},
}
