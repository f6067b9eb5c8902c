"""The pages of terms and topics."""

from fastapi import APIRouter, Request, Response

from api.pages.rendering import page
from api.pages.steering import steering_of
from api.pages.summaries import tools_of_topic
from api.web.filters import CandidateQuery
from api.web.parameters import Text, TheJobs, TheTopic, TheWorkspace, found
from curation import Kind, Status

router = APIRouter()
_REPORTS_OF_TOPIC = 10
# Strays are among a candidate's least typical reports, so its page goes on to them.
_REPORTS_OF_CANDIDATE = 200


@router.get("/terms")
def terms_page(request: Request, workspace: TheWorkspace, asked: CandidateQuery) -> Response:
    terms = workspace.browse.terms(**dict(asked), contexts=1)
    return page(request, "terms", asked=asked, terms=terms, batch_names=workspace.browse.batch_names())


@router.get("/terms/{term_id}")
def term_page(request: Request, workspace: TheWorkspace, term_id: Text) -> Response:
    term = found(workspace.browse.term(term_id), "term", term_id)
    history, meanings = workspace.browse.history(Kind.TERM, term_id), workspace.abbreviations(term=term_id)
    concepts, conflicts = workspace.termbase.meanings(term_id), workspace.termbase.conflicts(term=term_id)
    return page(request, "term", term=term, history=history, meanings=meanings, concepts=concepts, conflicts=conflicts)


@router.get("/topics")
def topics_page(request: Request, workspace: TheWorkspace, asked: CandidateQuery) -> Response:
    topics = workspace.browse.topics(**dict(asked))
    return page(request, "topics", asked=asked, topics=topics, batch_names=workspace.browse.batch_names())


@router.get("/topics/{topic_id}")
def topic_page(request: Request, workspace: TheWorkspace, jobs: TheJobs, topic: TheTopic) -> Response:
    return page(
        request,
        "topic",
        topic=topic,
        steering=steering_of(workspace, jobs, topic),
        tools=tools_of_topic(workspace, jobs, topic.id),
        home=workspace.browse.topic(topic.merged_into, examples=0) if topic.merged_into else None,
        reports=workspace.browse.reports(
            topic=topic.id, limit=_REPORTS_OF_CANDIDATE if topic.status is Status.PENDING else _REPORTS_OF_TOPIC
        ),
        history=workspace.browse.history(Kind.TOPIC, topic.id),
    )
