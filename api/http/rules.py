"""Routes for excluding reports, for sites, and for the rules behind both."""

from fastapi import APIRouter
from pydantic import Field

from api.web.parameters import IN_TURN, Number, Strict, Text, TheCaller, TheJobs, TheWorkspace
from curation.reports.rules import RuleSummary, SiteSummary
from models.vocabulary import RuleKind

router = APIRouter(tags=["reports"])
REANALYSIS = "reanalysis"


class Exclusion(Strict):
    reports: list[Text] = Field(description="Their ids.")
    excluded: bool = Field(True, description="False has them count again, even if a rule matches them.")
    reason: Text = ""


class NewRules(Strict):
    kind: RuleKind
    subjects: list[Text] = Field(
        [], description="Conditions such as `status=retracted`, patterns, or sites. A rule each."
    )
    target: Text = Field("", description="What sites are merged into or grouped under, or else the reason.")


@router.post("/exclusions", dependencies=[IN_TURN])
def exclude_reports(workspace: TheWorkspace, caller: TheCaller, exclusion: Exclusion) -> int:
    """Leave reports out of all counts, or bring them back. The answer is how many that changes."""
    if exclusion.excluded:
        return workspace.rules.exclude(exclusion.reports, exclusion.reason, caller.email)
    return workspace.rules.include(exclusion.reports, caller.email)


@router.get("/sites")
def list_sites(workspace: TheWorkspace) -> list[SiteSummary]:
    """List the sites in alphabetical order, with their reports, groups and other spellings."""
    return workspace.rules.sites()


@router.get("/rules")
def list_rules(workspace: TheWorkspace, withdrawn: bool = False) -> list[RuleSummary]:
    """List the standing rules, or the withdrawn ones too, oldest first."""
    return workspace.rules.all(withdrawn=withdrawn)


@router.post("/rules", dependencies=[IN_TURN])
def add_rules(workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller, wanted: NewRules) -> list[RuleSummary]:
    """Add rules. A repeat changes nothing. For a passage, a job analyses the reports that have it again."""
    made = workspace.rules.add(wanted.kind, wanted.subjects, wanted.target, caller.email)
    if wanted.kind is RuleKind.PASSAGE:
        jobs.study(REANALYSIS)
    return made


@router.post("/rules/{rule_id}/withdraw", dependencies=[IN_TURN])
def withdraw_rule(workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller, rule_id: Number) -> RuleSummary:
    """End a rule, and undo what it did."""
    rule = workspace.rules.withdraw(rule_id, caller.email)
    if rule.kind is RuleKind.PASSAGE:
        jobs.study(REANALYSIS)
    return rule
