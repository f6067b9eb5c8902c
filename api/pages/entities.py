"""The pages of named entities."""

from typing import Any

from fastapi import APIRouter, Request, Response

from api.http.entities import EntityQuery, GroupQuery, ScopeQuery, find_entities
from api.http.summaries import ChosenReports
from api.jobs.client import Jobs
from api.pages.rendering import go_to, link, page
from api.web.parameters import IN_TURN, FormText, Text, TheJobs, TheWorkspace, found
from curation import Workspace

router = APIRouter()


@router.get("/tools/entities")
def entities_page(request: Request, workspace: TheWorkspace, jobs: TheJobs, asked: EntityQuery) -> Response:
    return page(
        request,
        "tools/entities",
        asked=asked,
        entities=workspace.entities.named(**dict(asked)),
        topic=asked.topic and workspace.topic(asked.topic, examples=0),
        batch_names=workspace.browse.batch_names(),
        **_state(workspace, jobs),
    )


@router.post("/tools/entities", dependencies=[IN_TURN])
def entities_form(workspace: TheWorkspace, jobs: TheJobs, report: FormText = "", topic: FormText = "") -> Response:
    find_entities(workspace, jobs, ChosenReports(reports=[report] if report else [], batch=None, topic=topic or None))
    return go_to(link("/reports", report) if report else link("/topics", topic) if topic else "/tools/entities")


@router.get("/tools/groups")
def groups_page(request: Request, workspace: TheWorkspace, jobs: TheJobs, asked: GroupQuery) -> Response:
    groups = workspace.entities.groups(**dict(asked))
    return page(request, "tools/groups", asked=asked, groups=groups, **_state(workspace, jobs))


@router.get("/tools/entities/{entity_id}")
def entity_page(request: Request, workspace: TheWorkspace, entity_id: Text, asked: ScopeQuery) -> Response:
    return page(
        request,
        "tools/entity",
        asked=asked,
        entity=found(workspace.entities.entity(entity_id), "entity", entity_id),
        reports=workspace.entities.reports(entity_id, **dict(asked)),
        topic=asked.topic and workspace.topic(asked.topic, examples=0),
    )


def _state(workspace: Workspace, jobs: Jobs) -> dict[str, Any]:
    entities = workspace.entities
    return {"labels": entities.labels(), "coverage": entities.coverage(), "jobs": jobs.open_studies("entities")}
