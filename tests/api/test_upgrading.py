import pytest
from sqlalchemy import insert

from api.jobs.client import Jobs
from curation import Workspace
from curation.settings import write_setting
from models.abbreviations import Meaning
from models.database import Database
from models.jobs import JobKind, JobRecord, JobStatus
from models.revisions import upgrade


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def upgraded(request, tmp_path):
    """Opens a workspace that has these rows in the first release's tables."""
    url = request.getfixturevalue("postgresql_server").new_database() if request.param == "PostgreSQL" else ""
    write_setting(folder := tmp_path / "released", "database_url", url)

    def upgraded_(*rows):
        database = Database(folder / "termtide.sqlite", url)
        with database.backend.writer.begin() as connection:
            upgrade(connection, "0001")
            for row in rows:
                connection.execute(insert(type(row)).values(row.model_dump(exclude_none=True)))
        database.engine.dispose()
        request.addfinalizer((workspace := Workspace.open(folder)).close)
        return workspace

    return upgraded_


def test_a_list_from_before_the_upgrade_can_be_taken_back(upgraded):
    sources = "b.csv", "a.csv", "b.csv", None
    workspace = upgraded(
        *(Meaning(short_id=2**60, long_id=n, short="X", long=f"x{n}", source=one) for n, one in enumerate(sources))
    )
    assert [(one.id, one.name, one.meanings) for one in workspace.abbreviation_lists()] == [
        (2, "b.csv", 2),
        (1, "a.csv", 1),
    ]
    assert workspace.remove_abbreviation_list(2) == 2
    assert [one.long for one in workspace.abbreviations()] == ["x1", "x3"]


@pytest.mark.parametrize("upgraded", ["SQLite"], indirect=True)
def test_a_removal_that_failed_before_the_upgrade_takes_nothing_when_it_is_retried(upgraded, write, ended):
    arguments = {"batch": "late", "reports": []}
    job = JobRecord(id="j1", kind=JobKind.STUDY, status=JobStatus.FAILED, study="removal", arguments=arguments)
    workspace = upgraded(job)
    workspace.ingest([write("late.txt", "A crane dropped its load in the yard.")], "late")
    with Jobs(workspace) as jobs:
        assert "Nothing was removed" in ended(jobs, jobs.retry("j1")).error
    assert len(workspace.reports()) == 1
