"""Routes for classifying reports into the user's own categories."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from api.jobs.client import Job
from api.web.filters import BatchName, Paging, ReportId
from api.web.parameters import IN_TURN, Strict, Text, TheJobs, TheWorkspace
from curation.categories.results import Classified, ClassifierSummary
from curation.results import Page
from models.vocabulary import Learner, Outcome

router = APIRouter(tags=["categories"])


class NewClassifier(Strict):
    column: Text = Field(description="The column of the reports that holds the labels.")
    learner: Learner = Learner.SVM
    terms: int | None = Field(None, ge=1, le=10**6, description="How many each category keeps, by information gain.")
    separator: Text = Field(";", description="What separates several labels in one cell. It may be empty.")


class ClassifiedFilter(Paging):
    column: Text | None = None
    category: Text | None = Field(None, description="It needs the `column`.")
    outcome: Outcome | None = None
    report: ReportId = None
    batch: BatchName = None


ClassifiedQuery = Annotated[ClassifiedFilter, Query()]


@router.get("/classifiers")
def list_classifiers(workspace: TheWorkspace) -> list[ClassifierSummary]:
    """List the classifiers, with each category's precision, recall and F on held-out labelled reports."""
    return workspace.categories.classifiers()


@router.post("/classifiers", status_code=202, dependencies=[IN_TURN])
def train_classifier(jobs: TheJobs, wanted: NewClassifier) -> Job:
    """Start a job that trains a classifier. A fault in the labels becomes that job's error."""
    return jobs.study("classifier", **wanted.model_dump(mode="json"))


@router.delete("/classifiers", status_code=204)
def remove_classifier(workspace: TheWorkspace, column: Text) -> None:
    """Remove a classifier and its predictions. The reports keep their own labels."""
    workspace.categories.remove(column)


@router.get("/classifications")
def list_classifications(workspace: TheWorkspace, asked: ClassifiedQuery) -> Page[Classified]:
    """List each category of each classified report, the newest report first."""
    return workspace.categories.classified(**dict(asked))
