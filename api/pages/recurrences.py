"""The pages of recurrences, similar reports and digests."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from api.http.recurrences import (
    LONGEST_QUERY,
    FlagQuery,
    RecurrenceQuery,
    RecurrenceVerdict,
    SimilarQuery,
    decide_recurrence,
    find_similar,
    get_recurrence,
)
from api.pages.recurrence_drawings import along_time, graph_of
from api.pages.rendering import go_to, link, page
from api.web.filters import BatchOrNewest
from api.web.parameters import IN_TURN, Text, TheCaller, TheWorkspace, Via

router = APIRouter()


@router.get("/recurrences")
def recurrences_page(request: Request, workspace: TheWorkspace, asked: RecurrenceQuery) -> Response:
    groups = workspace.recurrences.groups(**dict(asked))
    return page(request, "recurrences", asked=asked, groups=groups, site_names=workspace.browse.site_names())


@router.get("/recurrences/marks")
def marks_page(request: Request, workspace: TheWorkspace, asked: FlagQuery) -> Response:
    return page(request, "marks", asked=asked, flags=workspace.recurrences.flags(**dict(asked)))


@router.get("/recurrences/similar")
def similar_page(request: Request, workspace: TheWorkspace, asked: SimilarQuery) -> Response:
    similar = find_similar(workspace, asked) if asked.report or asked.text else None
    return page(
        request,
        "similar",
        asked=asked,
        similar=similar,
        longest=LONGEST_QUERY,
        site_names=workspace.browse.site_names(),
    )


@router.get("/recurrences/{recurrence_id}")
def recurrence_page(request: Request, workspace: TheWorkspace, recurrence_id: Text) -> Response:
    group = get_recurrence(workspace, recurrence_id)
    if group.id != recurrence_id:
        return go_to(link("/recurrences", group.id))
    return page(request, "recurrence", group=group, graph=graph_of(group), days=along_time(group))


@router.post("/recurrences/{recurrence_id}/decisions", dependencies=[IN_TURN])
def decide_recurrence_form(
    workspace: TheWorkspace,
    caller: TheCaller,
    via: Via,
    recurrence_id: Text,
    verdict: Annotated[RecurrenceVerdict, Form()],
) -> Response:
    group = decide_recurrence(workspace, caller, via, recurrence_id, verdict)
    return go_to(link("/recurrences", group.id))


@router.get("/digest")
def digest_page(request: Request, workspace: TheWorkspace, batch: BatchOrNewest = None) -> Response:
    digest = workspace.recurrences.digest(batch)
    return page(request, "digest", digest=digest, address=link, batch_names=workspace.browse.batch_names())
