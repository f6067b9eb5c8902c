import pytest

from curation import Workspace


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def open_again(request, tmp_path):
    """Each call opens the same database anew, as another process would."""
    return (
        request.getfixturevalue("on_postgresql") if request.param == "PostgreSQL" else lambda: Workspace.open(tmp_path)
    )
