import json
from datetime import date

import pytest

from curation import InputError, ReadingOptions
from curation.files.sources import Upload
from curation.reports.reading import read_reports
from tests.files import column, ods, pdf, xls, xlsx, zipped

LEAK, JAM = "The seal leaked during the night shift.", "The door jammed when it was closed."
EXPECTED = [("007", "2024-03-25", "North", LEAK), ("008", "2024-04-01", "South", JAM)]
ROWS = f"007,2024-03-25,North,{LEAK}\n008,2024-04-01,South,{JAM}\n"
HEADER = "Report No.,Event Date,Plant,Narrative\n"
OBJECTS = [dict(zip(["id", "date", "site", "text"], row, strict=True)) for row in EXPECTED]
SHEET = [["Id", "Date", "Site", "Description"], [(7, "000"), (date(2024, 3, 25), "d/m/yy"), "North", LEAK]]
SECOND = [SHEET[0], ["008", 45383, "South", JAM]]
FRENCH = "La pompe de refroidissement s'est arrêtée pendant la nuit à cause d'une fuite du joint."


def read(name, content, **options):
    upload = Upload(name, content.encode() if isinstance(content, str) else content)
    return read_reports([upload], ReadingOptions(**options))


def found(reading):
    return [(one.name, one.fields["date"], one.fields["site"], one.text) for one in reading.reports]


TABLES = {
    "plain.csv": HEADER + ROWS,
    "capitals.csv": HEADER.upper().replace(" ", "_") + ROWS,
    "titled.csv": "Monthly report\nExported by,Quality\nExported on,2024-05-01\n\n" + HEADER + "\n" + ROWS + ",,,\n",
    "hinted.csv": "sep=;\n" + (HEADER + ROWS).replace(",", ";"),
    "groups.csv": " ,Event,Event,Report 1,\n" + HEADER.replace("\n", ",\n\n") + ROWS,
    "merged.csv": "Report No.,Event,,Narrative\n,Date,Plant,\n" + ROWS,
    "unknown-names.csv": "XR,When,Station,Please say what happened in your own words.\n" + ROWS,
    "indexed.csv": f",{HEADER}0,{ROWS.replace('008', '1,008')}",
    "dates.csv": HEADER + ROWS.replace("2024-03-25", "25/03/2024").replace("2024-04-01", "01/04/2024"),
    "html.csv": HEADER + ROWS.replace(LEAK, f"<p>{LEAK.replace(' seal', '&nbsp;<b>seal</b>')}</p>"),
    "list.json": json.dumps(OBJECTS, indent=2),
    "envelope.json": json.dumps({"count": 2, "data": {"tags": ["a"], "results": OBJECTS}}),
    "by-column.json": json.dumps({name: {n: row[name] for n, row in enumerate(OBJECTS)} for name in OBJECTS[0]}),
    "by-id.json": json.dumps({row["id"]: {name: row[name] for name in ("date", "site", "text")} for row in OBJECTS}),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "unicode.txt": (HEADER + ROWS).replace(",", "\t").encode("utf-16"),
    "commas.txt": "Monthly report\n\n" + HEADER + ROWS,
    "bars.dat": (HEADER + ROWS).replace(",", "|"),
    "no-ending": (HEADER + ROWS).replace(",", ";"),
    "console.txt": (HEADER + "---,---,---,---\n" + ROWS).replace(",", " | "),
    "packed.zip": zipped({"dump.out": (HEADER + ROWS).replace(",", "|")}),
    "camel-case.csv": "WorkOrderNo,ActualStartDate,PlantName,LongDescription\n" + ROWS,
    "run-together.csv": "WONUM,ACTSTARTDATE,SITEID,DESCRIPTION\n" + ROWS,
    "tabs.xls": (HEADER + ROWS).replace(",", "\t"),
    "excel-97.xls": xls([SHEET[0], *EXPECTED]),
    "calc.ods": ods(March=[SHEET[0], *EXPECTED]),
    "offset.xlsx": xlsx(a=[[], *([None, *row] for row in [*SHEET, SECOND[1]])]),
    "sheets.xlsx": xlsx(About=[["What this workbook is for."], ["Who keeps it."]], March=SHEET, April=SECOND),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_people_save_it_needs_no_option(name):
    assert found(read(name, TABLES[name])) == EXPECTED


def test_what_was_found_is_said():
    (said,) = read("a.csv", "Reports\n\n" + HEADER.replace("\n", ",Shift\n") + ROWS).summary
    assert said == (
        "a.csv: the text is 'narrative', the id 'report no.', the date 'event date', the site 'plant'. "
        "The header is row 3. Kept for grouping: 'shift'."
    )


def test_other_columns_are_kept_and_nested_keys_are_columns():
    rows = [{"key": "OPS-1", "fields": {"Description": LEAK, "status": {"name": "Open"}, "labels": ["a"]}}]
    (report,) = read("a.json", json.dumps(rows)).reports
    assert (report.name, report.text) == ("OPS-1", LEAK)
    assert report.columns == {"fields.status.name": "Open", "fields.labels": ["a"]}


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", f"{LEAK}\n{JAM}\n", [LEAK, JAM]),
        ("a.csv", f"1,{LEAK}\n2,Door jammed\n3,{JAM}\n", [LEAK, "Door jammed", JAM]),
        ("a.csv", "Story\nLeak\nJam\n", ["Leak", "Jam"]),
        ("a.tsv", 'id\ttext\n1\t"Stop", he said\n2\tA 2" pipe\n', ['"Stop", he said', 'A 2" pipe']),
        ("a.csv", f"Narrative,Shift,Narrative\n{LEAK},A,{JAM}\n{JAM},B,\n", [f"{LEAK}\n\n{JAM}", JAM]),
        ("a.json", json.dumps({"text": LEAK, "parts": [{"name": "seal"}]}), [LEAK]),
    ],
    ids=["no header", "no header, and a row like one", "short texts", "bare quotes", "repeated name", "one object"],
)
def test_no_text_is_lost(name, content, texts):
    assert [report.text for report in read(name, content).reports] == texts


