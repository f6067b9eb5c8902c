"""Routes for making and reshaping topics, and filing reports by hand."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, UploadFile

from api.http.steering_requests import (
    ChangeQuery,
    FacetEdit,
    NewCheck,
    NewFiling,
    NewTopic,
    TopicEdit,
    TopicMerge,
    TopicSplit,
    UncertainQuery,
)
from api.http.uploads import EncodingField, sent
from api.jobs.client import Job, Jobs
from api.jobs.retraining import REFILE
from api.web.parameters import IN_TURN, Number, Text, TheCaller, TheJobs, TheTopic, TheWorkspace, Via
from curation import InputError
from curation.services.steering import Steering
from curation.topics.steering.results import Change, Facet, Lineage, Seed, TopicQuality, UncertainFiling

router = APIRouter(tags=["steering"])


@dataclass(frozen=True, slots=True)
class Imported:
    """`change` is null when nothing was new."""

    change: Change | None


async def _steering(workspace: TheWorkspace, caller: TheCaller, via: Via) -> Steering:
    return workspace.steering.by(caller.email, via)


async def _topic_id(topic: TheTopic) -> str:
    return topic.id


TheSteering = Annotated[Steering, Depends(_steering)]
TopicId = Annotated[str, Depends(_topic_id)]


def followed(jobs: Jobs, change: Change) -> Change:
    """Queue the filing and the retraining that a change calls for, and return the change."""
    jobs.decided()
    return change


def import_categories(
    steering: TheSteering,
    jobs: TheJobs,
    file: Annotated[UploadFile | None, File(description="A table with `topic`, and `seeds` or `report`.")] = None,
    column: Annotated[Text | None, Form(description="It has the names. Without a file, it is the reports'.")] = None,
    report_column: Annotated[Text | None, Form(description="The file's column with the reports' ids.")] = None,
    encoding: EncodingField = None,
) -> Imported:
    if file and file.filename:
        change = steering.import_table(sent(file), column, report_column, encoding)
    elif column:
        change = steering.import_column(column)
    else:
        raise InputError("Give a file, or the column that has the reports' labels.")
    return Imported(change and followed(jobs, change))


ImportedCategories = Annotated[Imported, Depends(import_categories)]


@router.post("/topics", status_code=201, dependencies=[IN_TURN])
def create_topic(steering: TheSteering, jobs: TheJobs, topic: NewTopic) -> Change:
    """Create a topic, and start a job that files all reports. The topic's id is the first of `topics`."""
    return followed(jobs, steering.create(**dict(topic)))


@router.post("/topic-imports", dependencies=[IN_TURN])
def import_topics(imported: ImportedCategories) -> Imported:
    """Create topics from a list of categories or from labelled reports. A job then files all reports."""
    return imported


@router.post("/topic-merges", dependencies=[IN_TURN])
def merge_topics(steering: TheSteering, jobs: TheJobs, merge: TopicMerge) -> Change:
    """Merge several topics or candidates into one accepted topic."""
    return followed(jobs, steering.merge(**dict(merge)))


@router.patch("/topics/{topic_id}", dependencies=[IN_TURN])
def edit_topic(steering: TheSteering, jobs: TheJobs, topic: TopicId, edit: TopicEdit) -> Change:
    """Rename a topic, or replace its seeds or its excluding words."""
    return followed(jobs, steering.edit(topic, **dict(edit)))


@router.post("/topics/{topic_id}/split")
def split_topic(steering: TheSteering, jobs: TheJobs, topic: TopicId, split: TopicSplit) -> Change:
    """Retire a topic, and make accepted topics of its parts."""
    return followed(jobs, steering.split(topic, **dict(split)))


@router.post("/topics/{topic_id}/retire", dependencies=[IN_TURN])
def retire_topic(steering: TheSteering, jobs: TheJobs, topic: TopicId) -> Change:
    """Retire a topic. It keeps the reports that it has, and takes no more."""
    return followed(jobs, steering.retire(topic))


@router.get("/topics/{topic_id}/seeds")
def list_seeds(steering: TheSteering, topic: TopicId) -> list[Seed]:
    """List a topic's seeds, with the reports that each captured."""
    return steering.seeds(topic)


@router.get("/topics/{topic_id}/lineage")
def get_lineage(steering: TheSteering, topic: TopicId) -> Lineage:
    """Get a topic's splits, merges, former names and changes."""
    return steering.lineage(topic)


@router.get("/facets")
def list_facets(steering: TheSteering) -> list[Facet]:
    """List the facets and their topics."""
    return steering.facets()


@router.post("/facets", dependencies=[IN_TURN])
def edit_facet(steering: TheSteering, jobs: TheJobs, edit: FacetEdit) -> Change:
    """Create or change a facet. A topic that is added leaves any other facet."""
    return followed(jobs, steering.edit_facet(**dict(edit)))


@router.get("/topic-changes")
def list_topic_changes(steering: TheSteering, asked: ChangeQuery) -> list[Change]:
    """List the changes to topics, newest first."""
    return steering.changes(**dict(asked))


@router.post("/topic-changes/{change_id}/undo", dependencies=[IN_TURN])
def undo_topic_change(steering: TheSteering, jobs: TheJobs, change_id: Number) -> Change:
    """Undo a change to topics."""
    return followed(jobs, steering.undo(change_id))


@router.post("/filings", dependencies=[IN_TURN])
def file_reports(steering: TheSteering, jobs: TheJobs, filing: NewFiling) -> Change:
    """Put reports under topics, or take them out. No model overrules this."""
    return followed(jobs, steering.file(**dict(filing)))


@router.get("/filings/uncertain")
def list_uncertain_filings(steering: TheSteering, asked: UncertainQuery) -> list[UncertainFiling]:
    """Draw reports to check, at random but favouring the doubtful. Those drawn before and still waiting come first."""
    return steering.uncertain(**dict(asked))


@router.post("/filings/checks", dependencies=[IN_TURN])
def check_report(steering: TheSteering, jobs: TheJobs, check: NewCheck) -> Change:
    """Say which topics a report is on. It is filed under those, and taken out of all others."""
    return followed(jobs, steering.check(**dict(check)))


@router.get("/filings/quality")
def list_filing_quality(steering: TheSteering) -> list[TopicQuality]:
    """List each topic's estimated precision and recall, and how many more checks would halve its interval."""
    return steering.quality()


@router.post("/filings/refile", status_code=202, dependencies=[IN_TURN])
def refile_reports(jobs: TheJobs) -> Job:
    """Start a job that files every report again, however old."""
    return jobs.study(REFILE)
