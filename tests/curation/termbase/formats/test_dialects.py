import pytest
from lxml import etree

from curation import InputError

MULTITERM = """<?xml version="1.0" encoding="UTF-16"?>
<mtf><conceptGrp><concept>12</concept><system type="entryClass">Default</system>
<transacGrp><transac type="origination">kim</transac><date>2021-03-01T11:21:32</date></transacGrp>
<descripGrp><descrip type="Subject">Rigging</descrip></descripGrp>
<languageGrp><language type="French (Canada)"/>
  <descripGrp><descrip type="Définition">Porte la <xref Tlink="French:charge">charge</xref>.</descrip>
    <descripGrp><descrip type="Source">Norme</descrip></descripGrp></descripGrp>
  <termGrp><term>élingue</term><descripGrp><descrip type="Note">Courant</descrip></descripGrp></termGrp>
  <termGrp><term>sling</term><descripGrp><descrip type="Statut">Interdit</descrip></descripGrp></termGrp></languageGrp>
<languageGrp><language type="English" lang="EN-US"/><termGrp><term>sling</term></termGrp>
  <termGrp><term>strop</term><descripGrp><descrip type="Forbidden">True</descrip></descripGrp></termGrp></languageGrp>
</conceptGrp></mtf>"""
MIN = """<TBX dialect="TBX-Min"><header><id>x</id></header><body><{0} id="1"><subjectField>Rigging</subjectField>
<{1} xml:lang="en"><{2}><term>strop</term><termStatus>notRecommended</termStatus>{3}</{2}></{1}></{0}></body></TBX>"""


def martif(*entries):
    return f'<martif type="TBX"><text><body>{"\n".join(entries)}</body></text></martif>'


def entry(attributes="", **terms):
    sets = (f'<langSet xml:lang="{tag}"><tig><term>{term}</term></tig></langSet>' for tag, term in terms.items())
    return f"<termEntry {attributes}>{''.join(sets)}</termEntry>"


def test_multiterm(editor, termbase, tmp_path):
    (file := tmp_path / "a.xml").write_text(MULTITERM, "utf-16")
    editor.import_file(file)
    found = termbase.concept("12").entry
    assert [(term.language, term.text, term.status) for term in found.terms] == [
        ("fr-CA", "élingue", None),
        ("fr-CA", "sling", "deprecated"),
        ("en-US", "sling", None),
        ("en-US", "strop", "deprecated"),
    ]
    assert [(one.text, one.source, one.language) for one in found.definitions] == [
        ("Porte la charge.", "Norme", "fr-CA")
    ]
    assert (found.subject_field, found.terms[0].notes) == ("Rigging", ["Courant"])
    termbase.export(file)
    assert etree.parse(file).xpath("//concept/text() | //transac/text()") == ["12", "kim"]
    assert editor.import_file(file).change is None


def test_other_fields_are_not_doubled_by_a_trip_through_multiterm(editor, termbase, write, tmp_path):
    editor.import_file(write("a.csv", "term,non-preferred term,status,owner\nsling,strop,active,Rigging\n"))
    assert [term.text for term in termbase.concept("sling").entry.terms] == ["sling", "strop"]
    termbase.export(file := tmp_path / "out.xml")
    assert "Rigging" in file.read_text()
    assert editor.import_file(file).change is None


@pytest.mark.parametrize(("name", "value"), [("Status", "Old|Forbidden"), ("Bewertung", "verboten")])
def test_a_multiterm_field_of_any_name_forbids_only_its_own_term(read, name, value):
    own = MULTITERM.replace("UTF-16", "UTF-8").replace('"Forbidden">True', f'"{name}">{value}')
    assert read("a.xml", own) == ["fr-CA élingue, fr-CA sling deprecated, en-US sling, en-US strop deprecated"]


def test_a_multiterm_export_numbers_its_entries_and_comes_back(editor, termbase, elsewhere, entries, plant, tmp_path):
    editor.import_file(plant)
    termbase.export(file := tmp_path / "out.xml")
    assert etree.parse(file).xpath("//concept/text() | //language/@type") == ["1", "English", "German", "2", "English"]
    elsewhere.by("other").import_file(file)

    def core(found):
        terms = [
            (one.text, one.language, one.status, one.type, one.part_of_speech, one.contexts) for one in found.terms
        ]
        return terms, found.definitions, found.subject_field, found.notes, found.broader

    assert [*map(core, entries(elsewhere).values())] == [*map(core, entries(termbase).values())]


@pytest.mark.parametrize(
    "names",
    [
        ("conceptEntry", "langGroup", "termGroup", "<note>Old</note>"),
        ("entry", "langGroup", "termGroup", "<note>Old</note>"),
        ("termEntry", "langSet", "tig", "<noteGrp><note><noteValue>Old</noteValue></note></noteGrp>"),
    ],
)
def test_each_draft_of_tbx_min(read, termbase, names):
    assert read("a.tbx", MIN.format(*names)) == ["en strop deprecated"]
    found = termbase.concept("1").entry
    assert (found.subject_field, found.terms[0].notes) == ("Rigging", ["Old"])


def test_weblate_s_flag_forbids_the_translation(read):
    flags = 'weblate-flags="terminology, forbidden"'
    assert read("a.tbx", martif(entry(flags, fr="écrou", en="walnut"), entry(flags, fr="truc"))) == [
        "fr truc deprecated",
        "fr écrou, en walnut deprecated",
    ]


def test_a_language_goes_by_its_name_and_an_unknown_one_is_told_of(editor, termbase, write):
    imported = editor.import_file(write("a.tbx", martif(entry(French="écrou", Codes="M8"))))
    assert [term.language for term in termbase.concept(termbase.concepts().items[0].id).entry.terms] == ["fr", "und"]
    assert "kept under und: 'M8'" in imported.summary


def test_faulty_entries_are_named_and_the_rest_is_offered(editor, write):
    file = write("a.tbx", martif(entry('id="a"', en="nut"), entry('id="b"'), entry('id="a"', en="bolt")))
    with pytest.raises(
        InputError, match=r"line 2: The entry has no term\. The entry is 'b'\. .*line 3: .*--skip-faulty"
    ):
        editor.import_file(file)
    imported = editor.import_file(file, skip_faulty=True)
    assert (imported.added, len(imported.skipped)) == (1, 2)
