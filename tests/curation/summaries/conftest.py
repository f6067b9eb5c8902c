import pytest

from curation import Workspace
from curation.settings import write_setting

SMALL_MODELS = {
    "answer_model": "distilbert/distilbert-base-cased-distilled-squad",
    "generation_model": "google/flan-t5-small",
    "summary_model": "google/flan-t5-small",
}


@pytest.fixture
def reopened():
    """The workspace with the smallest models, and any other settings."""

    def reopened_(workspace, **settings):
        for name, value in (SMALL_MODELS | settings).items():
            write_setting(workspace.folder, name, value)
        return Workspace.open(workspace.folder)

    return reopened_


@pytest.fixture
def small(workspace, reopened):
    return reopened(workspace)
