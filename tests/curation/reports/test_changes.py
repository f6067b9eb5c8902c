"""An ingest never destroys a report."""

from contextlib import nullcontext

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


@pytest.mark.parametrize(
    ("findings", "changed", "is_revision"),
    [
        ("oil leaks from the motor", {"date": "2024-03-08", "site": "Yard"}, False),
        ("oil leaks from the motor", {"date": "2024-03-08"}, False),
        ("oil leaks from the motor", {"site": "Yard"}, False),
        ("oil leaks from the motor", {}, True),
        ("six broken strands, now replaced by a fitter", {"date": "2024-03-08", "site": "Yard"}, True),
        ("ten broken strands", {"date": "2024-03-08"}, True),
    ],
)
def test_a_form_with_other_findings_and_another_date_or_site_is_another_report(
    empty, write, findings, changed, is_revision
):
    row = {"id": "7", "date": "2024-03-01", "site": "Dock", "text": FORM.format("six broken strands")}
    empty.ingest([write("a.csv", [row])])
    file = write("b.csv", [row | changed | {"text": FORM.format(findings)}])
    with nullcontext() if is_revision else pytest.raises(InputError, match="another date or site"):
        assert fates(empty, file) == ["revised"]


def test_a_shared_closing_formula_does_not_relate_two_texts(empty, write):
    closing = "The duty manager has been told."
    empty.ingest([write("a.csv", [{"id": "7", "text": f"{STORY} {closing}"}])])
    other = f"A lorry backed into a gate at the north yard and bent both of its posts. {closing}"
    with pytest.raises(InputError, match="wholly different"):
        fates(empty, write("b.csv", [{"id": "7", "text": other}]))


def test_a_document_revises_only_one_that_is_like_it(empty, write):
    empty.ingest([write("a/log.txt", STORY).parent])
    assert fates(empty, write("b/log.txt", FORM).parent, revise=True) == ["new"]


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


def export(write, name, *others, **columns):
    """Write a table with the report A and a report for each of the `others`, which are ids."""
    rows = [{"id": id_, "text": f"{STORY} Case {id_}.", **columns} for id_ in ("A", *others)]
    return write(f"{name}.csv", rows)


def take(workspace, file, is_watched):
    reading = workspace.intake.read([file])
    reading.is_watched = is_watched
    return workspace.intake.ingest(reading)


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("is_watched", [False, True])
def test_an_export_that_lacks_rows_undoes_no_correction(empty, write, at_once, is_watched):
    older = export(write, "march", state="open", cause="", crew="red")
    newer = export(write, "april", "B", state="closed", cause="wear", crew="")
    for files in [[older, newer]] if at_once else [[older], [newer]]:
        empty.ingest(files)
    assert fates(empty, older) == fates(empty, older, revise=True) == ["outdated"]
    assert fates(empty, older, bring_back="A") == ["updated"]

    (note,) = take(empty, export(write, "copy", state="open", cause="", crew="red", cost="low"), is_watched).notes
    assert "row 2: it has an earlier value of 'state', 'cause', 'crew' in an older export" in note
    assert empty.browse.report("A").columns == {"state": "closed", "cause": "wear", "cost": "low"}


def test_an_older_export_is_still_known_after_a_revision_and_an_erasure(empty, write):
    empty.ingest([older := export(write, "march", owner="Zorblatt")])
    assert empty.ingest([export(write, "april", "B", owner="night shift", title="Leak")]).revised == 1
    empty.keeping.erase(["Zorblatt"])
    assert fates(empty, older) == ["outdated"]


@pytest.mark.parametrize("is_watched", [False, True])
@pytest.mark.parametrize("last", ["BC", "C", "B"], ids=["grown", "rolling", "same rows"])
def test_a_value_returns_in_a_newer_export(empty, write, is_watched, last):
    for month, (others, state) in enumerate([("", "open"), ("B", "closed"), (last, "open")]):
        take(empty, export(write, f"month-{month}", *others, state=state), is_watched)
        assert empty.browse.report("A").columns == {"state": state}


@pytest.mark.parametrize("mistake", ["wrong", ""])
def test_the_good_file_puts_overwritten_columns_right_but_only_by_hand(empty, write, mistake):
    empty.ingest([good := export(write, "good", owner="day shift")])
    empty.ingest([export(write, "bad", owner=mistake)])
    assert take(empty, good, is_watched=True).updated == 0
    assert (empty.ingest([good]).updated, empty.browse.report("A").columns) == (1, {"owner": "day shift"})


def test_the_values_that_came_with_a_removed_batch_can_come_again(empty, write):
    def ingest(state, story):
        rows = [{"id": "A", "text": f"{STORY} Case A.", "state": state}, {"id": state, "text": story, "state": ""}]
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
