"""Routes for reviewers' agreement and disputes."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import Field

from api.web.filters import CountQuery, PagingQuery
from api.web.parameters import IN_TURN, Text, TheCaller, TheJobs, TheWorkspace, Via
from curation.results import Agreement, Dispute, Page, PastDecision, Recorded, Reviewer, page_of

router = APIRouter(tags=["reviewers"])
_SEEN = "The highest id of the candidate's decisions that you saw, or 0. Overruling another's later one gives 409."
Seen = Annotated[int | None, Field(ge=0, description=_SEEN)]


@router.get("/reviewers")
def list_reviewers(workspace: TheWorkspace) -> list[Reviewer]:
    """List how often each reviewer followed the suggestions, and how those answers held up in re-checks."""
    return workspace.reviewers.tallies()


@router.get("/reviewers/agreement")
def list_agreement(workspace: TheWorkspace) -> list[Agreement]:
    """List the agreement of each pair of reviewers, with Cohen's kappa."""
    return workspace.reviewers.agreement()


@router.get("/reviewers/counted")
def list_counted(workspace: TheWorkspace, asked: CountQuery) -> Page[PastDecision]:
    """List the decisions behind one of a reviewer's figures, newest first."""
    counted = workspace.reviewers.counted(asked.reviewer, asked.count, asked.other)
    return page_of([decision for decision in counted if asked.kind in (None, decision.kind)], asked.offset, asked.limit)


@router.get("/disputes")
def list_disputes(workspace: TheWorkspace, asked: PagingQuery) -> Page[Dispute]:
    """List the disputed candidates, oldest first."""
    return page_of(workspace.reviewers.disputes(), asked.offset, asked.limit)


@router.post("/disputes/{candidate_id}/settle", dependencies=[IN_TURN])
def settle_dispute(
    workspace: TheWorkspace,
    jobs: TheJobs,
    caller: TheCaller,
    via: Via,
    candidate_id: Text,
    side: Annotated[Text, Body(embed=True, description="The verdict, or the reviewer, that is upheld.")],
    seen: Annotated[Seen, Body(description=_SEEN)] = None,
) -> Recorded:
    """Settle a dispute for one side. Posting it again changes nothing, and reversing another's gives 409."""
    recorded = workspace.reviewers.settle(candidate_id, side, caller.email, via, seen)
    if recorded.new:
        jobs.decided()
    return recorded
