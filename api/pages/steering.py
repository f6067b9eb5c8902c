"""The pages and forms that make and reshape topics, and file reports by hand."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from pydantic import Field

from api.http.reviewers import Seen
from api.http.steering import ImportedCategories, TheSteering, TopicId, followed
from api.http.steering_requests import ChangeQuery
from api.jobs.client import Jobs
from api.jobs.retraining import REFILE
from api.pages.rendering import go_to, link, page
from api.web.filters import BatchName, Filter, Paging
from api.web.parameters import IN_TURN, NO_NUL, Number, Text, TheCaller, TheJobs, TheTopic, TheWorkspace, found
from curation import InputError, Status, Workspace
from curation.results import Page, TopicCandidate, uncounted_page
from curation.services.steering import Steering
from curation.topics.steering.results import Change
from models.vocabulary import Role, Screen

router = APIRouter()
_Field = Annotated[Text, Form()]
_Lines = Annotated[str, Form(max_length=100_000, pattern=NO_NUL)]


def _as_seen(steering: TheSteering, topic: TopicId, seen: Annotated[Seen, Form()] = None) -> Steering:
    return steering.as_seen(topic, seen)


_AsSeen = Annotated[Steering, Depends(_as_seen)]


class AuditFilter(Filter):
    batch: BatchName = None
    skipped: int = Field(0, ge=0, le=1000)
    quality: bool = False


class SeedFilter(Paging):
    seed: Text = ""


def steering_of(workspace: Workspace, jobs: Jobs, topic: TopicCandidate) -> dict[str, Any]:
    """Return the seeds, lineage and filing state that a topic's page shows."""
    steering, accepted = workspace.steering, topic.status is Status.ACCEPTED
    return {
        "seeds": steering.seeds(topic.id),
        "quality": next(iter(steering.quality([topic.id])), None) if accepted else None,
        "facet": next((facet for facet in steering.facets() if topic.id in facet.topic_ids), None),
        "lineage": steering.lineage(topic.id),
        "others": [other for other in steering.accepted() if other.id != topic.id],
        "unconsidered": steering.unconsidered(topic.id) if accepted else 0,
        "jobs": jobs.open_studies(REFILE) if accepted else [],
    }


@router.get("/topics/new")
def new_topic_page(request: Request) -> Response:
    return page(request, "steering/new")


@router.post("/topics/new", dependencies=[IN_TURN])
def new_topic_form(
    steering: TheSteering,
    jobs: TheJobs,
    name: _Field = "",
    seeds: _Lines = "",
    examples: _Lines = "",
    excluding: _Lines = "",
) -> Response:
    change = steering.create(name, _parted(seeds), _parted(examples, r"\n"), _parted(excluding))
    return _to_topic(followed(jobs, change))


@router.post("/topics/import", dependencies=[IN_TURN])
def import_form(imported: ImportedCategories) -> Response:
    if imported.change is None:
        raise InputError("Nothing in it was new, so nothing changed.")
    return go_to("/topics/changes")


@router.get("/topics/facets")
def facets_page(request: Request, steering: TheSteering) -> Response:
    return page(request, "steering/facets", facets=steering.facets(), topics=steering.accepted())


@router.post("/topics/facets", dependencies=[IN_TURN])
def facet_form(
    steering: TheSteering,
    jobs: TheJobs,
    had: Annotated[list[Text], Form(default_factory=list)],
    ticked: Annotated[list[Text], Form(default_factory=list)],
    name: _Field = "",
    facet: _Field = "",
    exclusive: Annotated[bool, Form()] = False,
) -> Response:
    """Only the ticks that differ from what the `facet` `had` on the page count, so a colleague's changes stay."""
    if not (facet or ticked):
        raise InputError("Tick the topics of the new facet.")
    add, remove = [one for one in ticked if one not in had], [one for one in had if one not in ticked]
    marked, rename = (exclusive, name) if facet else (exclusive or None, None)
    followed(jobs, steering.edit_facet(facet or name, add, remove, exclusive=marked, rename=rename))
    return go_to("/topics/facets")


@router.get("/topics/changes")
def changes_page(request: Request, steering: TheSteering, jobs: TheJobs, asked: ChangeQuery) -> Response:
    found = steering.changes(asked.topic, offset=asked.offset, limit=asked.limit + 1)
    changes = uncounted_page(found, asked.offset, asked.limit)
    return page(request, "steering/changes", asked=asked, changes=changes, jobs=jobs.open_studies(REFILE))


@router.post("/topics/changes/{change_id}/undo", dependencies=[IN_TURN])
def undo_form(steering: TheSteering, jobs: TheJobs, change_id: Number, back: _Field = "/topics/changes") -> Response:
    followed(jobs, steering.undo(change_id))
    return go_to(back)


