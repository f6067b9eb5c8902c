"""The pages of terms and topics."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field

from api.http.learning import NewDecision, post_decisions
from api.pages.rendering import go_to, link, page
from api.pages.steering import steering_of
from api.pages.summaries import tools_of_topic
from api.web.filters import LONGEST_SHEET, CandidateQuery, TermChoice, TermQuery
from api.web.parameters import IN_TURN, Text, TheCaller, TheJobs, TheTopic, TheWorkspace, Via, found
from curation import InputError, Kind, Status
from curation.terms.options import TermKind

router = APIRouter()
_REPORTS_OF_TOPIC = 10
# Strays are among a candidate's least typical reports, so its page goes on to them.
_REPORTS_OF_CANDIDATE = 200


class _BulkForm(BaseModel):
    """One verdict on each of the ticked terms."""

    verdict: Literal["accept", "reject", "withdraw"]
    terms: list[Text] = Field([], max_length=1000)
    back: str = "/terms"


@router.get("/terms")
def terms_page(request: Request, workspace: TheWorkspace, asked: TermQuery) -> Response:
    browse = workspace.browse
    return page(
        request,
        "terms",
        asked=asked,
        terms=browse.terms(**asked.model_copy(update={"contexts": 1}).arguments()),
        batch_names=browse.batch_names(),
        site_names=browse.site_names(),
        topic_names=browse.topic_names(),
        languages=browse.term_languages(),
        kinds=list(TermKind),
        filters=asked.model_dump(include=set(TermChoice.model_fields), exclude_defaults=True),
        longest_sheet=LONGEST_SHEET,
    )


@router.post("/terms", dependencies=[IN_TURN])
def decide_terms_form(
    workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller, via: Via, asked: Annotated[_BulkForm, Form()]
) -> Response:
    if not asked.terms:
        raise InputError("No term is ticked. Tick those to decide.")
    said = {"kind": Kind.TERM, "verdict": asked.verdict}
    decisions = [NewDecision.model_validate(said | {"candidate": id_}) for id_ in asked.terms]
    disputed = post_decisions(workspace, jobs, caller, via, decisions).disputed
    return go_to(link("/terms", status="disputed") if disputed else asked.back)


@router.get("/terms/{term_id}")
def term_page(request: Request, workspace: TheWorkspace, term_id: Text) -> Response:
    term = found(workspace.browse.term(term_id), "term", term_id)
    history, meanings = workspace.browse.history(Kind.TERM, term.id), workspace.abbreviations(term=term.id)
    concepts, conflicts = workspace.termbase.meanings(term.id), workspace.termbase.conflicts(term=term.id)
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
