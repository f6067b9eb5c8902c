"""Routes for abbreviations."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Query, UploadFile
from pydantic import Field

from api.http.uploads import EncodingField, sent
from api.web.filters import Paging
from api.web.parameters import IN_TURN, Number, Text, TheCaller, TheWorkspace
from curation.results import Abbreviation, ImportedAbbreviations, ImportedList, Page, page_of

router = APIRouter(tags=["abbreviations"])


class AbbreviationFilter(Paging):
    search: Text | None = Field(None, description="Words, or parts of them, in either form.")
    term: Text | None = Field(None, description="The id of a term that is one of the forms.")


AbbreviationQuery = Annotated[AbbreviationFilter, Query()]


@router.get("/abbreviations")
def list_abbreviations(workspace: TheWorkspace, asked: AbbreviationQuery) -> Page[Abbreviation]:
    """List the abbreviations alphabetically, with a row for each meaning."""
    return page_of(workspace.abbreviations(term=asked.term, search=asked.search), asked.offset, asked.limit)


@router.post("/abbreviations", dependencies=[IN_TURN])
def import_abbreviations(
    workspace: TheWorkspace,
    caller: TheCaller,
    file: Annotated[UploadFile, File(description="A CSV, TSV, XLSX or JSONL table, with one meaning a row.")],
    short_column: Annotated[Text | None, Form(description="The abbreviations' column, if it is unclear.")] = None,
    long_column: Annotated[Text | None, Form(description="The long forms' column, if it is unclear.")] = None,
    encoding: EncodingField = None,
) -> ImportedAbbreviations:
    """Import a list of abbreviations: all of its rows, or none if one is unusable.

    Posting the same again changes nothing.
    """
    return workspace.import_abbreviations(sent(file), short_column, long_column, encoding, caller.email)


@router.get("/abbreviation-lists")
def list_abbreviation_lists(workspace: TheWorkspace) -> list[ImportedList]:
    """List the imported lists, newest first."""
    return workspace.abbreviation_lists()


@router.delete("/abbreviation-lists/{list_id}", status_code=204, dependencies=[IN_TURN])
def remove_abbreviation_list(workspace: TheWorkspace, caller: TheCaller, list_id: Number) -> None:
    """Remove an imported list. A meaning that a report or another list also has stays."""
    workspace.remove_abbreviation_list(list_id, caller.email)
