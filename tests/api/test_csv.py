import codecs
import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st
from sqlmodel import select
from typer.main import get_group

from api.cli.main import app
from curation.files.spreadsheets import as_csv, guarded, unguarded
from curation.termbase.requests import Edit, TermEdit
from models.tables import Batch, Report

FORMULA = "=1+1;=2+2\n@SUM(A1)"
TEXTS = st.text("=+-@\uff1d'\";, \t\r\n\xa0a", max_size=8)


def formulas(content):
    """The cells that a spreadsheet could run, whichever separator it takes, and if it trims spaces."""
    text = content.decode("utf-8-sig")
    rows = [row for separator in ",;\t" for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator)]
    cells = (cell.strip() for row in rows for cell in row)
    return [cell for cell in cells if cell.startswith(tuple("=+-@\uff1d")) and not re.fullmatch(r"-[\d.]+", cell)]


def quick_lists():
    """Each group's commands that write a list and need no argument, but for the slow studies."""
    for name, group in get_group(app).commands.items():
        for word, command in getattr(group, "commands", {}).items() if name != "insight" else ():
            if "limit" in {one.name for one in command.params} and not any(one.required for one in command.params):
                yield name, word


@given(st.lists(TEXTS, min_size=2, max_size=2))
def test_no_cell_or_heading_is_a_formula_and_each_is_read_back_as_it_was(cells):
    assert formulas(as_csv(cells, [cells, [cells, cells[0]]])) == []
    assert [unguarded(guarded(cell)) for cell in cells] == cells


def test_every_list_is_guarded(workspace, termtide, answer, write):
    with workspace.database.write() as session:
        session.exec(select(Batch)).one().name = FORMULA
        for report in session.exec(select(Report)):
            report.site, report.columns = FORMULA, {FORMULA: FORMULA}
    answer(workspace, workspace.topics()[0], "accept", reviewer="=me", text="=1;=2", keywords=["seal", "=door"])
    answer(workspace, "fire door", "accept", reviewer="=me")
    workspace.termbase.by("=me").add(Edit([TermEdit("=pump"), TermEdit("=valve")], definition=FORMULA))
    workspace.import_abbreviations(write("=list.csv", "short,long\n=A,=alarm\n"))
    workspace.retrain()
    commands = [*quick_lists(), ("insight", "breakdown", "--by", "site"), ("insight", "compare", FORMULA)]
    commands += [("termbase", one, "fire door") for one in ("concordance", "frequency")]
    written = {words: termtide(workspace.folder, *words, "--format", "csv").output for words in commands}
    assert {words: found for words, content in written.items() if (found := formulas(content))} == {}
    assert {words[0] for words, content in written.items() if b"'=" in content} >= {
        *("abbreviations", "batches", "decisions", "insight", "models", "reports", "reviewers", "termbase", "topics")
    }


def test_a_termbases_own_headings_are_guarded_and_come_back(empty, write):
    editor = empty.termbase.by("editor")
    editor.import_file(write("own.csv", 'id,term,"=a;=b"\n1,pump,"x;=1"\n'))
    assert formulas(exported := empty.termbase.exported("csv")) == []
    assert editor.import_file(write("back.csv", exported)).change is None


def test_csv_for_people_tells_excel_its_encoding_and_csv_for_programs_starts_with_its_header(
    empty, termtide, service_of, tmp_path
):
    empty.termbase.by("editor").add(Edit([TermEdit("façade")]))
    client, file = service_of(empty).client(), tmp_path / "terms.csv"
    plain = client.get("/api/termbase/export?format=csv").content
    assert plain.decode().startswith("concept id,")
    assert 'value="excel-csv"' in client.get("/termbase/files").text
    assert client.get("/api/termbase/export?format=excel-csv").content == codecs.BOM_UTF8 + plain
    for options, expected in (([], codecs.BOM_UTF8 + plain), (["--format", "csv"], plain)):
        termtide(empty.folder, "termbase", "export", file, *options)
        assert file.read_bytes() == expected
    listed = [termtide(empty.folder, "termbase", "list", "--format", form).output for form in ("csv", "excel-csv")]
    assert (listed[0][:3], listed[1]) == (b"id,", codecs.BOM_UTF8 + listed[0])
