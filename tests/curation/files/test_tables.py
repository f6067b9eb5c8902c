import io
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from curation import InputError, Kind
from curation.files.tables import read_table
from curation.review.decision_files import read_answers

ROWS = [{"id": "007", "text": "Façade “A”, cracked; 5 °C"}, {"id": "008", "text": "Two\nlines"}]
CLEAN = 'id,text\n007,"Façade “A”, cracked; 5 °C"\n008,"Two\nlines"\n'
SHEET = [["id", "text"], *[list(row.values()) for row in ROWS]]


def workbook(*rows, second=(), state="visible"):
    book, saved = Workbook(), io.BytesIO()
    book.create_sheet("Second").sheet_state = state
    for sheet, its_rows in zip(book.worksheets, (rows, second), strict=True):
        for row in its_rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def edited(book, old, new):
    saved = io.BytesIO()
    with ZipFile(io.BytesIO(book)) as source, ZipFile(saved, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("signed.csv", CLEAN.encode("utf-8-sig")),
        ("windows.CSV", CLEAN.replace("\n", "\r\n").encode("cp1252")),
        ("unicode.csv", CLEAN.encode("utf-16")),
        ("old-mac.csv", CLEAN.replace("\n", "\r")),
        ("semicolons.csv", CLEAN.replace("id,", "id;").replace(',"', ';"')),
        ("tabs.tsv", CLEAN.replace("id,", "id\t").replace(',"', '\t"')),
        ("titled.csv", "Reports, March\n\n" + CLEAN.replace("id,text", " ID , Text ") + ",\n\n"),
        ("sheet.xlsx", workbook(["Reports"], [], ["Id", "Text"], *[list(row.values()) for row in ROWS])),
        ("wrong-size.xlsx", edited(workbook(*SHEET), b"A1:B3", b"A1:B2")),
        ("returns.xlsx", edited(workbook(*SHEET), b"Two", b"Two_x000D_")),
        ("notes.xlsx", workbook(["About this export"], second=SHEET)),
        ("hidden.xlsx", workbook(*SHEET, second=[["text"], ["draft"]], state="hidden")),
        ("joined.csv", "\ufeff" + CLEAN.replace("008", "\ufeffid,text\n008")),
        ("fenced.csv", f"```csv\n{CLEAN}```\n"),
        ("lines.jsonl", ROWS),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value and "\r" not in value else "",
)
def test_a_table_as_people_save_it(write, name, content):
    assert [row.cells for row in read_table(write(name, content), "text").rows] == ROWS


def test_a_single_column_of_tab_separated_values_may_hold_commas(write):
    assert [row.text("text") for row in read_table(write("a.tsv", "text\nleak, fire\n"), "text").rows] == ["leak, fire"]


def test_keys_that_differ_only_in_case_are_both_kept(write):
    (row,) = read_table(write("a.jsonl", [{"text": "leak", "Text": "fire"}]), "text").rows
    assert row.cells == {"text": "leak", "text 2": "fire"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,story\n1,x\n", r"a\.csv, row 1: there is no column 'text'\. The columns are: 'id', 'story'"),
        ("a.csv", "id,text\n1,x\n2,leak, then fire\n", r"a\.csv, row 3: it has 3 cells, and the header has 2"),
        ("a.csv", 'id,text\n1,"open\n2,x\n', r"a\.csv, row 2: a quote is not closed"),
        ("a.csv", 'id,story\n1,"open\n2,x\n', r"a\.csv, row 1: there is no column 'text'"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x81", r"a\.csv: this is not a text file"),
        ("a.jsonl", '{"text": "x"}\n{"text": \n', r"a\.jsonl, row 2: this is not JSON"),
        ("a.jsonl", "[1]\n", r"a\.jsonl, row 1: each row must be one JSON object"),
        ("a.jsonl", '{"text": "\\ud83d"}\n', r"a\.jsonl, row 1: it holds half of a Unicode surrogate pair"),
        ("a.xlsx", "id,text\n", r"a\.xlsx: this is not an Excel workbook"),
        ("a.xlsx", edited(workbook(*SHEET), b"</sheetData>", b""), r"a\.xlsx: .* damaged"),
        ("a.xlsx", workbook(*SHEET, second=SHEET), r"a\.xlsx: the sheets 'Sheet', 'Second' each hold"),
        ("a.csv", "id,medium,story\n1,text,leak\n2,call,fire\n", r"a\.csv, row 1: there is no column 'text'"),
        ("a.csv", "text,Text\nleak,fire\n", r"a\.csv, row 1: two columns are called 'text'"),
        ("a.jsonl", '{"text": ' + "1" * 5000 + "}", r"a\.jsonl, row 1: it holds a number too long"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 80 else "",
)
def test_a_bad_table_is_named_with_its_row_and_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write(name, content), "text")


def test_decisions_as_people_paste_and_type_them(write):
    file = write(
        "a.csv", "Sheet,Sheet,Review\nScore,Term,Decision\n1,<b>café door</b>&nbsp;,Accept.\n".encode("cp1252")
    )
    (answer,), _ = read_answers(file, Kind.TERM, "first", settles=False)
    assert (answer.term, answer.verdict) == ("café door", "accept")
