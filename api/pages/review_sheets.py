"""The page for reviewing by spreadsheet."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from api.http.review_sheets import RecordedSheet
from api.pages.rendering import page
from api.web.filters import LONGEST_SHEET, SheetFilter
from api.web.parameters import IN_TURN, TheWorkspace
from curation import Kind, Workspace
from curation.results import Recorded

router = APIRouter()


@router.get("/review-sheet")
def review_sheet_page(request: Request, workspace: TheWorkspace, kind: Kind = Kind.TERM) -> Response:
    return _page(request, workspace, kind, None)


@router.post("/review-sheet", dependencies=[IN_TURN])
def review_sheet_form(
    request: Request, workspace: TheWorkspace, recorded: RecordedSheet, kind: Annotated[Kind, Form()] = Kind.TERM
) -> Response:
    return _page(request, workspace, kind, recorded)


def _page(request: Request, workspace: Workspace, kind: Kind, recorded: Recorded | None) -> Response:
    names = workspace.browse.batch_names()
    return page(
        request,
        "review-sheet",
        kind=kind,
        recorded=recorded,
        batch_names=names,
        languages=workspace.browse.term_languages() if kind is Kind.TERM else [],
        sheet=SheetFilter(),
        longest=LONGEST_SHEET,
    )
