"""What the termbase's routes and forms take."""

from typing import Annotated

from fastapi import Query
from pydantic import Field, StringConstraints

from api.web.filters import BatchOrNewest, Paging
from api.web.parameters import LARGEST_NUMBER, NO_NUL, Strict, Text
from curation.termbase.entries import PartOfSpeech, TermType
from curation.termbase.requests import Edit, Form, GapKind, Reply, Side, TermEdit
from models.vocabulary import TermStatus

Prose = Annotated[str, StringConstraints(max_length=30_000, pattern=NO_NUL)]
ChangeNumber = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]
_Concept = Annotated[Text, Field(description="A concept's id, or a term that only it has.")]
_Texts = Annotated[list[Text], Field(max_length=200)]
_Notes = Annotated[list[Prose] | None, Field(max_length=200, description="They replace those that it has.")]


class TermChange(Strict):
    """A change to a term, which is added if the concept has no such term. What is left out stays as it is."""

    text: Text
    language: Text | None = Field(None, description="Default: the one that the concept has the text in, or its own.")
    new_text: Text | None = None
    status: TermStatus | None = Field(None, description="A new preferred term makes the old one admitted.")
    type: TermType | None = None
    part_of_speech: PartOfSpeech | None = None
    notes: _Notes = None
    context: Prose | None = Field(None, description="It is added to the others.")
    context_source: Text | None = None
    remove: bool = False


class ConceptChange(Strict):
    """A change to a concept. What is left out stays as it is, and what is empty is cleared."""

    terms: list[TermChange] = Field([], max_length=200)
    definition: Prose | None = None
    definition_source: Text | None = Field(None, description="For a report's sentence: `Report ID`.")
    language: Text | None = Field(None, description="The definition's. Default: the concept's own.")
    subject_field: Text | None = None
    notes: _Notes = None
    broader: _Texts | None = Field(None, description="Concepts' ids or terms. They replace those that it has.")
    version: ChangeNumber | None = Field(None, description="With it, a concept that has changed since is refused.")

    def edit(self) -> Edit:
        return Edit([TermEdit(**dict(term)) for term in self.terms], **self.model_dump(exclude={"terms"}))


class Merging(Strict):
    concepts: _Texts = Field(description="Ids or terms. The first keeps its id.")


class Splitting(Strict):
    concept: _Concept
    terms: _Texts = Field([], description="Those that go to the new concept.")
    shared: _Texts = Field([], description="Those that have both meanings.")


class Resolving(Strict):
    term: Text = Field(description="The id or the spelling of a term that has a conflict.")
    keep: Side = Field(description="The side that is right. The other is changed.")


class Undoing(Strict):
    change: ChangeNumber | None = Field(None, description="Default: the caller's latest.")


class Answering(Strict):
    concept: _Concept
    suggestion: Text = Field(description="A suggestion's id.")
    reply: Reply
    seen: ChangeNumber | None = Field(None, description="With it, a concept changed since that version is refused.")


class GapFilter(Paging):
    kind: GapKind = GapKind.NO_DEFINITION
    language: Text | None = Field(None, description="Only the gaps in this language, other than of definitions.")


class ConceptFilter(Paging):
    search: Text | None = Field(None, description="Words, or parts of them, in a term of any language.")
    subject_field: Text | None = None
    deprecated: bool = Field(False, description="Only those with a deprecated or superseded term.")
    change: ChangeNumber | None = Field(None, description="Only those that this change touched.")


class HistoryFilter(Paging):
    concept: Text | None = Field(None, description="Only this concept's changes, with their `differences`.")


class ConcordanceFilter(Paging):
    term: Text = Field("", description="Any word or phrase.")
    language: Text | None = Field(None, description="Default: the one whose reports use it most.")
    batch: Text | None = Field(None, description="Only this batch's lines.")


class CheckFilter(Paging):
    batch: BatchOrNewest = None


class Exporting(Strict):
    format: Form = Form.TBX
    contexts: int = Field(0, ge=0, le=8, description="Contexts for each term. With 0, no report is quoted at all.")
    base: Text | None = Field(None, description="The start of SKOS concepts' IRIs. It is never fetched.")
    languages: Text = Field("", description="A glossary's languages, such as en,de, or spaCy's one.")


GapQuery = Annotated[GapFilter, Query()]
Offset = Annotated[int, Field(ge=0, le=10**9)]
ConceptQuery = Annotated[ConceptFilter, Query()]
HistoryQuery = Annotated[HistoryFilter, Query()]
ConcordanceQuery = Annotated[ConcordanceFilter, Query()]
CheckQuery = Annotated[CheckFilter, Query()]
ExportQuery = Annotated[Exporting, Query()]
