"""The forms that change the termbase."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import BaseModel, Field, field_validator

from api.http.termbase import TheEditor, resolve_conflict
from api.http.termbase_requests import Answering, ChangeNumber, Merging, Offset, Prose, Resolving, Splitting, TermChange
from api.pages.rendering import go_to, link
from api.web.parameters import IN_TURN, FormText, Text, TheJobs, TheWorkspace, Via
from curation.termbase.requests import Edit, Reply, TermEdit
from curation.termbase.results import Changed

router = APIRouter(prefix="/termbase", dependencies=[IN_TURN])


class _TermForm(TermChange):
    concept: Text
    version: ChangeNumber | None = None

    @field_validator("status", "type", "part_of_speech", mode="before")
    @classmethod
    def _blank_as_none(cls, value: Any) -> Any:
        return value or None


class _ConceptForm(BaseModel):
    """An edit of a concept. A field that is sent empty clears its value, and one that is not sent leaves it."""

    concept: Text
    version: ChangeNumber | None = None
    definition: Prose | None = None
    definition_source: Text | None = None
    language: Text | None = None
    subject_field: Text | None = None
    notes: list[Prose] | None = Field(None, max_length=200)
    broader: list[Text] | None = Field(None, max_length=200)


class _AnswerForm(Answering):
    """With an `offset`, the answer was given in the queue for enriching."""

    offset: Offset | None = None
    back: Annotated[str, Field(max_length=10_000)] = "/termbase"


async def _emptied(request: Request) -> dict[str, str]:
    """Return the fields that were sent empty, which FastAPI takes for missing."""
    form = await request.form()
    return {name: "" for name in ("definition", "definition_source", "subject_field") if form.get(name) == ""}


@router.post("/add")
def add_concept_form(editor: TheEditor, term: FormText, language: FormText = "") -> Response:
    return _go_to_concept(editor.add(Edit([TermEdit(term, language or None)])))


@router.post("/edit")
def edit_concept_form(
    editor: TheEditor, asked: Annotated[_ConceptForm, Form()], emptied: Annotated[dict[str, str], Depends(_emptied)]
) -> Response:
    return _go_to_concept(
        editor.edit(asked.concept, Edit(**asked.model_copy(update=emptied).model_dump(exclude={"concept"})))
    )


@router.post("/term")
def edit_term_form(editor: TheEditor, asked: Annotated[_TermForm, Form()]) -> Response:
    term = TermEdit(**asked.model_dump(exclude={"concept", "version"}))
    return _go_to_concept(editor.edit(asked.concept, Edit([term], version=asked.version)))


@router.post("/answer")
def answer_suggestion_form(editor: TheEditor, asked: Annotated[_AnswerForm, Form()]) -> Response:
    concept = editor.answer(asked.concept, asked.suggestion, asked.reply, seen=asked.seen).concept
    if asked.offset is None:
        return go_to(asked.back)
    last = {} if asked.reply is Reply.WITHDRAW else {"concept": concept, "answered": asked.suggestion}
    return go_to(link("/termbase/enrich", offset=asked.offset, **last))


@router.post("/merge")
def merge_concepts_form(editor: TheEditor, asked: Annotated[Merging, Form()]) -> Response:
    return _go_to_concept(editor.merge(asked.concepts))


@router.post("/split")
def split_concept_form(editor: TheEditor, asked: Annotated[Splitting, Form()]) -> Response:
    return _go_to_concept(editor.split(asked.concept, asked.terms, asked.shared))


@router.post("/remove")
def remove_concept_form(editor: TheEditor, concept: FormText) -> Response:
    editor.remove(concept)
    return go_to("/termbase/history")


@router.post("/resolve")
def resolve_conflict_form(editor: TheEditor, jobs: TheJobs, via: Via, asked: Annotated[Resolving, Form()]) -> Response:
    resolve_conflict(editor, jobs, via, asked)
    return go_to("/termbase/conflicts")


@router.post("/undo")
def undo_termbase_form(
    workspace: TheWorkspace, editor: TheEditor, change: Annotated[ChangeNumber, Form()], concept: FormText = ""
) -> Response:
    editor.undo(change)
    return go_to(link("/termbase/concepts", concept) if workspace.termbase.has(concept) else "/termbase/history")


def _go_to_concept(changed: Changed) -> Response:
    return go_to(link("/termbase/concepts", changed.concept))