def test_two_columns_of_prose_are_asked_about_and_can_be_joined():
    table = f"problem,action,cost\n{LEAK},{JAM},5\n"
    with pytest.raises(InputError, match=r"which column holds the reports' text.*--text-column.*'problem', 'action'"):
        read("a.csv", table)
    assert read("a.csv", table, text_column=["Action", "problem"]).reports[0].text == f"{JAM}\n\n{LEAK}"
    with pytest.raises(InputError, match=r"there is no column 'plant' for --site-column. The columns are: 'problem'"):
        read("a.csv", table, text_column="problem", site_column="plant")


@pytest.mark.parametrize(
    "first", ["No.\n1\n2", "Cost\n12.50\n13.25", "Day\n2024-01-05\n2024-01-06", "Tag\nP-101\nP-101"]
)
def test_a_column_that_only_looks_like_ids_is_none(first):
    table = "\n".join(f"{cell},{text}" for cell, text in zip(first.split(), ["text", LEAK, JAM], strict=True))
    assert not any(report.has_id for report in read("a.csv", table).reports)


def test_an_id_column_has_no_value_for_two_reports():
    rows = [f"X{n:03},B{min(n, 40)},Report {n}." for n in [*range(42), 0]]
    assert read("a.csv", "\n".join(["XR number,Document id,text", *rows])).layouts[0].id == "xr number"


def test_two_likely_date_columns_are_named_and_neither_is_taken():
    reading = read("a.csv", f"start date,end date,text\n2024-01-05,2024-01-06,{LEAK}\n")
    assert reading.layouts[0].date is None
    assert "'start date', 'end date'. Choose with --date-column" in reading.remarks[0].cause


def test_a_sheet_that_is_passed_over_is_named_and_can_be_chosen():
    assert read("a.xlsx", TABLES["sheets.xlsx"]).remarks[0].place == "a.xlsx, sheet 'About'"
    assert found(read("a.xlsx", TABLES["sheets.xlsx"], sheet="april")) == EXPECTED[1:]


def test_what_is_left_out_or_doubtful_is_named(write):
    rows = [("", ""), (FRENCH, ""), ("RPLCD HYD PMP CHKD LVLS ADJ PRESS RLF VLV LKG FRM LH CYL", "soon"), ("#N/A", "")]
    write("in/a.csv", [{"n": "x", "text": text, "date": when} for text, when in rows])
    write("in/locked.pdf", pdf(column(LEAK), password="secret"))
    folder = write("in/old.doc", b"\xd0\xcf").parent
    reading = read_reports([folder])
    assert [sentence.replace(f"{folder}/", "") for sentence in reading.summary[1:]] == [
        "Left out a.csv, row 2, 5: there is no text.",
        "a.csv, row 4: 'date' is not a date, and is kept as it was written.",
        "Left out locked.pdf: it is locked with a password. Save it without one.",
        "Left out old.doc: this kind of file is not read. Save it as DOCX.",
        "a.csv: the reports are in several languages: 1 in French, 1 in English.",
    ]
    assert [report.columns.get("date") for report in reading.reports] == [None, "soon"]
    assert len(read_reports([folder], ReadingOptions(skip_other_languages=True)).reports) == 1


def test_a_zip_file_gives_what_its_folder_gives(write):
    members = {"north/a.txt": LEAK, "b.md": JAM, "c.csv": HEADER + ROWS, "d.zip": zipped({"e.txt": LEAK})}
    folder = [write(f"week/{name}", content) for name, content in members.items()][-1].parent
    packed = {f"week/{name}": content for name, content in members.items()} | {"__MACOSX/week/b.md": "x"}
    for reading in (read("week.zip", zipped(packed)), read_reports([folder])):
        named = [(report.name, report.text) for report in reading.reports]
        assert named == [("b", JAM), ("007", LEAK), ("008", JAM), ("d/e", LEAK), ("north/a", LEAK)]


@pytest.mark.parametrize(
    ("options", "message"), [({"split": "week"}, "--split takes"), ({"encoding": "zip"}, "No encoding")]
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        ReadingOptions(**options)


def test_what_a_browser_saves_beside_a_page_is_no_report(write, tmp_path):
    files = {
        "a.htm": "<p>A leak.",
        "a_files/frame.html": "<p>Sign in",
        "a_files/a.js": "go()",
        "b_files/b.txt": "A crack.",
    }
    for name, text in files.items():
        write(f"saved/{name}", text)
    for source in (tmp_path / "saved", write("saved.zip", zipped(files))):
        reading = read_reports([source])
        assert ([report.text for report in reading.reports], reading.remarks) == (["A leak.", "A crack."], [])


def test_a_table_of_nothing_but_numbers_holds_no_reports(write):
    with pytest.raises(InputError, match="its only column, 'id', holds no words"):
        read_reports([write("a.csv", "id\n101\n102\n")])


def test_a_single_path_is_not_read_as_its_characters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.csv").write_text(HEADER + ROWS)
    assert found(read_reports("plain.csv")) == EXPECTED
