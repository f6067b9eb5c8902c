"""The pages of decisions and model versions, and their forms."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from pydantic import Field

from api.http.learning import NewDecision, post_decisions, reset_reference, roll_back, upload_reference
from api.jobs.corpora import GENERAL_LANGUAGE
from api.pages.rendering import go_to, link, page
from api.web.filters import DecisionQuery, ModelQuery
from api.web.parameters import ADMIN_ONLY, IN_TURN, Text, TheCaller, TheJobs, TheWorkspace, Via
from curation import Kind

router = APIRouter()


class DecisionForm(NewDecision):
    """A form sends only the boxes that are `ticked`, so it also names the reports that it `listed`."""

    listed: list[Text] = Field(default=[], exclude=True)
    ticked: list[Text] = Field(default=[], exclude=True)


@router.get("/decisions")
def decisions_page(request: Request, workspace: TheWorkspace, asked: DecisionQuery) -> Response:
    return page(request, "decisions", asked=asked, decisions=workspace.browse.decisions(**dict(asked)))


@router.post("/decisions", dependencies=[IN_TURN])
def decision_form(
    workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller, via: Via, decision: Annotated[DecisionForm, Form()]
) -> Response:
    if decision.listed:
        decision.leave_out = [report for report in decision.listed if report not in decision.ticked]
    post_decisions(workspace, jobs, caller, via, [NewDecision(**decision.model_dump())])
    return go_to(link(f"/{decision.kind}s", *filter(None, [decision.candidate])))


@router.get("/models")
def models_page(request: Request, workspace: TheWorkspace, asked: ModelQuery) -> Response:
    serving = [model.id for kind in Kind if (model := workspace.models.serving(kind))]
    return page(request, "models", asked=asked, models=workspace.browse.models(**dict(asked)), serving=serving)


@router.post("/models/{version_id}/roll-back", dependencies=[ADMIN_ONLY, Depends(roll_back)])
def roll_back_form() -> Response:
    return go_to("/models")


@router.get("/models/reference")
def reference_page(request: Request, workspace: TheWorkspace, jobs: TheJobs) -> Response:
    return page(request, "reference", words=workspace.reference_words(), jobs=jobs.open_studies(GENERAL_LANGUAGE))


@router.post("/models/reference", dependencies=[IN_TURN, Depends(upload_reference)])
def upload_reference_form() -> Response:
    return go_to("/models/reference")


@router.post("/models/reference/reset", dependencies=[IN_TURN, Depends(reset_reference)])
def reset_reference_form() -> Response:
    return go_to("/models/reference")
