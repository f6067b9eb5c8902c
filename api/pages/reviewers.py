"""The pages of reviewers, their agreement and their disputes."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from api.http.reviewers import Seen, list_counted, list_disputes, settle_dispute
from api.pages.rendering import go_to, page
from api.web.filters import CountQuery, PagingQuery
from api.web.parameters import IN_TURN, FormText, Text, TheCaller, TheJobs, TheWorkspace, Via

router = APIRouter()


@router.get("/reviewers")
def reviewers_page(request: Request, workspace: TheWorkspace, asked: PagingQuery) -> Response:
    figures = {"reviewers": workspace.reviewers.tallies(), "pairs": workspace.reviewers.agreement()}
    return page(request, "reviewers", asked=asked, disputes=list_disputes(workspace, asked), **figures)


@router.get("/reviewers/counted")
def counted_page(request: Request, workspace: TheWorkspace, asked: CountQuery) -> Response:
    return page(request, "counted", asked=asked, decisions=list_counted(workspace, asked))


@router.post("/disputes/{candidate_id}/settle", dependencies=[IN_TURN])
def settle_form(
    workspace: TheWorkspace,
    jobs: TheJobs,
    caller: TheCaller,
    via: Via,
    candidate_id: Text,
    side: FormText,
    seen: Annotated[Seen, Form()] = None,
) -> Response:
    settle_dispute(workspace, jobs, caller, via, candidate_id, side, seen)
    return go_to("/reviewers#disputes")
