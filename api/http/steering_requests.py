"""What the routes and forms that steer topics take."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from api.web.filters import Filter, Paging
from api.web.parameters import Strict, Text

_Seeds = Annotated[list[Text], Field(max_length=200, description="Words and phrases.")]
_Topics = Annotated[list[Text], Field(max_length=1000, description="Their ids, or the names of accepted ones.")]
_Reports = Annotated[list[Text], Field(max_length=5000, description="The ids of reports.")]


class NewTopic(Strict):
    """A topic to create. Without examples, its name is a seed too."""

    name: Text
    seeds: _Seeds = Field(default=[])
    examples: _Reports = Field(default=[])
    excluding: _Seeds = Field(default=[], description="A report that mentions one of these is kept out.")


class TopicEdit(Strict):
    name: Text | None = None
    seeds: _Seeds | None = None
    excluding: _Seeds | None = None


class TopicMerge(Strict):
    """The topics to merge. The first that is accepted keeps its id."""

    topics: _Topics
    name: Text | None = None


class TopicSplit(Strict):
    """How to split a topic: into `parts` of similar reports, or into a part around each phrase of `by`."""

    parts: int = Field(2, ge=2, le=50)
    by: list[Text] = Field([], max_length=50)


class NewCheck(Strict):
    """A report, and all the topics that it is on. There may be none."""

    report: Text
    topics: _Topics


class NewFiling(Strict):
    reports: _Reports
    under: _Topics = Field(default=[])
    out_of: _Topics = Field(default=[])


class FacetEdit(Strict):
    """The facet is made with its first topic, and ends with its last."""

    name: Text
    add: _Topics = Field(default=[])
    remove: _Topics = Field(default=[])
    exclusive: bool | None = Field(None, description="Whether a report has at most one of its topics.")
    rename: Text | None = None


class ChangeFilter(Paging):
    topic: Text | None = Field(None, description="The id of a topic that they touched.")


class UncertainFilter(Filter):
    batch: Text | None = Field(None, description="The name of the batch to draw from. Default: all.")
    limit: int = Field(25, ge=1, le=1000)


ChangeQuery = Annotated[ChangeFilter, Query()]
UncertainQuery = Annotated[UncertainFilter, Query()]
