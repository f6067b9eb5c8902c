"""Routes for decisions, and the models that learn from them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import Field

from api.http.reviewers import Seen
from api.http.uploads import FilesField, TextColumnField, sent
from api.jobs.client import Job
from api.jobs.corpora import GENERAL_LANGUAGE, ask_with_corpus
from api.web.filters import DecisionQuery, ModelQuery
from api.web.parameters import ADMIN_ONLY, IN_TURN, Number, Strict, Text, TheCaller, TheJobs, TheWorkspace, Via
from curation import Answer, Kind, Verdict
from curation.results import ModelVersion, Page, PastDecision, Recorded

router = APIRouter(tags=["learning"])
_MOST_DECISIONS = 5000


@dataclass(frozen=True, slots=True)
class Reference:
    """The corpus of general language that terms are compared with. If it has no `words`, wordfreq's lists are used."""

    words: int


class NewDecision(Strict):
    """A decision, which is recorded as the current opinion of the token's user."""

    kind: Kind
    verdict: Verdict = Field(description="`withdraw` takes back one's own opinion, and `reopen` clears everyone's.")
    candidate: Text | None = Field(None, description="The id of the term or topic.")
    term: Text | None = Field(None, description="A term's spelling, in place of its id. It need not be in any report.")
    language: Text | None = Field(None, description="The language of `term`, where the reports leave that open.")
    text: Text | None = Field(None, description="A term's corrected form, or a topic's name.")
    together_with: list[Text] | None = Field(
        None, max_length=200, description="The other forms of a term that it covers. Default: those that it lists."
    )
    keywords: list[Text] | None = Field(None, max_length=200, description="An accepted topic's seed keywords.")
    excluding: list[Text] | None = Field(None, max_length=200, description="Words that keep a report out of a topic.")
    leave_out: list[Text] | None = Field(None, max_length=5000, description="A topic's reports that do not belong.")
    merge_into: Text | None = Field(None, description="The id of the topic that this one is merged into.")
    settles: bool = Field(False, description="Overrules what anyone said before, which ends a dispute.")
    seen: Seen = None


@router.post("/decisions", dependencies=[IN_TURN])
def post_decisions(
    workspace: TheWorkspace,
    jobs: TheJobs,
    caller: TheCaller,
    via: Via,
    decisions: Annotated[list[NewDecision], Body(max_length=_MOST_DECISIONS)],
) -> Recorded:
    """Record decisions: all of them, or none if one is unusable. Posting the same again changes nothing."""
    recorded = workspace.record(
        Answer(**dict(one), reviewer=caller.email, via=via, place=f"Decision {number}" if decisions[1:] else None)
        for number, one in enumerate(decisions, 1)
    )
    if recorded.new:
        jobs.decided()
    return recorded


@router.get("/decisions")
def list_decisions(workspace: TheWorkspace, asked: DecisionQuery) -> Page[PastDecision]:
    """List the log of decisions, with edits and withdrawals, newest first."""
    return workspace.browse.decisions(**dict(asked))


@router.get("/models")
def list_models(workspace: TheWorkspace, asked: ModelQuery) -> Page[ModelVersion]:
    """List model versions, newest first. The newest of each kind is the one in use."""
    return workspace.browse.models(**dict(asked))


@router.post("/models/{version_id}/roll-back", dependencies=[ADMIN_ONLY])
def roll_back(workspace: TheWorkspace, version_id: Number) -> ModelVersion:
    """Put an earlier model back in use, as a new version, and rescore the candidates. Admins only."""
    return workspace.models.roll_back(version_id)


@router.get("/reference")
def get_reference(workspace: TheWorkspace) -> Reference:
    """Get the size of the corpus of general language."""
    return Reference(workspace.reference_words())


@router.post("/reference", status_code=202, dependencies=[IN_TURN])
def upload_reference(workspace: TheWorkspace, files: FilesField, text_column: TextColumnField = "") -> Job:
    """Start a job that makes these texts the corpus of general language, from the next batch on."""
    return ask_with_corpus(workspace, GENERAL_LANGUAGE, list(map(sent, files)), text_column)


@router.delete("/reference", status_code=204, dependencies=[IN_TURN])
def reset_reference(workspace: TheWorkspace) -> None:
    """Go back to wordfreq's word lists, from the next batch on."""
    workspace.set_reference([])
