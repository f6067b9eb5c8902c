"""An ingest never destroys a report."""

import pytest
from sqlmodel import select

from curation import InputError, ReadingOptions
from models.categories import Assignment, Scheme
from models.tables import Report
from tests.files import rows_in

FORM = (
    "Weekly inspection of the overhead crane. Check the hook, the latch, the wire rope, the drum, the brakes and both "
    "limit switches. Test the horn and the pendant. Sign the form and hand it to the shift leader. Findings: {}."
)
STORY = "During the night shift the gland packing of the second raw water pump began to leak onto the floor below it."


def fates(workspace, *files, **options):
    preview = workspace.intake.preview(workspace.intake.read(files, ReadingOptions(**options)))
    return [report.status for report in preview.reports]


def findings(workspace):
    reports = map(workspace.browse.report, (report.id for report in workspace.reports()))
    return {report.id: report.content.rpartition(": ")[2] for report in reports}


def test_a_document_with_a_known_name_is_a_revision_only_on_request(empty, write):
    empty.ingest([write("1/crane.txt", FORM.format("a bent latch"))])
    second = empty.ingest([write("2/crane.txt", FORM.format("two broken strands in the rope"))])
    assert (second.reports, second.revised) == (1, 0)
    assert "--revise" in second.notes[0]
    namesake = empty.reports()[1].id
    assert findings(empty) == {"crane": "a bent latch.", namesake: "two broken strands in the rope."}

    corrected = write("3/crane.txt", FORM.format("six broken strands in the rope"))
    assert empty.ingest([corrected], options=ReadingOptions(revise=True)).revised == 1
    assert findings(empty) == {"crane": "a bent latch.", namesake: "six broken strands in the rope."}
    assert fates(empty, corrected.parents[1] / "2/crane.txt", corrected, revise=True) == ["outdated", "known"]
    with pytest.raises(InputError, match=r"the id 'crane' is taken by a report from crane\.txt"):
        fates(empty, write("a.csv", [{"id": "crane", "text": STORY}]))


@pytest.mark.parametrize("unrelated", [1, 2, 3])
def test_a_known_id_with_an_unrelated_text_stops_the_ingest(workspace, sample, write, unrelated):
    rows = [row | {"text": row["text"] + " It is closed."} for row in rows_in(sample[0])]
    file = write("a.jsonl", [row | {"text": STORY} for row in rows[:unrelated]] + rows[unrelated:])
    with pytest.raises(InputError, match=r"row 1: the id 'MR-001' .* wholly different .*--id-column none.*--revise"):
        workspace.ingest([file])
    assert fates(workspace, file, revise=True) == ["revised"] * 36
    assert fates(workspace, file, id_column="none") == ["new"] * 36


def test_a_short_text_is_told_from_another_and_may_grow(empty, write):
    empty.ingest([write("a.csv", [{"id": "7", "text": "The pump leaked."}])])
    with pytest.raises(InputError, match="wholly different"):
        fates(empty, write("b.csv", [{"id": "7", "text": "The door jammed."}]))
    assert fates(empty, write("c.csv", [{"id": "7", "text": f"The pump leaked: {FORM}"}])) == ["revised"]


@pytest.mark.parametrize("ids", [["A", "B", "C", "D"], ["", "", "", ""]])
def test_other_columns_are_updated_and_counted_with_no_analysis(empty, write, monkeypatch, ids):
    def table(*cells):
        return [{"id": id_, "text": f"{STORY} Case {n}.", **cells[n]} for n, id_ in enumerate(ids)]

    empty.ingest([write("a.csv", table(*[{"state": "open", "crew": "red"}] * 4))])
    monkeypatch.setattr("curation.pipeline.ingest.analyser_for", None)
    changes = ("closed", ""), ("open", "wear"), ("", ""), ("open", "")
    file = write("b.csv", table(*({"state": state, "cause": cause} for state, cause in changes)))
    assert fates(empty, file) == ["updated", "updated", "updated", "known"]

    ingested = empty.ingest([file])
    assert (ingested.batches, ingested.updated, ingested.known) == ([], 3, 1)
    assert ingested.summary[0] == "Updated the other columns of 3 reports."
    assert [empty.browse.report(report.id).columns for report in empty.reports()] == [
        {"state": "closed", "crew": "red"},
        {"state": "open", "crew": "red", "cause": "wear"},
        {"crew": "red"},
        {"state": "open", "crew": "red"},
    ]
    assert fates(empty, file) == ["known"] * 4


