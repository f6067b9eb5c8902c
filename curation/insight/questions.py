"""The questions that can be asked about the topics. An answer takes models or time, so it is stored as a study."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from curation.errors import InputError
from curation.insight import findings
from models.vocabulary import Naming, Refinement, Status

Words = Annotated[str, StringConstraints(max_length=1000, pattern=r"^[^\x00]*$")]
_Lines = Annotated[str, StringConstraints(max_length=10_000, pattern=r"^[^\x00]*$")]
_Number = Annotated[int, Field(ge=1, le=10**6)]
_Topic = Annotated[Words | None, Field(description="The id of one topic. Default: all.")]
By = Annotated[
    Words | None,
    Field(description="month, quarter, year, batch, site, or another column. Default: periods that suit the dates."),
]
Which = Annotated[Status | None, Field(description="accepted or pending. Default: accepted, if any topic is.")]


class Question[T](BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    kind: ClassVar[str]
    answer: ClassVar[Any]

    status: Which = None

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Build a question from options, raising an `InputError` that is fit for a user if they are invalid."""
        try:
            return cls(**options)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(": ".join([*map(str, problem["loc"][:1]), problem["msg"]]) + ".") from None

    @property
    def subject(self) -> str | None:
        """Return the topic that the question is about, if it names one."""
        return getattr(self, "topic", None)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Drop empty values, since a form sends its empty fields too."""
        return {name: value for name, value in given.items() if value != ""} if isinstance(given, dict) else given


class Hierarchy(Question[list[findings.Branch]]):
    """The topics as a tree, from its root downwards."""

    kind, answer = "hierarchy", list[findings.Branch]


class Reduction(Question[findings.Proposal]):
    """Merges that would leave fewer topics. With neither option, HDBSCAN merges those that cluster together."""

    kind, answer = "reduction", findings.Proposal

    min_size: _Number | None = Field(default=None, description="Merge until every topic has this many reports.")
    number: _Number | None = Field(default=None, description="Merge until this many topics are left.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.min_size and self.number:
            raise PydanticCustomError("options", "Give a minimum size or a number of topics, not both")
        return self


class Keywords(Question[list[findings.RefinedKeywords]]):
    """Keywords from the reports that each topic has now."""

    kind, answer = "keywords", list[findings.RefinedKeywords]

    topic: _Topic = None
    method: Refinement | None = Field(default=None, description="Default: all four.")


class Names(Question[list[findings.SuggestedName]]):
    """Suggested names, best first."""

    kind, answer = "names", list[findings.SuggestedName]

    topic: _Topic = None
    method: Naming = Naming.TERMS
    labels: list[_Lines] = Field(default=[], max_length=500, description="What zero-shot chooses among.")

    @model_validator(mode="after")
    def _has_labels(self) -> Self:
        if self.method is Naming.ZERO_SHOT and len(self.choices) <= 1:
            raise PydanticCustomError("options", "Zero-shot naming needs two or more labels to choose among")
        return self

    @property
    def choices(self) -> list[str]:
        """Return the distinct labels, taking each line as one."""
        return list(dict.fromkeys(filter(None, (line.strip() for text in self.labels for line in text.splitlines()))))


class Quality(Question[findings.Assessment]):
    """The diversity and coherence of the keywords that topics are shown with."""

    kind, answer = "quality", findings.Assessment

    reference: bool = Field(default=False, description="Measure coherence on the reference corpus, not on the reports.")


class Wording(Question[findings.Wordings]):
    """How a topic's keywords differ by period or class."""

    kind, answer = "wording", findings.Wordings

    topic: Words = Field(description="The topic's id or name.")
    by: By = None


class Distribution(Question[list[findings.TopicShare]]):
    """How much of a report is about each topic, largest share first."""

    kind, answer = "distribution", list[findings.TopicShare]

    report: Words | None = Field(default=None, description="The id of a report.")
    batch: Words | None = Field(default=None, description="A batch's name, for all of its reports.")

    @model_validator(mode="after")
    def _has_reports(self) -> Self:
        if (self.report is None) == (self.batch is None):
            raise PydanticCustomError("options", "Give either a report or a batch")
        return self


class Map(Question[list[findings.Point]]):
    """Reports on a plane, near those that they resemble. Of a large workspace, an even sample."""

    kind, answer = "map", list[findings.Point]


QUESTIONS: list[type[Question[Any]]] = [Hierarchy, Reduction, Keywords, Names, Quality, Wording, Distribution, Map]
