"""The page of sites and rules, and the form that excludes a report."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from api.http.rules import REANALYSIS, Exclusion, NewRules, add_rules, exclude_reports, withdraw_rule
from api.pages.rendering import go_to, link, page
from api.web.parameters import IN_TURN, Number, TheCaller, TheJobs, TheWorkspace

router = APIRouter()


@router.get("/rules")
def rules_page(request: Request, workspace: TheWorkspace, jobs: TheJobs) -> Response:
    rules = workspace.rules
    return page(request, "rules", rules=rules.all(), sites=rules.sites(), running=jobs.open_studies(REANALYSIS))


@router.post("/rules", dependencies=[IN_TURN])
def add_rules_form(
    workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller, wanted: Annotated[NewRules, Form()]
) -> Response:
    add_rules(workspace, jobs, caller, wanted)
    return go_to("/rules")


@router.post("/rules/{rule_id}/withdraw", dependencies=[IN_TURN])
def withdraw_rule_form(workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller, rule_id: Number) -> Response:
    withdraw_rule(workspace, jobs, caller, rule_id)
    return go_to("/rules")


@router.post("/exclusions", dependencies=[IN_TURN])
def exclude_form(workspace: TheWorkspace, caller: TheCaller, exclusion: Annotated[Exclusion, Form()]) -> Response:
    exclude_reports(workspace, caller, exclusion)
    return go_to(link("/reports", exclusion.reports[0]))
