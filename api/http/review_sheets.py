"""Routes for reviewing by spreadsheet."""

from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Response, UploadFile

from api.http.uploads import EncodingField, sent
from api.web.filters import SheetQuery
from api.web.parameters import IN_TURN, TheCaller, TheJobs, TheWorkspace
from curation import InputError, Kind
from curation.files.spreadsheets import XLSX
from curation.results import Recorded
from curation.review.decision_files import CONTEXTS, EXAMPLES, review_sheet, topic_sheet
from curation.terms.options import ANY_TERM

router = APIRouter(tags=["learning"])


@router.get("/review-sheet", response_class=Response, responses={200: {"content": {XLSX: {}}}})
def get_review_sheet(workspace: TheWorkspace, asked: SheetQuery) -> Response:
    """Download a workbook of terms or topics, with quotes and a drop-down for the decision, in review order."""
    which = asked.arguments()
    if which.pop("kind") is Kind.TOPIC:
        if which.pop("filters") != ANY_TERM:
            raise InputError("Only terms are filtered by language, length, kind, frequency, site or topic.")
        sheet = topic_sheet(workspace.topics(**which, examples=EXAMPLES))
    else:
        sheet = review_sheet(workspace.terms(**which, contexts=CONTEXTS))
    return Response(
        sheet, media_type=XLSX, headers={"Content-Disposition": f'attachment; filename="{asked.kind}s.xlsx"'}
    )


def record_sheet(
    workspace: TheWorkspace,
    jobs: TheJobs,
    caller: TheCaller,
    file: Annotated[UploadFile, File(description="A table of decisions, as `termtide terms decide` reads it.")],
    kind: Annotated[Kind, Form()] = Kind.TERM,
    encoding: EncodingField = None,
) -> Recorded:
    recorded = workspace.decide(kind, sent(file), caller.email, encoding=encoding)
    if recorded.new:
        jobs.decided()
    return recorded


RecordedSheet = Annotated[Recorded, Depends(record_sheet)]


@router.post("/review-sheet", dependencies=[IN_TURN])
def post_review_sheet(recorded: RecordedSheet) -> Recorded:
    """Record a table of decisions: all of them, or none if a row is unusable.

    Posting the same again changes nothing.
    """
    return recorded
