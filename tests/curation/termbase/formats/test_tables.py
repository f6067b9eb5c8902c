import csv

import pytest
from openpyxl import load_workbook

from curation import InputError
from curation.termbase.formats.table_columns import column
from curation.termbase.requests import TermEdit

FORMULAS = ["=SUM(A1)", "+5 V rail", "-80 freezer", "@risk", "'=quoted", "007", "1-2"]


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("part_of_speech", ("part of speech", None, 1)),
        ("context source 2", ("context source", None, 2)),
        ("pt_br", ("term", "pt-BR", 1)),
        ("german", ("term", "de", 1)),
        ("definition (de)", ("definition", "de", 1)),
        ("fr-ca term", ("term", "fr-CA", 1)),
        ("id", ("concept id", None, 1)),
        ("english (united states)", ("term", "en-US", 1)),
        ("chinese_prc_def", ("definition", "zh-CN", 1)),
        ("serbian (latin, serbia)", ("term", "sr-Latn-RS", 1)),
        ("französisch", ("term", "fr", 1)),
        ("german (de-ch)", ("term", "de-CH", 1)),
        ("spanish (es)", ("term", "es", 1)),
        ("target term", ("term", "target", 1)),
        ("term source", (None, None, 1)),
        ("german notes", ("note", "de", 1)),
        ("english id", ("concept id", "en", 1)),
        ("gender", (None, None, 1)),
        ("no", (None, None, 1)),
        ("owner", (None, None, 1)),
    ],
)
def test_headings(heading, meant):
    assert column(heading) == meant


def test_languages_are_told_by_tag_and_not_by_position(editor, termbase, write):
    table = "de;Definition (de);en;Acronym;Deprecated;Broader\nSieb;Hält Schmutz ab.;strainer;STR;sieve|screen;filter\n"
    editor.import_file(write("wide.csv", table + "Filter;;filter;;;\n"))
    found = termbase.concept("strainer")
    assert [(term.language, term.text, term.status or term.type) for term in found.entry.terms] == [
        ("en", "strainer", None),
        ("de", "Sieb", None),
        ("en", "STR", "acronym"),
        ("en", "sieve", "deprecated"),
        ("en", "screen", "deprecated"),
    ]
    assert (found.entry.definitions[0].language, [one.name for one in found.broader]) == ("de", ["filter"])


def test_rows_with_one_id_are_one_concept_and_other_columns_come_back(editor, termbase, write):
    editor.import_file(write("long.csv", "id,term,lang,Owner\n1,Pumpe,de,\n2,valve,,\n1,pump,EN,Stores\n"))
    rows = csv.DictReader(termbase.exported("csv").decode().splitlines())
    assert [(row["concept id"], row["language"], row["term"], row["owner"]) for row in rows] == [
        ("1", "en", "pump", "Stores"),
        ("1", "de", "Pumpe", ""),
        ("2", "en", "valve", ""),
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_text_that_looks_like_a_formula_stays_text(add, termbase, elsewhere, entries, tmp_path, name):
    for text in FORMULAS:
        add(text, definition=f"{text}\nand more", notes=[text])
    termbase.export(file := tmp_path / name)
    if name.endswith("csv"):
        with file.open(newline="") as table:
            assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(table) for cell in row)
    else:
        assert [(cell.value, cell.data_type) for cell in load_workbook(file).active["C"][1:]] == [
            (text, "s") for text in FORMULAS
        ]
    elsewhere.by("other").import_file(file)
    assert entries(elsewhere) == entries(termbase)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("word,meaning\npump,moves water\n", "No column holds terms. The columns are: 'word', 'meaning'"),
        ("term,status\npump,preferred\nvalve,dubious\n", "row 3: The status 'dubious'"),
        ("term,language\npump,en\nPumpe,no such\n", "row 3: 'no such' is not a language tag"),
        ("term,definition\npump,\n,moves water\n", "row 3: The row has no term"),
        ("id,term,status\n1,pump,\n1,pump,deprecated\n", "row 3: 'pump' is both in use and deprecated"),
        ("term,other fields\npump,{\n", "row 2: The cell 'other fields' is not as it was exported"),
        ("term,status\n", "It holds no terms"),
    ],
)
def test_an_unusable_table_is_refused_whole(editor, termbase, write, table, message):
    with pytest.raises(InputError, match=message):
        editor.import_file(write("bad.csv", table))
    assert termbase.concepts().total == 0


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_an_export_keeps_markup_and_a_definition_s_language(add, termbase, elsewhere, entries, tmp_path, name):
    add("<b>", "a<b>c</b>", "R&amp;D", "<br>")
    add(TermEdit("Pumpe", "de"), definition="Moves water.")
    termbase.export(file := tmp_path / name)
    elsewhere.by("other").import_file(file)
    assert entries(elsewhere) == entries(termbase)


def test_a_list_of_terms_loses_its_html_and_keeps_a_term_spelled_like_its_heading(editor, termbase, write):
    editor.import_file(write("list.csv", "term\n<b>pump</b>\nterm\n"))
    assert [one.term for one in termbase.concepts().items] == ["pump", "term"]


def test_rows_above_what_may_be_a_list_s_heading_are_asked_about(editor, write):
    file = write("a.csv", "pump\nvalve\nterm\nseal\n")
    with pytest.raises(InputError, match="Row 3 may be the header"):
        editor.import_file(file)
    assert [editor.import_file(file, header_row=row, preview=True).added for row in (0, 3)] == [4, 1]
