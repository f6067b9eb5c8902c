"""Routes for summaries and answers."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from api.jobs.client import Job
from api.web.filters import BatchName, Paging, ReportId
from api.web.parameters import IN_TURN, Strict, Text, TheJobs, TheTopic, TheWorkspace
from curation.results import Page
from curation.summaries.requests import Summary, TopicSummary

router = APIRouter(tags=["summaries and answers"])
_MOST_NAMED = 1000


class ChosenReports(Strict):
    """The reports that match all the filters given."""

    reports: list[Text] = Field([], max_length=_MOST_NAMED, description="Their ids.")
    batch: BatchName = None
    topic: Text | None = Field(None, description="A topic's id or name. Its most typical reports come first.")


class Wording(Strict):
    generated: bool = Field(False, description="Lets a model write the text, in place of quoting it.")


class NewGists(ChosenReports, Wording):
    question: Text | None = Field(None, description="Without one, each report is summarised.")
    limit: int | None = Field(None, ge=1, le=10**9, description="The most reports.")


class ReportScope(Paging):
    report: ReportId = None
    batch: BatchName = None
    topic: Text | None = Field(None, description="A topic's id or name.")


class GistFilter(ReportScope):
    question: Text | None = Field(None, description="Only the answers to this question.")
    summaries: bool = Field(False, description="Only summaries.")


GistQuery = Annotated[GistFilter, Query()]


@router.get("/gists")
def list_gists(workspace: TheWorkspace, asked: GistQuery) -> Page[Summary]:
    """List the stored summaries and answers, newest first."""
    return workspace.gists.stored(**dict(asked))


@router.post("/gists", status_code=202, dependencies=[IN_TURN])
def make_gists(workspace: TheWorkspace, jobs: TheJobs, wanted: NewGists) -> Job:
    """Start a job that makes the summaries or answers that are not stored yet."""
    workspace.gists.check(wanted.question, reports=wanted.reports, batch=wanted.batch, topic=wanted.topic)
    return jobs.study("summaries" if wanted.question is None else "answers", **dict(wanted))


@router.get("/topics/{topic_id}/summaries")
def get_topic_summaries(workspace: TheWorkspace, topic: TheTopic) -> list[TopicSummary]:
    """Get a topic's stored summaries: the quoted one, then the generated one."""
    return workspace.gists.topic_summaries(topic.id)


@router.post("/topics/{topic_id}/summaries", status_code=202, dependencies=[IN_TURN])
def summarise_topic(jobs: TheJobs, topic: TheTopic, wording: Wording) -> Job:
    """Start a job that summarises a topic."""
    return jobs.study("topic summary", topic=topic.id, generated=wording.generated)
