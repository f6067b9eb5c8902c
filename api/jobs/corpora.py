"""Jobs that read an uploaded reference corpus: one to measure topics against, and one of general language for terms."""

from collections.abc import Sequence

from sqlmodel import col, delete

from api.jobs import records
from api.jobs.insight import study
from curation import Workspace
from curation.files.sources import Upload
from curation.insight.questions import Quality
from curation.messages import Progress
from models.jobs import JobFile, JobKind, JobRecord

REFERENCE, GENERAL_LANGUAGE = "reference corpus", "general language"


def ask_with_corpus(workspace: Workspace, name: str, uploads: Sequence[Upload], text_column: str) -> records.Job:
    with workspace.database.write() as session:
        record = records.add(session, JobKind.STUDY, study=name)
        record.arguments = {"job_id": record.id, "text_column": text_column}
        return records.attach(session, record, uploads)


def reference(workspace: Workspace, progress: Progress, job_id: str, text_column: str) -> str:
    progress("Reading the files", 0, 0)
    notes = []
    if uploads := records.attached(workspace.database, job_id):
        notes = workspace.insight.set_reference(uploads, text_column)
        _drop_files(workspace, job_id)
    return records.storable(" ".join([*notes, study(Quality, workspace, progress, reference=True)]))


def general_language(workspace: Workspace, progress: Progress, job_id: str, text_column: str) -> str:
    progress("Counting the words", 0, 0)
    if uploads := records.attached(workspace.database, job_id):
        workspace.set_reference(uploads, text_column)
        _drop_files(workspace, job_id)
    return "It will be used from the next batch on."


def _drop_files(workspace: Workspace, job_id: str) -> None:
    with workspace.database.write() as session:
        session.exec(delete(JobFile).where(col(JobFile.job_id) == job_id))
        session.get_one(JobRecord, job_id).stored = "The corpus was read."
