"""The query parameters of the lists, which the routes and the pages share."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import AfterValidator, Field, model_validator

from api.web.parameters import LARGEST_NUMBER, Strict, Text
from curation.services.browser import PAGE
from curation.terms.options import TermFilters, TermKind
from models.vocabulary import Count, Kind, Shown, Status, Verdict

LONGEST_SHEET = 5000
_Id = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]
Search = Annotated[Text | None, Field(description="Words that must all be there, in any order, case or number.")]
BatchName = Annotated[Text | None, Field(description="A batch's name.")]
BatchOrNewest = Annotated[Text | None, Field(description="A batch's name. Default: the newest.")]
# Without the empty fields that a form sends.
Texts = Annotated[list[Text], AfterValidator(lambda given: [one for one in given if one.strip()])]
ReportId = Annotated[Text | None, Field(description="A report's id.")]


class Filter(Strict):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Drop blank values, since a form sends its empty fields too, and the spaces that come with a pasted id."""
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}


class Paging(Filter):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(PAGE, ge=1, le=1000)


class TermChoice(Filter):
    min_words: _Id | None = None
    max_words: _Id | None = None
    term_kind: TermKind | None = None
    min_count: _Id | None = Field(default=None, description="The fewest occurrences in all reports.")
    max_count: _Id | None = None
    site: Text | None = Field(default=None, description="A site whose reports have the term.")
    topic: Text | None = Field(default=None, description="The id or name of a topic whose reports have it.")
    language: Texts = Field(default=[], description="Only terms in this language, such as `fr`. Repeatable.")

    def arguments(self) -> dict[str, Any]:
        """Return the fields as a list of terms takes them, with this class's own gathered into `filters`."""
        given: dict[str, Any] = dict(self) | {"language": tuple(self.language)}
        filters = TermFilters(**{name.removeprefix("term_"): given.pop(name) for name in TermChoice.model_fields})
        return given | {"filters": filters}


class SheetFilter(TermChoice):
    kind: Kind = Kind.TERM
    search: Search = None
    batch: BatchName = None
    status: Status | None = None
    limit: int = Field(default=200, ge=1, le=LONGEST_SHEET)


class CandidateFilter(Paging):
    search: Search = None
    batch: BatchName = None
    status: Status | None = None
    recommended: bool = Field(False, description="Only those that the model recommends.")


class TermFilter(CandidateFilter, TermChoice):
    contexts: int = Field(0, ge=0, le=8, description="How many contexts each term comes with.")


class ReportChoice(Filter):
    search: Search = None
    batch: BatchName = None
    term: Text | None = Field(None, description="The id of a term that occurs in them.")
    topic: Text | None = Field(None, description="The id or name of a topic that they are in.")
    site: Text | None = Field(None, description="A site, with its units, or a group of sites.")
    asset: Text | None = None
    language: Text | None = Field(None, description="A code or a name, such as `fr`.")
    since: Text | None = Field(None, description="YYYY, YYYY-MM or YYYY-MM-DD.")
    until: Text | None = Field(None, description="Likewise, and taken in whole.")
    where: Texts = Field([], description="Conditions on columns, such as `status=open`. Also `!=`, `~`, `<` and `>`.")
    wording: Text | None = Field(None, description="A phrase, in which `*` is any text within a line.")
    show: Shown = Shown.COUNTED


class ReportFilter(ReportChoice, Paging):
    pass


class ReportTable(ReportFilter):
    column: Texts = Field([], description="The user's own columns to show.")


class DecisionFilter(Paging):
    kind: Kind | None = None
    verdict: list[Verdict] = Field([], description="May be given several times.")
    reviewer: Text | None = None
    batch: BatchName = None
    model: _Id | None = Field(None, description="The id of a model version that was trained on them.")
    first: _Id | None = Field(None, description="The lowest id.")
    last: _Id | None = Field(None, description="The highest id.")
    decisive: bool = Field(False, description="Only the one decision that each candidate has its status from.")


class CountFilter(Paging):
    reviewer: Text = ""
    count: Count = Count.DECISIONS
    other: Text | None = Field(None, description="The second reviewer, for `shared` and `disagreed`.")
    kind: Kind | None = None


class ModelFilter(Paging):
    kind: Kind | None = None


PagingQuery = Annotated[Paging, Query()]
CandidateQuery = Annotated[CandidateFilter, Query()]
SheetQuery = Annotated[SheetFilter, Query()]
TermQuery = Annotated[TermFilter, Query()]
ReportQuery = Annotated[ReportFilter, Query()]
DecisionQuery = Annotated[DecisionFilter, Query()]
CountQuery = Annotated[CountFilter, Query()]
ModelQuery = Annotated[ModelFilter, Query()]
