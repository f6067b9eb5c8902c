"""The page of summaries and answers, and what the pages of a report and of a topic show of the text tools."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from api.http.summaries import GistQuery, NewGists, Wording, make_gists, summarise_topic
from api.jobs.client import Jobs
from api.pages.rendering import go_to, link, page
from api.web.parameters import IN_TURN, TheJobs, TheTopic, TheWorkspace
from curation import Workspace

router = APIRouter()
_SHOWN = 20


def tools_of_report(workspace: Workspace, jobs: Jobs, report_id: str) -> dict[str, Any]:
    return {
        "jobs": jobs.open_studies("summaries", "answers", "entities", reports=[report_id]),
        "gists": workspace.gists.stored(report=report_id, limit=_SHOWN),
        "entities": workspace.entities.named(report=report_id, limit=_SHOWN),
        "coverage": workspace.entities.coverage(report=report_id),
        "categories": workspace.categories.classified(report=report_id).items,
    }


def tools_of_topic(workspace: Workspace, jobs: Jobs, topic_id: str) -> dict[str, Any]:
    return {
        "jobs": jobs.open_studies("topic summary", "answers", "entities", topic=topic_id),
        "summaries": workspace.gists.topic_summaries(topic_id),
        "questions": workspace.gists.questions(topic_id),
        "entities": workspace.entities.named(topic=topic_id, limit=_SHOWN),
        "coverage": workspace.entities.coverage(topic=topic_id),
    }


@router.get("/tools")
def gists_page(request: Request, workspace: TheWorkspace, jobs: TheJobs, asked: GistQuery) -> Response:
    return page(
        request,
        "tools/summaries",
        asked=asked,
        gists=workspace.gists.stored(**dict(asked)),
        questions=workspace.gists.questions()[:_SHOWN],
        topic=asked.topic and workspace.topic(asked.topic, examples=0),
        batch_names=workspace.browse.batch_names(),
        jobs=jobs.open_studies("summaries", "answers"),
    )


@router.post("/tools/gists", dependencies=[IN_TURN])
def gists_form(workspace: TheWorkspace, jobs: TheJobs, wanted: Annotated[NewGists, Form()]) -> Response:
    wanted.question = " ".join((wanted.question or "").split()) or None
    make_gists(workspace, jobs, wanted)
    if len(wanted.reports) == 1:
        return go_to(link("/reports", *wanted.reports))
    chosen = {"batch": wanted.batch, "topic": wanted.topic}
    return go_to(link("/tools", question=wanted.question, summaries=not wanted.question, **chosen))


@router.post("/tools/topic-summaries/{topic_id}", dependencies=[IN_TURN])
def topic_summary_form(jobs: TheJobs, topic: TheTopic, generated: Annotated[bool, Form()] = False) -> Response:
    summarise_topic(jobs, topic, Wording(generated=generated))
    return go_to(link("/topics", topic.id))
