"""Routes for named entities."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from api.http.summaries import ChosenReports, ReportScope
from api.jobs.client import Job
from api.web.filters import Paging
from api.web.parameters import IN_TURN, Text, TheJobs, TheWorkspace, found
from curation import Status
from curation.browsing.results import FoundReport
from curation.entities.listing import Coverage, Entity, EntityGroup
from curation.results import Page

router = APIRouter(tags=["entities"])
_Label = Annotated[Text | None, Field(description="A kind of entity, such as `place` or `law`.")]


class EntityFilter(ReportScope):
    label: _Label = None
    search: Text | None = Field(None, description="Words that the name has.")


class GroupFilter(Paging):
    status: Status | None = Field(None, description="`accepted` or `pending`. Default: accepted, if any topic is.")
    label: _Label = None


EntityQuery = Annotated[EntityFilter, Query()]
GroupQuery = Annotated[GroupFilter, Query()]
ScopeQuery = Annotated[ReportScope, Query()]


@router.get("/entities")
def list_entities(workspace: TheWorkspace, asked: EntityQuery) -> Page[Entity]:
    """List the entities found so far, commonest first."""
    return workspace.entities.named(**dict(asked))


@router.post("/entities", status_code=202, dependencies=[IN_TURN])
def find_entities(workspace: TheWorkspace, jobs: TheJobs, chosen: ChosenReports) -> Job:
    """Start a job that searches the chosen reports, or all, for entities. No report is searched twice."""
    if chosen.reports or chosen.batch or chosen.topic:
        workspace.gists.check(None, **dict(chosen))
    return jobs.study("entities", **dict(chosen))


@router.get("/entities/coverage")
def get_entity_coverage(workspace: TheWorkspace) -> Coverage:
    """Get how many reports there are, and how many have been searched for entities."""
    return workspace.entities.coverage()


@router.get("/entities/groups")
def list_entity_groups(workspace: TheWorkspace, asked: GroupQuery) -> Page[EntityGroup]:
    """List topics, grouped by the entities that are typical of them."""
    return workspace.entities.groups(**dict(asked))


@router.get("/entities/{entity_id}/reports")
def list_entity_reports(workspace: TheWorkspace, entity_id: Text, asked: ScopeQuery) -> Page[FoundReport]:
    """List the reports that name an entity, newest first."""
    entity = found(workspace.entities.entity(entity_id), "entity", entity_id)
    return workspace.entities.reports(entity.id, **dict(asked))
