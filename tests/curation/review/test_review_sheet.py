import csv
import io

import pytest
from openpyxl import load_workbook

from tests import libreoffice


def test_a_sheet_shows_contexts_and_only_its_filled_rows_are_decided(termtide, workspace, tmp_path):
    listed = termtide(workspace.folder, "terms", "list", "--status", "pending", "--limit", 4, "--format", "xlsx")
    workbook = load_workbook(io.BytesIO(listed.output))
    sheet, terms = workbook.active, workspace.terms(status="pending", limit=4, contexts=1)
    (choices,) = sheet.data_validations.dataValidation
    assert (str(choices.sqref), choices.formula1) == ("C2:C5", '"accept,reject,correct,withdraw,reopen"')
    (context,) = terms[0].contexts
    assert sheet["G2"].value == f"{context.before}{context.term}{context.after} ({context.report_id})"
    sheet["C2"], sheet["C3"], sheet["C4"], sheet["D4"] = "Accept", "reject", "correct", "quench tank"
    workbook.save(file := tmp_path / "filled.xlsx")
    assert "Recorded 3 decisions" in termtide(workspace.folder, "terms", "decide", file).messages
    assert [workspace.term(term.id).status for term in terms] == ["accepted", "rejected", "rejected", "pending"]
    assert workspace.term("quench tank").status == "accepted"


@pytest.mark.parametrize(
    "term", ["=Q switch", "+5 V rail", "-48 V bus", "@risk model", "'=quoted", "<r>a&b</r>", "<b>a</b> tag"]
)
def test_a_term_that_looks_like_a_formula_comes_back_unchanged(termtide, workspace, answer, write, tmp_path, term):
    answer(workspace, term, "accept")
    words = workspace.folder, "terms", "list", "--status", "accepted", "--format"
    workbook = load_workbook(io.BytesIO(termtide(*words, "xlsx").output))
    assert (workbook.active["B2"].value, workbook.active["B2"].data_type) == (term, "s")
    (row,) = csv.DictReader(io.StringIO(termtide(*words, "csv").output.decode()))
    assert row["term"] == (term if term[0] == "<" else f"'{term}")
    workspace.decide("term", write("back.csv", [row | {"decision": "accept"}]), "second")
    assert [(one.label, one.reviewer) for one in workspace.decisions()] == [(term, "first"), (term, "second")]


def test_a_workbook_is_filled_in_and_saved_by_libreoffice(termtide, workspace, answer, write, tmp_path):
    listed = termtide(workspace.folder, "terms", "list", "--status", "pending", "--limit", 7, "--format", "xlsx")
    terms = workspace.terms(status="pending", limit=7)
    # Calc would take two of the corrections for a formula and a date. Row 9 is added below the list.
    cells = {"C2": "accept", "C3": "reject", "C4": "correct", "D4": "Schrägsitz valve", "D5": "=Q switch"}
    cells |= {"D6": "2024-03-05", "B9": "quench tank", "C9": "accept"}
    copies = [tmp_path / "saved.xlsx", tmp_path / "saved.csv"]
    libreoffice.fill_in(write("terms.xlsx", listed.output), cells, copies)

    assert (
        "Recorded 6 decisions"
        in termtide(workspace.folder, "terms", "decide", copies[0], "--reviewer", "first").messages
    )
    assert [workspace.term(term.id).status for term in terms] == ["accepted"] + ["rejected"] * 4 + ["pending"] * 2
    accepted = {term.term for term in workspace.terms(status="accepted")}
    accepted -= {workspace.term(text).term for term in (terms[0], *terms[2:5]) for text in term.together_with}
    assert accepted == {terms[0].term, "Schrägsitz valve", "=Q switch", "2024-03-05", "quench tank"}

    answer(workspace, terms[0], "reject")
    assert [workspace.decide("term", copy, "first").repeated for copy in copies] == [6, 6]
    assert workspace.term(terms[0].id).status == "rejected"
