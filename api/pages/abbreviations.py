"""The page of abbreviations."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from api.http.abbreviations import AbbreviationQuery, import_abbreviations, list_abbreviations, remove_abbreviation_list
from api.pages.rendering import go_to, page
from api.web.parameters import IN_TURN, TheWorkspace
from curation.results import ImportedAbbreviations

router = APIRouter(prefix="/termbase/abbreviations")


@router.get("")
def abbreviations_page(request: Request, workspace: TheWorkspace, asked: AbbreviationQuery) -> Response:
    return _page(request, workspace, asked)


@router.post("", dependencies=[IN_TURN])
def abbreviations_form(
    request: Request,
    workspace: TheWorkspace,
    asked: AbbreviationQuery,
    imported: Annotated[ImportedAbbreviations, Depends(import_abbreviations)],
) -> Response:
    return _page(request, workspace, asked, imported=imported)


@router.post("/{list_id}/remove", dependencies=[IN_TURN, Depends(remove_abbreviation_list)])
def remove_list_form() -> Response:
    return go_to(router.prefix)


def _page(request: Request, workspace: TheWorkspace, asked: AbbreviationQuery, **more: object) -> Response:
    meanings, lists = list_abbreviations(workspace, asked), workspace.abbreviation_lists()
    return page(request, "termbase/abbreviations", asked=asked, meanings=meanings, lists=lists, **more)
