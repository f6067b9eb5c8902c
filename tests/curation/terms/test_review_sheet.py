import csv
import io

import pytest
from openpyxl import load_workbook


def test_a_sheet_shows_contexts_and_only_its_filled_rows_are_decided(termtide, workspace, tmp_path):
    listed = termtide(workspace.folder, "terms", "list", "--status", "pending", "--limit", 4, "--format", "xlsx")
    workbook = load_workbook(io.BytesIO(listed.output))
    sheet, terms = workbook.active, workspace.terms(status="pending", limit=4, contexts=1)
    (choices,) = sheet.data_validations.dataValidation
    assert (str(choices.sqref), choices.formula1) == ("C2:C5", '"accept,reject,correct,withdraw,reopen"')
    (context,) = terms[0].contexts
    assert sheet["E2"].value == f"{context.before}{context.term}{context.after} ({context.report_id})"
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
