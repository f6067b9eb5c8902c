"""Routes for related words."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from api.jobs.client import Job
from api.web.parameters import IN_TURN, Text, TheJobs, TheWorkspace
from curation.services.words import WordTraining
from curation.words.vectors import RelatedWord

router = APIRouter(tags=["words"])


@dataclass(frozen=True, slots=True)
class RelatedWords:
    """A word's nearest words. There are none before the first `training`, nor for a rare word."""

    training: WordTraining | None
    related: list[RelatedWord]


@router.get("/words/related")
def get_related_words(
    workspace: TheWorkspace, word: Text, limit: Annotated[int, Query(ge=1, le=1000)] = 10
) -> RelatedWords:
    """List the words and phrases that the reports use like this one, nearest first."""
    return RelatedWords(workspace.words.training(), workspace.words.related(word, limit) if word else [])


@router.post("/words/train", status_code=202, dependencies=[IN_TURN])
def train_words(jobs: TheJobs) -> Job:
    """Start a job that trains word vectors on all reports."""
    return jobs.study("word vectors")
