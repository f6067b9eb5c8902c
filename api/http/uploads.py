"""The form with which reports are uploaded, to the API and to the pages."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, File, Form, UploadFile

from api.http.parameters import Text, TheJobs
from api.jobs import Job
from curation import Workspace
from curation.files.sources import Upload
from curation.reports.intake import Preview
from curation.reports.options import HELP, SPLIT, DateOrder, ReadingOptions


@dataclass(frozen=True, slots=True)
class Uploaded:
    files: list[tuple[str, bytes]]
    batch: str | None
    options: ReadingOptions

    def preview(self, workspace: Workspace, limit: int) -> Preview:
        reading = workspace.intake.read([Upload.sent(*file) for file in self.files], self.options)
        return workspace.intake.preview(reading, self.batch, limit)


def _field(name: str, **rules: Any) -> Any:
    return Form(description=HELP[name], **rules)


EncodingField = Annotated[Text | None, _field("encoding")]


def _uploaded(
    files: Annotated[list[UploadFile], File(description="Of the kinds that `termtide ingest` reads.")],
    batch: Annotated[Text | None, _field("batch")] = None,
    text_column: Annotated[list[Text] | None, _field("text_column")] = None,
    id_column: Annotated[Text | None, _field("id_column")] = None,
    date_column: Annotated[Text | None, _field("date_column")] = None,
    site_column: Annotated[Text | None, _field("site_column")] = None,
    title_column: Annotated[Text | None, _field("title_column")] = None,
    date_order: Annotated[DateOrder | None, _field("date_order")] = None,
    sheet: Annotated[Text | None, _field("sheet")] = None,
    encoding: EncodingField = None,
    split: Annotated[str | None, _field("split", pattern=SPLIT)] = None,
    revise: Annotated[bool, _field("revise")] = False,
    skip_other_languages: Annotated[bool, _field("skip_other_languages")] = False,
) -> Uploaded:
    options = ReadingOptions(
        text_column=text_column or (),
        id_column=id_column,
        date_column=date_column,
        site_column=site_column,
        title_column=title_column,
        date_order=date_order,
        sheet=sheet,
        encoding=encoding,
        split=split,
        revise=revise,
        skip_other_languages=skip_other_languages,
    )
    return Uploaded([(file.filename or "", file.file.read()) for file in files], batch, options)


TheUpload = Annotated[Uploaded, Depends(_uploaded)]


def _start_ingest(jobs: TheJobs, uploaded: TheUpload) -> Job:
    return jobs.ingest(uploaded.files, uploaded.batch, uploaded.options)


StartedIngest = Annotated[Job, Depends(_start_ingest)]
