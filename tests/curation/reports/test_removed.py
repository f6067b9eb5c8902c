"""What was removed stays out of later ingests."""

import pytest

from api.jobs import ingesting, watching
from api.jobs.client import Jobs
from curation import InputError, ReadingOptions
from curation.messages import silently
from tests.contents import tables_with

LEAK = {"id": "case-7", "date": "2024-03-05", "text": "The gland packing of the Zorblatt pump leaked onto the floor."}
JAM = {"id": "case-8", "date": "2024-03-06", "text": "The roller door jammed twice during the night shift."}
CRACK = {"id": "case-9", "date": "2024-03-07", "text": "A crack was found in the hook of the overhead crane."}


def ids(workspace):
    return [report.id for report in workspace.reports()]


def fates(workspace, *files, **options):
    preview = workspace.intake.preview(workspace.intake.read(files, ReadingOptions(**options)))
    return [report.status for report in preview.reports]


def watch(workspace):
    """Ingests what has changed in the watched folder, and gives what the job said."""
    workspace.settings = workspace.settings.model_copy(update={"watch_folder": "../inbox", "watch_seconds": 0})
    watching.look(workspace)
    watching.look(workspace)
    return ingesting.ingest(workspace, Jobs(workspace).list()[0].id, silently, lambda *_: None)


@pytest.mark.parametrize("database", ["empty", "on_postgresql"])
def test_a_report_that_was_removed_by_id_stays_out_until_it_is_asked_for(database, request, write):
    workspace = request.getfixturevalue(database)
    workspace = workspace() if callable(workspace) else workspace
    workspace.ingest([write("march.csv", [LEAK, JAM])])
    workspace.keeping.remove_reports(["case-7"])
    assert tables_with(workspace, "case-7") == tables_with(workspace, "zorblatt") == set()

    ingested = workspace.ingest([grown := write("april.csv", [LEAK, JAM, CRACK])])
    assert ids(workspace) == ["case-8", "case-9"]
    assert ingested.notes[0].endswith("april.csv, row 2: it was removed. To have it back, give its id to --bring-back.")
    assert fates(workspace, write("edited.csv", [LEAK | {"text": "The pump leaked."}])) == ["removed"]
    assert fates(workspace, grown, id_column="none") == ["removed", "new", "new"]
    assert fates(workspace, write("twin.csv", [LEAK | {"id": "case-10"}])) == ["new"]
    with pytest.raises(InputError, match="No report in the files has the id 'case-1' for --bring-back"):
        fates(workspace, grown, bring_back="case-1")

    workspace.ingest([grown], options=ReadingOptions(bring_back="case-7"))
    assert ids(workspace) == ["case-8", "case-9", "case-7"]
    assert fates(workspace, write("edited.csv", [LEAK | {"text": f"{LEAK['text']} It is mended."}])) == ["revised"]


def test_a_removed_report_without_an_id_stays_out_and_takes_no_other_with_it(empty, write):
    row = {"text": JAM["text"], "site": "Yard"}
    empty.ingest([write("log.csv", [row, row]), write("crane.txt", CRACK["text"])])
    empty.keeping.remove_reports(["log-2", "crane"])
    assert fates(empty, write("log.csv", [row, row, row])) == ["removed", "known", "new"]
    assert fates(empty, write("crane (1).txt", CRACK["text"]), write("crane.txt", LEAK["text"])) == ["removed", "new"]


def test_the_watched_folder_leaves_a_removed_batch_that_can_be_ingested_by_hand(empty, write):
    write("inbox/log.csv", [LEAK])
    watch(empty)
    empty.keeping.remove_batch("log")
    file = write("inbox/log.csv", [LEAK, JAM])
    assert "Left out log.csv, row 2: it was removed with its batch." in watch(empty)
    assert ids(empty) == ["case-8"]

    empty.ingest([file])
    empty.keeping.remove_reports(["case-8"])
    write("inbox/log.csv", [LEAK, JAM, CRACK])
    watch(empty)
    assert ids(empty) == ["case-7", "case-9"]


def test_the_watched_folder_undoes_neither_a_revision_nor_its_taking_back(empty, write):
    empty.ingest([write("march.csv", [LEAK])])
    empty.ingest([write("fix.csv", [corrected := LEAK | {"date": "2024-03-04"}])])
    write("inbox/log.csv", [LEAK])
    assert "row 2: it is an earlier version" in watch(empty)
    assert empty.reports()[0].date == "2024-03-04"

    empty.keeping.remove_batch("fix")
    write("inbox/log.csv", [corrected])
    assert "row 2: it was removed with its batch" in watch(empty)
    assert empty.reports()[0].date == "2024-03-05"