@router.get("/topics/uncertain", dependencies=[IN_TURN])
def audit_page(
    request: Request, workspace: TheWorkspace, jobs: TheJobs, caller: TheCaller, asked: Annotated[AuditFilter, Query()]
) -> Response:
    """Show the next report to check. A draw is stored, so none is made for a reader."""
    steering, seen = workspace.steering, workspace.steering.latest_change()
    drawn = steering.uncertain(asked.batch, asked.skipped + 1) if caller.role.covers(Role.CURATOR) else []
    filing = next(iter(drawn[asked.skipped :]), None)
    return page(
        request,
        "steering/uncertain",
        asked=asked,
        filing=filing,
        topics=steering.accepted(),
        quality=steering.quality() if asked.quality or filing is None else [],
        batch_names=workspace.browse.batch_names(),
        studio=jobs.review_urls().get(Screen.FILING),
        seen=seen,
    )


@router.post("/topics/checks", dependencies=[IN_TURN])
def check_form(
    steering: TheSteering,
    jobs: TheJobs,
    report: _Field,
    ticked: Annotated[list[Text], Form(default_factory=list)],
    shown: _Lines = "",
    back: _Field = "/topics/uncertain",
    seen: Annotated[Seen, Form()] = None,
) -> Response:
    """The report is filed under the `ticked` topics, and out of the others that were `shown`."""
    followed(jobs, steering.check(report, ticked, shown=shown.split(), seen=seen))
    return go_to(back)


@router.post("/topics/filings", dependencies=[IN_TURN])
def filing_form(
    steering: TheSteering,
    jobs: TheJobs,
    report: _Field,
    out_of: Annotated[list[Text], Form(default_factory=list)],
    under: Annotated[list[Text], Form(default_factory=list)],
    back: _Field = "/",
    seen: Annotated[Seen, Form()] = None,
) -> Response:
    """File a report `under` some topics, and take it out of the others of `out_of`."""
    into, away = [topic for topic in under if topic], [topic for topic in out_of if topic not in {"", *under}]
    followed(jobs, steering.file([report], into, away, seen=seen))
    return go_to(back)


@router.post("/topics/refile", dependencies=[IN_TURN])
def refile_form(jobs: TheJobs, back: _Field = "/jobs") -> Response:
    jobs.study(REFILE)
    return go_to(back)


@router.get("/topics/{topic_id}/captured")
def captured_page(
    request: Request, workspace: TheWorkspace, topic: TheTopic, asked: Annotated[SeedFilter, Query()]
) -> Response:
    seed = found(
        next((one for one in workspace.steering.seeds(topic.id) if one.seed == asked.seed), None), "seed", asked.seed
    )
    shown = workspace.browse.named_reports(seed.report_ids[asked.offset :][: asked.limit], seed.seed)
    reports = Page(shown, asked.offset, seed.reports)
    return page(request, "steering/captured", asked=asked, topic=topic, reports=reports)


@router.post("/topics/{topic_id}/seeds", dependencies=[IN_TURN])
def seeds_form(
    steering: _AsSeen, jobs: TheJobs, topic: TopicId, seeds: _Lines = "", excluding: _Lines = ""
) -> Response:
    change = steering.edit(topic, seeds=_parted(seeds), excluding=_parted(excluding))
    return _to_topic(followed(jobs, change))


@router.post("/topics/{topic_id}/rename", dependencies=[IN_TURN])
def rename_form(steering: _AsSeen, jobs: TheJobs, topic: TopicId, name: _Field = "") -> Response:
    return _to_topic(followed(jobs, steering.edit(topic, name)))


@router.post("/topics/{topic_id}/merge", dependencies=[IN_TURN])
def merge_form(steering: _AsSeen, jobs: TheJobs, topic: TopicId, into: _Field) -> Response:
    return _to_topic(followed(jobs, steering.merge([into, topic])))


@router.post("/topics/{topic_id}/split")
def split_form(
    steering: _AsSeen, jobs: TheJobs, topic: TopicId, parts: Annotated[int, Form(ge=2, le=50)] = 2, by: _Field = ""
) -> Response:
    followed(jobs, steering.split(topic, parts, _parted(by)))
    return go_to(link("/topics", topic))


@router.post("/topics/{topic_id}/retire", dependencies=[IN_TURN])
def retire_form(steering: _AsSeen, jobs: TheJobs, topic: TopicId) -> Response:
    return _to_topic(followed(jobs, steering.retire(topic)))


def _parted(text: str, at: str = r"[;\n]") -> list[str]:
    return [part.strip() for part in re.split(at, text) if part.strip()]


def _to_topic(change: Change) -> Response:
    return go_to(link("/topics", change.topics[0]))
