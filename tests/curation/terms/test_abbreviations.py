import json

import pytest
from openpyxl import Workbook

from curation import InputError
from curation.termbase.requests import Edit

FIRST = [
    {"id": "a", "text": "The preventive maintenance (PM) on the emergency diesel generators (EDGs) was late."},
    {"id": "b", "text": "The PM [Pilot Monitoring] called. An information notice (IN) came in on the bus (B)."},
    {"id": "c", "text": "Doses were as low as is practicable. The structures, systems, and components (SSCs) held."},
]
SECOND = [{"id": "d", "text": "Preventive Maintenance (PM) was done on the emergency diesel generator and the EDG."}]


@pytest.fixture
def defined(empty, write):
    empty.ingest([write("first.jsonl", FIRST)])
    empty.ingest([write("second.jsonl", SECOND)])
    return empty


def test_each_meaning_has_its_count_and_example(defined):
    assert [(one.short, one.long, one.count, one.example) for one in defined.abbreviations()] == [
        ("EDG", "emergency diesel generator", 1, "a"),
        ("IN", "information notice", 1, "b"),
        ("PM", "preventive maintenance", 2, "a"),
        ("PM", "Pilot Monitoring", 1, "b"),
        ("SSCs", "structures, systems, and components", 1, "c"),
    ]
    assert all(one.short_id and one.long_id and one.short_id != one.long_id for one in defined.abbreviations())


def test_terms_show_their_links(defined, termtide):
    listed = {row["term"]: row for row in termtide(defined.folder, "terms", "list", "--format", "jsonl").rows}
    assert listed["PM"]["long_forms"] == ["preventive maintenance", "Pilot Monitoring"]
    assert listed["emergency diesel generator"]["abbreviations"] == ["EDG"]
    assert listed["structures, systems, and components"]["abbreviations"] == ["SSCs"]
    assert listed["IN"]["count"] == 1
    shown = termtide(defined.folder, "terms", "show", "PM").output.decode()
    assert "PM stands for preventive maintenance (defined 2 times, first in a)" in shown


def test_a_list_links_reports_before_and_after_it(empty, write, termtide):
    rows = "ACRONYM,acronym,Fullform,link\nTWR ,twr,Tower ,x\nALT,alt,Altitude,x\nALT,alt,ALTERNATE,x\nZZ,zz,Unused,x\n"
    empty.ingest([write("before.txt", "THE TWR CALLED ABOUT OUR ALT AND THE TOWER WAS RIGHT.")])
    assert "Added 4 meanings" in termtide(empty.folder, "abbreviations", "import", write("list.csv", rows)).messages
    empty.ingest([write("after.txt", "We held the altitude.")])
    assert empty.term("TWR").long_forms == ["TOWER"]
    assert sorted(empty.term("ALT").long_forms) == ["ALTERNATE", "altitude"]
    assert empty.term("altitude").abbreviations == ["ALT"]
    assert empty.term("ZZ") is None


def test_a_long_list_of_terms_has_the_same_links(workspace, write):
    workspace.import_abbreviations(write("list.csv", "abbreviation,meaning\nMS,mechanical seal\n"))
    (seal,) = [term for term in workspace.terms() if term.term.lower() == "mechanical seal"]
    assert seal.abbreviations == workspace.term("mechanical seal").abbreviations == ["MS"]


def test_importing_twice_changes_nothing(empty, tmp_path, termtide):
    workbook = Workbook()
    for row in [["Plant list"], ["Abbreviation", "Words"], ["&", "and"], ["ann", "annual\xa0"], ["ann", "anneal"]]:
        workbook.active.append(row)
    workbook.save(file := tmp_path / "list.xlsx")
    assert empty.import_abbreviations(file).new == 3
    before = termtide(empty.folder, "abbreviations", "list", "--format", "jsonl").rows
    again = empty.import_abbreviations(file)
    assert (again.new, again.known) == (0, 3)
    assert termtide(empty.folder, "abbreviations", "list", "--format", "jsonl").rows == before
    assert {(row["long"], row["source"]) for row in before} == {(w, "list.xlsx") for w in ("and", "annual", "anneal")}


def test_columns_can_be_chosen(empty, write):
    file = write("list.jsonl", json.dumps({"Code": "TWR", "English": "tower", "German": "Turm"}))
    empty.import_abbreviations(file, "code", "English")
    assert [(one.short, one.long) for one in empty.abbreviations()] == [("TWR", "tower")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("TWR,tower\nRWY,runway\n", "no column 'abbreviation'.*--short-column"),
        ("acronym,english,german\nTWR,tower,Turm\n", "--long-column, from: 'english', 'german'"),
        ("acronym,abbreviation,meaning\nTWR,twr.,tower\n", "--short-column, from: 'acronym', 'abbreviation'"),
        ("acronym,meaning\nTWR,tower\nRWY,\n", "row 3: 'meaning' is empty"),
        ("acronym,meaning\n", "holds no abbreviations"),
    ],
)
def test_an_unusable_list_is_refused_whole(empty, write, table, message):
    with pytest.raises(InputError, match=message):
        empty.import_abbreviations(write("list.csv", table))
    assert empty.abbreviations() == []


def test_an_exported_list_comes_back_unchanged(empty, termtide, write):
    empty.import_abbreviations(write("list.jsonl", [{"short": "+VE", "long": "a<b>c</b> lead", "count": 0}]))
    exported = write("out.csv", termtide(empty.folder, "abbreviations", "list", "--format", "csv").output)
    empty.import_abbreviations(exported)
    assert [(one.short, one.long) for one in empty.abbreviations()] == [("+VE", "a<b>c</b> lead")]


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_list_takes_back_only_what_nothing_else_has(request, write, database):
    workspace = request.getfixturevalue("empty") if database == "SQLite" else request.getfixturevalue("on_postgresql")()
    workspace.ingest([write("report.txt", "The preventive maintenance (PM) was late.")])
    workspace.import_abbreviations(write("own.csv", "short,long\nTWR,tower\n"))
    rows = "short,long\nTWR,tower\nRWY,runway\nPM,preventive maintenance\nPM,prime minister\n"
    mistaken = workspace.import_abbreviations(write("own.csv", rows)).list_id
    workspace.import_abbreviations(write("other.csv", "short,long\nRWY,runway\n"))
    assert workspace.import_abbreviations(write("own.csv", rows)).list_id is None

    assert workspace.remove_abbreviation_list(mistaken) == 1
    assert [(one.long, one.source) for one in workspace.abbreviations()] == [
        ("preventive maintenance", None),
        ("runway", "other.csv"),
        ("tower", "own.csv"),
    ]


def test_concepts_that_only_a_list_joined_part_when_it_is_taken_back(empty, write, answer):
    mistaken = empty.import_abbreviations(write("list.csv", "short,long\nPM,pump motor\nCB,cable box\n")).list_id
    for term in ("pump motor", "PM", "CB", "cable box"):
        answer(empty, term, "accept")
    empty.termbase.by("editor").edit("CB", Edit(definition="An editor has seen to this one."))
    empty.remove_abbreviation_list(mistaken)
    entries = (empty.termbase.concept(one.id).entry for one in empty.termbase.concepts().items)
    assert [[term.text for term in entry.terms] for entry in entries] == [["cable box", "CB"], ["PM"], ["pump motor"]]
