import json

import pytest
from sqlmodel import select

from curation import InputError
from curation.categories.assigning import read_labels
from curation.categories.model import read_concepts, read_terms
from curation.ids import term_id
from models.tables import Report
from models.vocabulary import Outcome


def test_it_is_tested_on_the_latest_reports_and_then_classifies_each_new_batch(labelled, write):
    trained = labelled.categories.train("Area")
    assert (trained.column, trained.examples, trained.tested) == ("area", 35, 7)
    assert trained.overall.right > trained.overall.wrong
    rows = labelled.categories.classified().items
    assert {row.report_id for row in rows if row.outcome != "predicted"} == {f"MR-0{n}" for n in range(30, 37)}
    assert [(row.report_id, row.category) for row in rows if row.outcome == "predicted"] == [("MR-002", "doors")]
    new = [
        {"id": "a", "text": "The fire door was wedged open, so a fire watch was posted at the door."},
        {"id": "b", "text": "The fire door did not latch, and the door closer was replaced.", "area": "roofs"},
    ]
    labelled.ingest([write("new.jsonl", new)])
    found = {(row.report_id, row.category, row.outcome) for row in labelled.categories.classified(batch="new").items}
    assert found == {("a", "doors", "predicted"), ("b", "doors", "wrong"), ("b", "roofs", "missed")}
    for score in labelled.categories.classifier("area").scores:
        for outcome in Outcome:
            counted = labelled.categories.classified(column="area", category=score.category, outcome=outcome)
            assert counted.total == getattr(score, outcome)


def test_training_again_replaces_a_classifier_and_removing_leaves_the_labels(labelled):
    labelled.categories.train("area")
    labelled.categories.train("area", learner="naive-bayes", terms=20)
    assert [(one.learner, one.terms, one.tested) for one in labelled.categories.classifiers()] == [
        ("naive-bayes", 20, 7)
    ]
    with pytest.raises(InputError, match=r"label in the column 'cause'.*: area"):
        labelled.categories.train("cause")
    labelled.categories.remove("area")
    assert (labelled.categories.classified().total, labelled.categories.columns()) == (0, ["area"])
    with pytest.raises(InputError, match="No classifier was trained for the column 'area'"):
        labelled.categories.classifier("area")


def test_labels_come_from_lists_numbers_and_separated_text_in_order_of_date(workspace):
    cells = {1: ("2025-03", ["a; b", "c"]), 2: ("2025-01", " a ;; a;b "), 3: ("2025-02", 7), 4: (None, " ")}
    with workspace.database.write() as session:
        for id_, (date, cell) in cells.items():
            session.get_one(Report, id_).sqlmodel_update({"date": date, "columns": {"area": cell}})
    with workspace.database.read() as session:
        found = read_labels(session, cells, "area", ";")
        assert json.dumps(found) == json.dumps({2: ["a", "b"], 3: ["7"], 1: ["a", "b", "c"]})
        assert read_labels(session, [1], "area", "") == {1: ["a; b", "c"]}


def test_an_abbreviation_counts_as_its_long_form(workspace, write):
    workspace.import_abbreviations(write("list.csv", [{"short": "CW", "long": "cooling water"}]))
    workspace.ingest([write("short.jsonl", [{"id": "short", "text": "The CW pump tripped."}])])
    with workspace.database.read() as session:
        ids = session.exec(select(Report.id).where(Report.name.in_(["short", "MR-003"]))).all()
        for terms in read_terms(session, ids, read_concepts(session)).values():
            assert {term_id("cooling water"), term_id("water")} <= terms.keys()
        assert term_id("water") not in read_terms(session, [max(ids)], {})[max(ids)]
