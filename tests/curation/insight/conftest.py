import pytest


@pytest.fixture
def accepted(workspace, answer):
    """Accepts every candidate."""
    for topic in workspace.topics():
        answer(workspace, topic, "accept")
    workspace.retrain()
    return workspace.topics()
