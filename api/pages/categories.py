"""The pages of classifiers, and of what they said."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from api.http.categories import ClassifiedQuery, NewClassifier, train_classifier
from api.pages.rendering import go_to, page
from api.web.parameters import IN_TURN, FormText, TheJobs, TheWorkspace
from models.vocabulary import Learner

router = APIRouter()
_HOME = "/tools/categories"


@router.get(_HOME)
def categories_page(request: Request, workspace: TheWorkspace, jobs: TheJobs) -> Response:
    categories, training = workspace.categories, jobs.open_studies("classifier")
    shown = {"classifiers": categories.classifiers(), "columns": categories.columns()}
    return page(request, "tools/categories", jobs=training, **shown)


@router.post(_HOME, dependencies=[IN_TURN])
def classifier_form(
    jobs: TheJobs,
    column: FormText,
    learner: Annotated[Learner, Form()] = Learner.SVM,
    terms: Annotated[int | None, Form(ge=1, le=10**6)] = None,
    separator: FormText = "",
) -> Response:
    """Train a classifier. FastAPI takes an empty field for a missing one, so the separator defaults to empty."""
    train_classifier(jobs, NewClassifier(column=column, learner=learner, terms=terms, separator=separator))
    return go_to(_HOME)


@router.post(f"{_HOME}/remove")
def removal_form(workspace: TheWorkspace, column: FormText) -> Response:
    workspace.categories.remove(column)
    return go_to(_HOME)


@router.get(f"{_HOME}/reports")
def classified_page(request: Request, workspace: TheWorkspace, asked: ClassifiedQuery) -> Response:
    return page(request, "tools/classified", asked=asked, classified=workspace.categories.classified(**dict(asked)))
