import pytest

from curation import Status


@pytest.fixture
def about():
    """The first pending topic with a keyword that has this word."""

    def about_(workspace, word):
        return next(t for t in workspace.topics(status=Status.PENDING) if word in " ".join(t.keywords[:5]).lower())

    return about_
