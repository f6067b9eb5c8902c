"""Uploaded files, and the form that brings reports to the API and to the pages."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import Depends, File, Form, UploadFile

from api.jobs.client import Job
from api.jobs.records import role_for
from api.reading_options import spread_options
from api.web.gate import check_role
from api.web.parameters import Text, TheCaller, TheJobs
from curation import Workspace
from curation.files.sources import Upload
from curation.reports.options import AS_FOUND, HELP, ReadingOptions
from curation.services.intake import Preview


@dataclass(frozen=True, slots=True)
class Uploaded:
    files: list[tuple[str, bytes]]
    batch: str | None
    options: ReadingOptions

    def preview(self, workspace: Workspace, limit: int) -> Preview:
        reading = workspace.intake.read([Upload.sent(*file) for file in self.files], self.options)
        return workspace.intake.preview(reading, self.batch, limit)


def sent(file: UploadFile) -> Upload:
    return Upload.sent(file.filename or "", file.file.read())


def _field(name: str) -> Any:
    return Form(description=HELP[name])


EncodingField = Annotated[Text | None, _field("encoding")]
FilesField = Annotated[list[UploadFile], File(description="Of the kinds that `termtide ingest` reads.")]
TextColumnField = Annotated[Text, Form(description="The column that holds each text. Default: found.")]


@spread_options(_field, Text)
def _uploaded(
    caller: TheCaller,
    files: FilesField,
    batch: Annotated[Text | None, _field("batch")] = None,
    options: ReadingOptions = AS_FOUND,
) -> Uploaded:
    check_role(caller, role_for(None, asdict(options)))
    return Uploaded([(file.filename or "", file.file.read()) for file in files], batch, options)


TheUpload = Annotated[Uploaded, Depends(_uploaded)]


def _start_ingest(jobs: TheJobs, uploaded: TheUpload) -> Job:
    return jobs.ingest(uploaded.files, uploaded.batch, uploaded.options)


StartedIngest = Annotated[Job, Depends(_start_ingest)]
