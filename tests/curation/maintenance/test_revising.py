"""A revision keeps the earlier version, and removing its batch takes it back."""

import pytest

from curation import ReadingOptions
from curation.errors import BatchError
from tests.contents import files_with, tables_with
from tests.files import rows_in

FIRST = {
    "id": "R-1",
    "site": "Yard",
    "state": "open",
    "text": "The Zorblatt feed pump (ZFP) tripped twice during the night shift, and its gland packing leaked.",
}
SECOND = FIRST | {"text": FIRST["text"].replace("Zorblatt feed pump (ZFP)", "Quillon dosing pump")}
THIRD = SECOND | {"site": "Harbour"}
OTHER = {"id": "R-2", "site": "Yard", "state": "open", "text": "The gland packing of the gate valve was replaced."}


def standing(workspace):
    """What a user can see of the reports, the terms, the topics and the batches."""
    reports = [workspace.browse.report(report.id) for report in workspace.reports()]
    terms = workspace.terms(contexts=8)
    return {
        "reports": [(one.id, one.batch, one.date, one.site, one.content, one.columns, one.topic) for one in reports],
        "terms": {term.id: (term.term, term.status, term.count, term.reports, len(term.contexts)) for term in terms},
        # A term with more has only a sample of them.
        "contexts": {term.id: set(term.contexts) for term in terms if term.count <= 8},
        "topics": {one.id: (one.status, one.keywords, sorted(one.report_ids)) for one in workspace.topics()},
        "abbreviations": workspace.abbreviations(),
        "batches": [(batch.name, batch.reports) for batch in workspace.browse.batches().items],
    }


def fates(workspace, *files, **options):
    preview = workspace.intake.preview(workspace.intake.read(files, ReadingOptions(**options)))
    return [report.status for report in preview.reports]


def test_removing_a_batch_takes_back_its_revisions_and_its_changes_to_columns(workspace, sample, write, answer):
    answer(workspace, topic := workspace.topics()[0], "accept", text="Kept")
    answer(workspace, "wooden wedge", "accept")
    workspace.retrain()
    before, rows = standing(workspace), rows_in(sample[0])
    wrong = [row | {"text": f"The Quillon gasket was changed on line {n}."} for n, row in enumerate(rows[:30])]
    file = write("wrong.jsonl", [*wrong, rows[30] | {"state": "closed"}, OTHER])
    assert workspace.ingest([file], options=ReadingOptions(revise=True)).revised == 30
    assert {report.id for report in workspace.reports(topic="Kept")} >= set(topic.report_ids)

    removed = workspace.keeping.remove_batch("wrong")
    assert removed.summary == ["Removed 1 report.", "Took back the revision of 30 reports."]
    assert standing(workspace) == before
    assert [report.id for report in workspace.reports(search="wooden wedge")] == ["MR-002"]
    assert workspace.recurrences.similar(report="MR-001").reports
    assert tables_with(workspace, "quillon") == files_with(workspace.folder, "quillon") == set()


@pytest.mark.parametrize("database", ["empty", "on_postgresql"])
def test_each_version_goes_with_its_own_batch(database, request, write):
    workspace = request.getfixturevalue(database)
    workspace = workspace() if callable(workspace) else workspace
    files = [write(f"{name}.csv", [row]) for name, row in {"a": FIRST, "b": SECOND, "c": THIRD}.items()]
    workspace.ingest(files[:1])
    before = standing(workspace)
    workspace.ingest(files[1:2])
    workspace.ingest(files[2:])
    shown = workspace.browse.report("R-1").earlier_versions
    assert [(one.batch, one.content) for one in shown] == [("b", SECOND["text"]), ("a", FIRST["text"])]
    assert fates(workspace, *files) == ["outdated", "outdated", "known"]
    assert fates(workspace, files[0], bring_back="R-1") == ["revised"]

    workspace.keeping.remove_batch("b")
    assert [(one.batch, one.site) for one in workspace.reports()] == [("c", "Harbour")]
    workspace.keeping.remove_batch("c")
    assert standing(workspace) == before
    assert fates(workspace, files[1]) == ["revised"]


def test_removing_a_report_removes_its_earlier_versions(empty, write):
    empty.ingest([first := write("a.csv", [FIRST])])
    empty.ingest([write("b.csv", [SECOND, OTHER])])
    empty.keeping.rebuild()
    assert [(one.name, one.reports) for one in empty.browse.batches().items] == [("b", 2), ("a", 0)]
    empty.keeping.remove_reports(["R-1"])
    assert tables_with(empty, "zorblatt") == files_with(empty.folder, "zorblatt") == set()
    assert empty.browse.batch_names() == ["b"]
    assert fates(empty, first) == fates(empty, first, id_column="none") == ["removed"]


def test_removing_the_first_batch_leaves_the_revision(empty, write):
    empty.ingest([write("a.csv", [FIRST, OTHER])])
    empty.ingest([write("b.csv", [SECOND])])
    backup = empty.keeping.back_up()
    removed = empty.keeping.remove_batch("a")
    assert [(one.id, one.batch) for one in empty.reports()] == [("R-1", "b")]
    assert tables_with(empty, "zorblatt") == set()
    assert backup.name in removed.notes[-1]


def test_the_next_ingest_analyses_a_version_that_came_back_without_a_model(empty, write, monkeypatch):
    empty.ingest([first := write("a.csv", [FIRST, OTHER])])
    before = standing(empty)
    empty.ingest([write("b.csv", [SECOND])])
    with monkeypatch.context() as patch:
        patch.setattr("curation.pipeline.reinstating.analyser_for", None)
        assert empty.keeping.remove_batch("b").notes[0].startswith("Clearing up failed")
    assert empty.browse.report("R-1").content == FIRST["text"]
    empty.ingest([first])
    assert standing(empty) == before


def test_a_restore_takes_back_a_revision_that_was_taken_back_since(empty, write):
    empty.ingest([write("a.csv", [FIRST])])
    before = standing(empty)
    empty.ingest([write("b.csv", [SECOND])])
    backup = empty.keeping.back_up()
    empty.keeping.remove_batch("b")
    empty.keeping.restore(backup, replace=True)
    assert standing(empty) == before


def test_a_batch_that_was_set_aside_is_mended_by_revising_it(empty, write, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("curation.pipeline.shards.analyse", None)
        with pytest.raises(BatchError):
            empty.ingest([write("a.csv", [FIRST])])
    assert "set aside" not in " ".join(empty.ingest([write("b.csv", [SECOND])]).notes)
    empty.keeping.remove_batch("b")
    assert [bool(batch.set_aside) for batch in empty.browse.batches().items] == [True]
