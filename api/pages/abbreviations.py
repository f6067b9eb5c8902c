"""The page of abbreviations."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from api.http.abbreviations import AbbreviationQuery, import_abbreviations, list_abbreviations
from api.http.parameters import IN_TURN, TheWorkspace
from api.pages.rendering import page
from curation.results import ImportedAbbreviations

router = APIRouter(prefix="/termbase/abbreviations")


@router.get("")
def abbreviations_page(request: Request, workspace: TheWorkspace, asked: AbbreviationQuery) -> Response:
    return page(request, "termbase/abbreviations", asked=asked, meanings=list_abbreviations(workspace, asked))


@router.post("", dependencies=[IN_TURN])
def abbreviations_form(
    request: Request,
    workspace: TheWorkspace,
    asked: AbbreviationQuery,
    imported: Annotated[ImportedAbbreviations, Depends(import_abbreviations)],
) -> Response:
    meanings = list_abbreviations(workspace, asked)
    return page(request, "termbase/abbreviations", asked=asked, meanings=meanings, imported=imported)