def export(write, name, **columns):
    return write(f"{name}.csv", [{"id": "A", "text": STORY, **columns}])


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("is_watched", [False, True])
def test_an_older_export_undoes_no_correction(empty, write, at_once, is_watched):
    older = export(write, "march", state="open", cause="", crew="red")
    newer = export(write, "april", state="closed", cause="wear", crew="")
    for files in [[older, newer]] if at_once else [[older], [newer]]:
        empty.ingest(files)
    assert fates(empty, older) == ["outdated"]

    reading = empty.intake.read([export(write, "copy", state="open", cause="", crew="red", cost="low")])
    reading.is_watched = is_watched
    (note,) = empty.intake.ingest(reading).notes
    assert "row 2: it has an earlier value of 'state', 'cause', 'crew', so the later one stays" in note
    assert empty.browse.report("A").columns == {"state": "closed", "cause": "wear", "cost": "low"}


def test_an_older_export_is_still_known_after_a_revision_and_an_erasure(empty, write):
    empty.ingest([older := export(write, "march", owner="Zorblatt")])
    assert empty.ingest([export(write, "april", owner="night shift", title="Leak")]).revised == 1
    empty.keeping.erase(["Zorblatt"])
    assert fates(empty, older) == ["outdated"]


def test_a_column_goes_back_to_an_earlier_value_on_request(empty, write):
    for state in ("open", "closed"):
        empty.ingest([export(write, state, state=state)])
    reopened = empty.ingest([export(write, "reopened", state="open")], options=ReadingOptions(revise=True))
    assert (reopened.updated, empty.browse.report("A").columns) == (1, {"state": "open"})
    assert reopened.notes[0].endswith("row 2: an earlier value of 'state' is put back.")


def test_the_values_that_came_with_a_removed_batch_can_come_again(empty, write):
    def ingest(state, story):
        rows = [{"id": "A", "text": STORY, "state": state}, {"id": state, "text": story, "state": ""}]
        return empty.ingest([write(f"{state}.csv", rows)])

    empty.ingest([export(write, "open", state="open")])
    ingest("closed", FORM)
    ingest("filed", "The door of the pump room was stuck.")
    for batch in ("filed", "closed"):
        empty.keeping.remove_batch(batch)
    assert (ingest("closed", FORM).updated, empty.browse.report("A").columns) == (1, {"state": "closed"})


def test_a_stock_phrase_does_not_make_one_row_an_update_of_another(empty, write):
    def week(number, unit, finding):
        return write(f"{number}/log.csv", [{"text": "No defects.", "unit": unit}, {"text": finding, "unit": "hoist"}])

    empty.ingest([week(1, "crane", STORY)])
    empty.ingest([second := week(2, "boiler", FORM)])
    units = [empty.browse.report(report.id).columns["unit"] for report in empty.reports()]
    assert units == ["crane", "hoist", "boiler", "hoist"]
    assert fates(empty, second) == ["known", "known"]
    assert fates(empty, week(1, "gantry", STORY)) == ["updated", "known"]


def test_of_several_exports_in_one_ingest_the_last_counts(workspace, sample, write):
    row = rows_in(sample[0])[0]
    files = [write(f"{state}.jsonl", [row | {"state": state}]) for state in ("open", "closed")]
    assert workspace.ingest(files).updated == 1
    assert workspace.browse.report("MR-001").columns == {"state": "closed"}


def test_a_corrected_label_is_compared_with_the_classifier_again(labelled, sample, write):
    labelled.categories.train("area")
    with labelled.database.read() as session:
        before = outcomes(session, "MR-002")
    assert set(before.values()) == {"predicted"}
    labelled.ingest([write("a.jsonl", [rows_in(sample[0])[1] | {"area": "roofs"}])])
    with labelled.database.read() as session:
        assert outcomes(session, "MR-002") == dict.fromkeys(before, "wrong") | {"roofs": "missed"}


def outcomes(session, name):
    query = select(Assignment.category, Assignment.outcome).join(Report).where(Report.name == name)
    return {session.exec(select(Scheme)).one().categories[at]: outcome for at, outcome in session.exec(query)}
