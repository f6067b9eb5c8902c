"""Routes for recurrences, similar reports and digests."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import Field, StringConstraints

from api.pages.digests import digest_file
from api.web.filters import BatchName, BatchOrNewest, Paging, ReportId
from api.web.parameters import IN_TURN, LARGEST_NUMBER, NO_NUL, Strict, Text, TheCaller, TheWorkspace, Via, found
from curation.browsing.results import Digest
from curation.recurrences.results import Flag, RecurrenceGroup, Similar, WholeRecurrence
from curation.results import Page
from curation.services.recurrences import SIMILAR
from models.recurrence_choices import Mark, RecurrenceKind, Ruling, Standing

router = APIRouter(tags=["recurrences"])

LONGEST_QUERY = 8000
_LongText = Annotated[str, StringConstraints(max_length=LONGEST_QUERY, pattern=NO_NUL)]


class FlagFilter(Paging):
    mark: Mark | None = None
    batch: BatchName = None
    report: ReportId = None


class RecurrenceFilter(FlagFilter):
    kind: RecurrenceKind | None = None
    status: Standing | None = Field(None, description="Default: the pending and the confirmed.")
    site: Text | None = None
    asset: Text | None = None


class SimilarFilter(Paging):
    offset: int = Field(0, ge=0, le=0, description="There is one page.")
    limit: int = Field(SIMILAR, ge=1, le=100)
    report: Text | None = Field(None, description="A stored report's id.")
    text: _LongText | None = Field(None, description="A few words or a whole account, in place of a report.")
    site: Text | None = None
    asset: Text | None = None
    since: Text | None = Field(None, description="YYYY, YYYY-MM or YYYY-MM-DD.")
    until: Text | None = Field(None, description="YYYY, YYYY-MM or YYYY-MM-DD, inclusive.")


class RecurrenceVerdict(Strict):
    ruling: Ruling
    kind: RecurrenceKind | None = Field(None, description="With `confirm`: its kind, if that was misjudged.")
    without: list[Text] = Field([], description="With `confirm`: the ids of reports to leave out.")
    seen: int | None = Field(
        None, ge=0, le=LARGEST_NUMBER, description="How many reports you saw in it. If that has changed, it is a 409."
    )
    seen_ruling: int | None = Field(
        None, ge=0, description="The id of the latest ruling that you saw, or 0. To replace another's since is a 409."
    )


FlagQuery = Annotated[FlagFilter, Query()]
RecurrenceQuery = Annotated[RecurrenceFilter, Query()]
SimilarQuery = Annotated[SimilarFilter, Query()]


@router.get("/recurrences")
def list_recurrences(workspace: TheWorkspace, asked: RecurrenceQuery) -> Page[RecurrenceGroup]:
    """List the groups of reports, by asset and strength. `batch` keeps those that appeared or grew with it."""
    return workspace.recurrences.groups(**dict(asked))


@router.get("/recurrences/marks")
def list_marks(workspace: TheWorkspace, asked: FlagQuery) -> Page[Flag]:
    """List the sentences that show signs of a recurring anomaly, in a group or not, the newest report first."""
    return workspace.recurrences.flags(**dict(asked))


@router.get("/recurrences/{recurrence_id}")
def get_recurrence(workspace: TheWorkspace, recurrence_id: Text) -> WholeRecurrence:
    """Get a group with its time line, links and marks. A merged id gives the group that has its reports now."""
    return found(workspace.recurrences.group(recurrence_id), "recurrence", recurrence_id)


@router.post("/recurrences/{recurrence_id}/decisions", dependencies=[IN_TURN])
def decide_recurrence(
    workspace: TheWorkspace, caller: TheCaller, via: Via, recurrence_id: Text, verdict: RecurrenceVerdict
) -> RecurrenceGroup:
    """Confirm, dismiss or reopen a group. Posting the same again changes nothing."""
    return workspace.recurrences.decide(recurrence_id, **dict(verdict), reviewer=caller.email, via=via)


@router.get("/similar")
def find_similar(workspace: TheWorkspace, asked: SimilarQuery) -> Similar:
    """Find the reports nearest to a report or a text, each with the words and the passage that matched."""
    return workspace.recurrences.similar(**asked.model_dump(exclude={"offset"}))


@router.get("/digest")
def get_digest(workspace: TheWorkspace, batch: BatchOrNewest = None) -> Digest:
    """Get a batch's new terms, new and rising topics, and the recurrences that appeared or grew."""
    return workspace.recurrences.digest(batch)


@router.get("/digest.html", response_class=HTMLResponse)
def download_digest(workspace: TheWorkspace, batch: BatchOrNewest = None) -> HTMLResponse:
    """Download a batch's digest as one self-contained HTML file."""
    content = digest_file(workspace, workspace.recurrences.digest(batch))
    return HTMLResponse(content, headers={"Content-Disposition": 'attachment; filename="digest.html"'})
