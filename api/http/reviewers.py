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
    """What each did with the suggestions, and how that held up when it was asked again."""
    return workspace.reviewers.tallies()


@router.get("/reviewers/agreement")
def list_agreement(workspace: TheWorkspace) -> list[Agreement]:
    """Of each pair, with Cohen's kappa."""
    return workspace.reviewers.agreement()


@router.get("/reviewers/counted")
def list_counted(workspace: TheWorkspace, asked: CountQuery) -> Page[PastDecision]:
    """The decisions behind one of those figures, newest first."""
    counted = workspace.reviewers.counted(asked.reviewer, asked.count, asked.other)
    return page_of([decision for decision in counted if asked.kind in (None, decision.kind)], asked.offset, asked.limit)


@router.get("/disputes")
def list_disputes(workspace: TheWorkspace, asked: PagingQuery) -> Page[Dispute]:
    """Oldest first."""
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
    """Upholds one side. Posting the same again changes nothing, and reversing another's settlement gives 409."""
    recorded = workspace.reviewers.settle(candidate_id, side, caller.email, via, seen)
    if recorded.new:
        jobs.decided()
    return recorded
