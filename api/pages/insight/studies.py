"""The pages of studies, and the forms that start them and act on them."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from api.http.insight import Acceptance, accept_proposal, start_reference
from api.jobs import corpora
from api.jobs import insight as studies
from api.pages.insight.drawing import drawn
from api.pages.rendering import go_to, link, page
from api.web.parameters import IN_TURN, Number, TheCaller, TheJobs, TheWorkspace, Via
from curation import Status
from curation.insight.questions import QUESTIONS, Map, Quality, Question, Wording
from curation.insight.results import FACET

router = APIRouter(prefix="/insight")


@router.post("/proposals/{proposal_id}/accept", dependencies=[IN_TURN])
def accept_proposal_form(
    workspace: TheWorkspace,
    jobs: TheJobs,
    caller: TheCaller,
    via: Via,
    proposal_id: Number,
    mergers: Annotated[list[int], Form(default_factory=list, max_length=10_000)],
) -> Response:
    change = accept_proposal(workspace, jobs, caller, via, proposal_id, Acceptance(mergers=mergers))
    return go_to(link("/topics", change.topics[0]) if len(mergers) == 1 else link("/topics", status=Status.ACCEPTED))


@router.post("/reference", dependencies=[IN_TURN, Depends(start_reference)])
def reference_form() -> Response:
    return go_to(_address(Quality(reference=True)))


def _address(question: Question[Any]) -> str:
    return link(f"/insight/{question.kind}", **question.model_dump(exclude_defaults=True))


def _add_study(kind: Any) -> None:
    def show(request: Request, workspace: TheWorkspace, jobs: TheJobs, asked: Annotated[kind, Query()]) -> Response:
        studied = workspace.insight.stored(asked)
        waiting = [*jobs.open_studies(studies.study_name(kind), **asked.model_dump(mode="json"))]
        waiting += jobs.open_studies(corpora.REFERENCE) if kind is Quality and asked.reference else []
        groupings = workspace.insight.groupings() if kind is Wording else []
        return page(
            request,
            f"insight/{kind.kind}",
            asked=asked,
            studied=studied,
            jobs=[job for job in waiting if not (studied and studied.made_at > job.created_at and job.error)],
            topic=asked.subject and workspace.browse.topic(asked.subject, examples=0),
            groupings=[by for by in groupings if not by.startswith(FACET)],
            clouds=drawn(studied.result) if studied and kind is Map else [],
        )

    def start(workspace: TheWorkspace, asked: Annotated[kind, Form()]) -> Response:
        if not ((studied := workspace.insight.stored(asked)) and studied.current):
            studies.ask(workspace, asked)
        return go_to(_address(asked))

    router.get(f"/{kind.kind}", name=f"{kind.kind}_page")(show)
    router.post(f"/{kind.kind}", name=f"{kind.kind}_form", dependencies=[IN_TURN])(start)


for question_kind in QUESTIONS:
    _add_study(question_kind)
