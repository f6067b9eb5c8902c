"""What was removed stays out of later ingests."""

import pytest

from api.jobs import ingesting, watching
from api.jobs.client import Jobs
from curation import InputError, ReadingOptions
from curation.maintenance.confirmation import Selection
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


def test_the_watched_folder_leaves_a_removed_batchs_row_whose_text_has_changed(empty, write):
    empty.ingest([write("march.csv", [LEAK])])
    empty.ingest([write("april.csv", [LEAK | {"text": f"{LEAK['text']} It is mended."}, JAM])])
    empty.keeping.remove_batch("april")
    write("inbox/log.csv", [row | {"text": f"{row['text']} It is closed."} for row in (LEAK, JAM)])
    assert "row 3: it was removed with its batch" in watch(empty)
    assert ids(empty) == ["case-7"]
    assert empty.browse.report("case-7").content.endswith("It is closed.")


@pytest.mark.parametrize("is_removed_again", [False, True])
def test_a_restore_leaves_out_a_removed_batch_whose_file_was_ingested_again(empty, write, is_removed_again):
    empty.ingest([file := write("log.csv", [LEAK, JAM])], "first")
    backup = empty.keeping.back_up()
    empty.keeping.remove_batch("first")
    empty.ingest([file], "again")
    if is_removed_again:
        empty.keeping.remove_batch("again")
    empty.keeping.restore(backup, replace=True)
    assert (ids(empty), tables_with(empty, "zorblatt")) == ([], set())


@pytest.mark.parametrize("is_erased_first", [False, True])
def test_a_copy_of_a_removed_report_stays_out_after_an_erasure(empty, write, is_erased_first):
    row = JAM | {"id": "Zorblatt-1", "site": "Zorblatt Works"}
    empty.ingest([write("memo.txt", LEAK["text"]), write("log.csv", [row])])
    if is_erased_first:
        empty.keeping.erase(["Zorblatt"])
    empty.keeping.remove_reports(ids(empty))
    empty.keeping.erase(["Zorblatt", "gland packing"])
    assert fates(empty, write("memo copy.txt", LEAK["text"])) == ["removed"]
    assert fates(empty, write("log.csv", [row]), id_column="none") == ["removed"]
    assert fates(empty, write("edited.csv", [row | {"text": "The door jammed."}])) == ["removed"]


def test_an_id_that_has_its_files_name_is_its_own_after_an_erasure(empty, write):
    def table(addition):
        return write("case.csv", [LEAK | {"text": LEAK["text"] + addition}])

    empty.ingest([table("")])
    empty.keeping.erase(["Zorblatt"])
    assert fates(empty, table(" Mended.")) == ["revised"]
    empty.keeping.remove_reports(["case-7"])
    assert fates(empty, table(" Mended.")) == ["removed"]


def test_a_removed_report_stays_out_without_its_id_and_site(empty, write):
    empty.ingest([write("log.csv", [LEAK | {"site": "Yard"}])])
    empty.keeping.remove_reports(["case-7"])
    rows = [{"text": LEAK["text"], "date": date} for date in (LEAK["date"], "", "2024-04-01")]
    assert fates(empty, write("bare.csv", rows)) == ["removed", "removed", "new"]


def test_a_table_without_ids_may_gain_and_lose_a_column(empty, write):
    rows = [{"text": row["text"], "date": row["date"]} for row in (LEAK, JAM, CRACK)]
    empty.ingest([narrow := write("1/log.csv", rows)])
    empty.keeping.remove_reports(["log-2"])
    wide = write("2/log.csv", [row | {"site": "Yard"} for row in rows])
    assert fates(empty, wide) == ["removed", "revised", "revised"]

    empty.ingest([wide])
    assert [(one.id, one.site) for one in empty.reports()] == [("log-3", "Yard"), ("log-4", "Yard")]
    undated = write("3/log.csv", [{"text": row["text"]} for row in rows])
    assert fates(empty, wide) == fates(empty, narrow) == fates(empty, undated) == ["removed", "known", "known"]
    assert fates(empty, write("4/log.csv", [rows[1] | {"site": "Dock"}])) == ["new"]


def test_a_correction_of_a_removed_document_revises_no_namesake_and_stays_out(empty, write):
    for row in (LEAK, CRACK):
        empty.ingest([write("crane.txt", row["text"])])
    empty.keeping.remove_reports(["crane"])
    corrected = write("crane.txt", f"{LEAK['text']} It is mended.")
    assert empty.ingest([corrected], options=ReadingOptions(revise=True)).reports == 0
    assert fates(empty, corrected, revise=True, bring_back="crane") == ["new"]
    assert fates(empty, write("crane.txt", f"{CRACK['text']} It is mended."), revise=True) == ["revised"]


def test_a_removal_tells_of_versions_and_not_of_no_reports(empty, write):
    for batch in ("first", "second", "third"):
        empty.ingest([write(f"{batch}.csv", [LEAK | {"site": batch}])])
    said = "Removed 1 earlier version of revised reports. Later versions stay."
    assert empty.keeping.remove_batch("first").summary == [said]
    assert Selection(0, "", reverted=1, versions=0).description == "the revision of 1 report"
    assert empty.keeping.remove_batch("third").summary == ["Took back the revision of 1 report."]
